/* What a handle tells about its container. */
#include "fixture.h"

#define EQUALS(array, type, ...)                                                                   \
    (memcmp(array, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})) == 0)

struct locations {
    int ntasks, blocks;
    sion_int64 stride, table, *capacities, *labels, *counts, *fills;
};

static struct locations locate(int sid)
{
    struct locations l;
    REQUIRE(sion_get_locations(sid, &l.ntasks, &l.blocks, &l.stride, &l.table, &l.capacities,
                               &l.labels, &l.counts, &l.fills) == 1);
    return l;
}

static void locations_describe_one_file_until_close(void)
{
    int sid = open_corpus("basic.sion");
    struct locations l = locate(sid);
    CHECK(choose(sid, 1) && get(sid, 1, 0, 700) && locate(sid).ntasks == 3);
    CHECK(l.ntasks == 3 && l.blocks == 2 && l.stride == 2048 && l.table == 0x1600);
    CHECK(EQUALS(l.capacities, sion_int64, 512, 1024, 512));
    CHECK(EQUALS(l.labels, sion_int64, 0, 1, 2));
    CHECK(EQUALS(l.counts, sion_int64, 1, 2, 1));
    CHECK(EQUALS(l.fills, sion_int64, 100, 600, 0, 0, 530, 0));
    finish(sid);
}

static void locations_cover_all_files_and_hide_unused_entries(void)
{
    int sid = open_corpus("mapped-multi.sion"); /* stream 0 is in file 1; unused fills are -1 */
    struct locations l = locate(sid);
    CHECK(l.ntasks == 6 && l.blocks == 3 && l.stride == 1024 && l.table == 1280 + 2 * 1024);
    CHECK(EQUALS(l.capacities, sion_int64, 256, 256, 512, 512, 256, 256));
    CHECK(EQUALS(l.labels, sion_int64, 0, 1, 2, 3, 4, 5));
    CHECK(EQUALS(l.counts, sion_int64, 1, 2, 2, 1, 1, 3));
    CHECK(EQUALS(l.fills, sion_int64, 100, 256, 300, 1, 0, 200));
    CHECK(EQUALS(l.fills + 6, sion_int64, 0, 256, 300, 0, 0, 200, 0, 0, 0, 0, 0, 200));
    finish(sid);
}

static void current_locations_include_the_latest_progress(void)
{
    int ntasks;
    sion_int64 *positions, *chunks;
    int sid = open_corpus("basic.sion");
    CHECK(get(sid, 0, 0, 7) && sion_seek(sid, 1, 1, 10) && raw_move(sid, 5));
    REQUIRE(sion_get_current_locations(sid, &ntasks, &positions, &chunks) == 1 && ntasks == 3);
    CHECK(EQUALS(positions, sion_int64, 0x600 + 7, 0x1000 + 15, 0xc00));
    CHECK(EQUALS(chunks, sion_int64, 0, 1, 0));
    finish(sid);

    sid = create("w", 2, 1, BLOCK);
    CHECK(choose(sid, 1) && put(sid, 1, 0, 60) && put(sid, 1, 60, 9));
    REQUIRE(sion_get_current_locations(sid, &ntasks, &positions, &chunks) == 1 && ntasks == 2);
    CHECK(EQUALS(positions, sion_int64, 1152, 1152 + 3 * BLOCK + 9));
    CHECK(EQUALS(chunks, sion_int64, 0, 1));
    finish(sid);
}

static void several_files_have_a_mapping_and_numbers(void)
{
    int size, nfiles, memory, descriptors;
    sion_int32 *mapping;
    int sid = open_corpus("split-comm.sion");
    REQUIRE(sion_get_mapping(sid, &size, &mapping, &nfiles) == 1 && size == 5);
    CHECK(EQUALS(mapping, sion_int32, 1, 2, 0, 0, 1, 1, 0, 1, 1, 0));
    CHECK(nfiles == 2 && sion_get_number_of_files(sid) == 2);
    for (int task = 0; task < size; task++) {
        CHECK(choose(sid, task));
        CHECK_EQ(sion_get_filenumber(sid), mapping[(size_t)task * 2]);
        CHECK_EQ(sion_get_filename(sid), mapping[(size_t)task * 2]);
    }
    CHECK(sion_get_sizeof(sid, &memory, &descriptors) == 1 && memory > 0 && descriptors == 2);
    finish(sid);
}

static void one_file_has_no_mapping_and_keeps_its_stored_number(void)
{
    int sids[] = {open_corpus("serial.sion"), create("w", 2, 1, 1),
                  try_open_rank(corpus_path("mapped-single.sion").text, 1)};
    for (int i = 0; i < COUNT(sids); i++) {
        int size, nfiles;
        sion_int32 *mapping = &size;
        CHECK(sion_get_mapping(sids[i], &size, &mapping, &nfiles) == 1);
        CHECK(size == -1 && mapping == &size && nfiles == 1);
        CHECK_EQ(sion_get_filenumber(sids[i]), i < 2 ? 1 : 0);
        CHECK(sion_is_serial_opened(sids[i]) == 1 && sion_using_hints(sids[i]) == 0);
        finish(sids[i]);
    }
}

static void file_info_repeats_the_headers(void)
{
    int sid = open_corpus("big-endian-format3.sion");
    const sion_file_info_t *info = sion_get_file_info(sid, 1);
    REQUIRE(info);
    CHECK(strcmp(info->path, corpus_path("big-endian-format3.sion.000001").text) == 0);
    CHECK(strcmp(info->prefix, "big-endian-format3.sion") == 0 && info->filenumber == 1);
    CHECK(info->format == 3 && info->library_version == 1002 && info->patch_level == 2);
    CHECK_SILENT(sion_get_file_info(sid, 2) == NULL, true);
    finish(sid);
}

static void check_declared_order(int sid, int big)
{
    CHECK_EQ(sion_get_file_endianness(sid), big);
    CHECK_EQ(sion_endianness_swap_needed(sid), big != sion_get_endianness());
    finish(sid);
}

static void byte_order_is_the_one_declared_for_the_data(void)
{
    int host = *(unsigned char *)&(int){1} == 0;
    CHECK_EQ(sion_get_endianness(), host);
    check_declared_order(open_corpus("basic.sion"), 0);
    check_declared_order(open_corpus("user-big-endian.sion"), 1);
    check_declared_order(open_corpus("big-endian.sion"), 1);
    check_declared_order(create("w", 1, 1, 1), host);
    check_declared_order(create("w,endianness=little", 1, 1, 1), 0);
    check_declared_order(create("w,endianness=middle", 1, 1, 1), 0);
    check_declared_order(create("w,endianness=big", 1, 1, 1), 1);
    check_declared_order(try_open(NAME, "r,endianness=little"), 1);
}

static void check_not_open(int sid)
{
    char data = 0;
    int number = 0, other = 0;
    sion_int64 wide, *array;
    sion_int32 *mapping;
    uint64_t key;
    at_case("handle %d", sid);
    int (*const minus_one[])(int) = {sion_feof,
                                     sion_get_fd,
                                     sion_get_file_endianness,
                                     sion_get_number_of_files,
                                     sion_get_filenumber,
                                     sion_is_serial_opened,
                                     sion_using_hints,
                                     sion_dedup};
    for (int i = 0; i < COUNT(minus_one); i++)
        CHECK_REFUSED(minus_one[i](sid), -1);
    sion_int64 (*const sizes[])(int) = {sion_get_bytes_written, sion_get_bytes_read,
                                        sion_bytes_avail_in_chunk, sion_bytes_avail_in_block,
                                        sion_get_position};
    for (int i = 0; i < COUNT(sizes); i++)
        CHECK_REFUSED(sizes[i](sid), -1);
    int (*const zero[])(int) = {sion_close,
                                _sion_close_sid,
                                sion_flush,
                                sion_optimize_fp_buffer,
                                sion_unset_second_fp,
                                sion_set_fp_closed,
                                sion_endianness_swap_needed,
                                sion_key_full_scan,
                                sion_fread_key_iterator_reset,
                                sion_key_list_iterator_reset};
    for (int i = 0; i < COUNT(zero); i++)
        CHECK_REFUSED(zero[i](sid), 0);

    CHECK_REFUSED(sion_get_sizeof(sid, &number, &other), -1);
    CHECK(number == -1 && other == -1);
    CHECK_REFUSED(sion_dup(sid, SION_DUP_ALL, 0, 0), -1);
    CHECK_REFUSED(sion_get_keyval_mode(sid), SION_KEYVAL_UNKNOWN);
    CHECK(!sion_get_fp(sid) && !sion_get_io_info(sid) && !sion_get_file_info(sid, 0));
    CHECK_REFUSED(sion_fwrite(&data, 1, 1, sid), 0);
    CHECK_REFUSED(sion_fread(&data, 1, 1, sid), 0);
    CHECK_REFUSED(sion_ensure_free_space(sid, 1), 0);
    CHECK_REFUSED(sion_seek(sid, 0, 0, 0), 0);
    CHECK_REFUSED(sion_seek_fp(sid, 0, 0, 0, NULL), 0);
    CHECK_REFUSED(sion_set_second_fp(sid, stdin), 0);
    CHECK_REFUSED(
        sion_get_locations(sid, &number, &other, &wide, &wide, &array, &array, &array, &array), 0);
    CHECK_REFUSED(sion_get_current_location(sid, &number, &wide, &other, &array), 0);
    CHECK_REFUSED(sion_get_current_locations(sid, &number, &array, &array), 0);
    CHECK_REFUSED(sion_get_mapping(sid, &number, &mapping, &other), 0);
    CHECK_REFUSED(sion_fwrite_key(&data, 1, 1, 1, sid), 0);
    CHECK_REFUSED(sion_fread_key(&data, 1, 1, 1, sid), 0);
    CHECK_REFUSED(sion_seek_key(sid, 1, 0, 0), 0);
    CHECK_REFUSED(sion_fread_key_iterator_next(sid, &key, &(size_t){0}), 0);
    CHECK_REFUSED(sion_key_list_iterator_next(sid, &key), 0);
    CHECK_REFUSED(sion_key_get_stat(sid, 1, &(sion_key_stat_t){0}), 0);
}

static void every_call_refuses_a_handle_that_is_not_open(void)
{
    int sid = create("w", 1, 1, BLOCK);
    CHECK(put(sid, 0, 0, 1));
    finish(sid);
    int handles[] = {sid, -1, INT_MIN, 1000, INT_MAX};
    for (int i = 0; i < COUNT(handles); i++)
        check_not_open(handles[i]);
}

static void writers_have_no_duplicates(void)
{
    int sid = create("w", 1, 1, BLOCK);
    CHECK_REFUSED(sion_dup(sid, SION_DUP_ALL, 0, 0), -1);
    CHECK_EQ(sion_dedup(sid), 0);
    CHECK(put(sid, 0, 0, 1));
    finish(sid);
}

RUN_TESTS_EVERY_WAY(TEST(locations_describe_one_file_until_close),
                    TEST(locations_cover_all_files_and_hide_unused_entries),
                    TEST(current_locations_include_the_latest_progress),
                    TEST(several_files_have_a_mapping_and_numbers),
                    TEST(one_file_has_no_mapping_and_keeps_its_stored_number),
                    TEST(file_info_repeats_the_headers),
                    TEST(byte_order_is_the_one_declared_for_the_data),
                    TEST(every_call_refuses_a_handle_that_is_not_open),
                    TEST(writers_have_no_duplicates))
