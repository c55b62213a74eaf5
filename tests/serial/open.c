/* The arguments, modes and refusals of sion_open and sion_open_rank. */
#include "fixture.h"

struct arguments {
    int ntasks, nfiles;
    sion_int64 *sizes;
    sion_int32 fsblksize;
    int *labels;
    FILE *fp;
};

#define TWO_STREAMS                                                                                \
    {                                                                                              \
        2, 1, (sion_int64[]){100, 200}, BLOCK, (int[]){7, -3}, NULL                                \
    }

static int open_with(const char *name, const char *mode, struct arguments *a)
{
    return sion_open((char *)name, mode, &a->ntasks, &a->nfiles, &a->sizes, &a->fsblksize,
                     &a->labels, &a->fp);
}

static void first_handle_is_zero_and_no_error_is_pending(void)
{
    CHECK_EQ(strlen(sion_last_error()), 0);
    CHECK_SILENT(create("w", 1, 1, 1), 0);
    CHECK_SILENT(_sion_close_sid(0), 1);
}

static void writing_copies_its_arguments_and_reading_returns_them(void)
{
    struct arguments out = TWO_STREAMS;
    out.nfiles = -5;
    int sid = open_with(NAME, "bw", &out);
    CHECK(out.ntasks == 2 && out.nfiles == -5 && out.fsblksize == BLOCK && out.fp);
    CHECK(out.sizes[0] == 100 && out.sizes[1] == 200 && out.labels[1] == -3);
    out.sizes[0] = out.labels[0] = 0;
    finish(sid);

    struct arguments in = {.ntasks = 99, .nfiles = 99, .fsblksize = 99};
    finish(open_with(NAME, "br", &in));
    CHECK(in.ntasks == 2 && in.nfiles == 1 && in.fsblksize == BLOCK && in.fp);
    CHECK(in.sizes[0] == 128 && in.sizes[1] == 256 && in.labels[0] == 7 && in.labels[1] == -3);
    free(in.sizes);
    free(in.labels);
}

static void reading_fills_arrays_that_the_program_provides(void)
{
    sion_int64 sizes[5] = {0};
    int labels[5] = {0};
    struct arguments a = {.sizes = sizes, .labels = labels};
    int sid = open_with(corpus_path("serial-ranks.sion").text, "r", &a);
    CHECK(a.sizes == sizes && sizes[2] == 384 && sizes[4] == 0);
    CHECK(a.labels == labels && labels[2] == 1000 && labels[4] == 0);
    CHECK_REFUSED(choose(sid, 40), 0); /* a label, not a position */
    finish(sid);
}

static void block_size_is_found_unless_positive(void)
{
    static const sion_int32 given[] = {0, -1, -77, 1, 100};
    for (int i = 0; i < COUNT(given); i++) {
        struct arguments a = TWO_STREAMS;
        struct stat status;
        sion_int32 stored = 0;
        a.fsblksize = given[i];
        finish(open_with(NAME, "w", &a));
        REQUIRE(stat(NAME, &status) == 0);
        CHECK_EQ(a.fsblksize, given[i] > 0 ? given[i] : status.st_blksize);
        finish(sion_open_rank(NAME, "r", &(sion_int64){0}, &stored, &(int){0}, NULL));
        CHECK_EQ(stored, a.fsblksize);
    }
}

static void mode_words_choose_direction_and_access(void)
{
    static const struct {
        const char *mode;
        bool writes, posix;
    } modes[] = {{"w", 1, 0},
                 {"wb", 1, 0},
                 {"r,bw", 1, 0},
                 {"w,r", 1, 0},
                 {"posix,w", 1, 1},
                 {"w,posix,ansi", 1, 0},
                 {"w,ansi,posix", 1, 1},
                 {"w, posix", 1, 1},
                 {",,w,posix=OFF", 1, 0},
                 {"r", 0, 0},
                 {"rb", 0, 0},
                 {"br,posix", 0, 1},
                 {"", 0, 0},
                 {"W,POSIX", 1, 1}};
    for (int i = 0; i < COUNT(modes); i++) {
        struct arguments a = TWO_STREAMS;
        int sid;
        at_case("%s", modes[i].mode);
        a.fp = stdin;
        CHECK_SILENT((sid = open_with(NAME, modes[i].mode, &a)) >= 0, true);
        CHECK_EQ(sion_get_bytes_written(sid) == 0, modes[i].writes);
        CHECK_EQ(sion_get_fd(sid) >= 0, modes[i].posix);
        CHECK_EQ(a.fp == NULL, modes[i].posix);
        CHECK(sion_get_fp(sid) == a.fp);
        finish(sid);
    }
    CHECK_REFUSED(try_open(NAME, "r,sionfwd"), -1);
}

static void bad_arguments_are_refused_before_a_file_is_made(void)
{
    struct arguments bad[9], good = TWO_STREAMS;
    for (int i = 0; i < COUNT(bad); i++)
        bad[i] = good;
    bad[0].ntasks = 0;
    bad[1].ntasks = -1;
    bad[2].sizes = NULL;
    bad[3].labels = NULL;
    bad[4].sizes = (sion_int64[]){100, -1};
    bad[5].sizes = (sion_int64[]){1, INT64_MAX};
    bad[6].sizes = (sion_int64[]){INT64_MAX / 2, INT64_MAX / 2};
    bad[7].nfiles = 3;
    bad[8].nfiles = INT_MAX;
    for (int i = 0; i < COUNT(bad); i++) {
        at_case("arguments %d", i);
        CHECK_REFUSED(open_with(NAME, "w", &bad[i]), -1);
        CHECK(!_sion_stat_file(NAME));
    }
    for (int i = 0; i < 5; i++) {
        at_case("NULL for pointer %d", i);
        CHECK_REFUSED(sion_open(i == 0 ? NULL : NAME, i == 1 ? NULL : "w",
                                i == 2 ? NULL : &good.ntasks, &good.nfiles,
                                i == 3 ? NULL : &good.sizes, &good.fsblksize,
                                i == 4 ? NULL : &good.labels, NULL),
                      -1);
        CHECK(!_sion_stat_file(NAME));
    }
}

static void refusals_name_the_file_and_the_cause(void)
{
    CHECK_REFUSED(try_open("100%s%n.sion", "r"), -1);
    CHECK(error_mentions("100%s%n.sion") && error_mentions(strerror(ENOENT)));
    CHECK_REFUSED(try_create("absent/" NAME, "w", 2, 2, 1), -1);
    CHECK(error_mentions("absent/" NAME) && error_mentions(strerror(ENOENT)));
    CHECK_REFUSED(try_open(corpus_path("README.md").text, "r"), -1);
    CHECK(error_mentions("README.md"));
    CHECK_REFUSED(try_open(corpus_path("unclosed.sion").text, "r"), -1);
    CHECK(error_mentions("unclosed.sion") && error_mentions("sionrepair"));
    CHECK_REFUSED(try_open(".", "r"), -1);
    CHECK_REFUSED(try_create("", "w", 1, 1, 1), -1);
    REQUIRE(mkdir(SECOND_FILE, 0700) == 0);
    CHECK_REFUSED(try_create(NAME, "w", 2, 2, 1), -1);
    CHECK(error_mentions(SECOND_FILE));
}

static void missing_permission_is_reported(void)
{
    enum { NOBODY = 65534 };
    uid_t user = geteuid();
    finish(create("w", 1, 1, 1));
    REQUIRE(chmod(NAME, 0) == 0);
    REQUIRE(user != 0 || seteuid(NOBODY) == 0); /* root is never denied */
    CHECK_REFUSED(try_open(NAME, "r"), -1);
    CHECK(error_mentions(strerror(EACCES)));
    CHECK_REFUSED(try_create(NAME, "w", 1, 1, 1), -1);
    CHECK(error_mentions(strerror(EACCES)));
    CHECK_EQ(seteuid(user), 0);
}

static void container_being_written_cannot_be_read(void)
{
    int sid = create("w", 1, 1, BLOCK);
    CHECK(put(sid, 0, 0, 10) && sion_flush(sid));
    CHECK_REFUSED(try_open(NAME, "r"), -1);
    CHECK(error_mentions("sionrepair"));
    finish(sid);
}

static void writing_replaces_a_larger_container(void)
{
    static const char *const modes[] = {"w,nochecksum", "w,nochecksum,posix"};
    for (int i = 0; i < COUNT(modes); i++) {
        copy_from_corpus("many-blocks.sion", NAME);
        finish(create(modes[i], 1, 1, BLOCK));
        CHECK_EQ(file_size(NAME), 1152 + BLOCK + 16 + 4);
    }
}

static void paths_may_be_as_long_as_the_system_allows(void)
{
    /* Far beyond the 1024 bytes that the header has for the name; room is left for the suffix. */
    char path[2 * PATH_MAX];
    size_t padding = PATH_MAX - sizeof SECOND_FILE;
    memset(path, '/', sizeof path);
    path[0] = '.';
    memcpy(path + padding, NAME, sizeof NAME);
    int sid = try_create(path, "w", 2, 2, BLOCK);
    CHECK(choose(sid, 1) && put(sid, 1, 0, 10));
    finish(sid);
    CHECK(holds_payload(path, 1, 10) && holds_payload(NAME, 1, 10));

    memset(path, 'x', sizeof path - 1);
    path[sizeof path - 1] = '\0';
    CHECK_REFUSED(try_create(path, "w", 1, 1, 1), -1);
    CHECK_REFUSED(try_open(path, "r"), -1);
}

static void later_file_opens_alone_and_containers_can_be_renamed(void)
{
    struct arguments a = {.sizes = (sion_int64[3]){0}, .labels = (int[3]){0}};
    int sid = open_with(corpus_path("multi-3.sion.000002").text, "r", &a);
    CHECK(a.ntasks == 3 && a.nfiles == 3 && a.labels[0] == 4);
    CHECK(choose(sid, 2) && get(sid, 6, 0, 800));
    finish(sid);

    copy_from_corpus("posix.sion", NAME);
    CHECK_REFUSED(try_open(NAME, "r"), -1);
    CHECK(error_mentions(SECOND_FILE));
    copy_from_corpus("posix.sion.000001", SECOND_FILE);
    CHECK(holds_payload(NAME, 3, 1200));
}

static void rank_open_gives_one_stream_for_reading(void)
{
    struct path path = corpus_path("multi-3.sion");
    sion_int64 capacity = 0;
    sion_int32 fsblksize = 0;
    int rank = 5;
    FILE *fp = NULL;
    int sid = sion_open_rank(path.text, "", &capacity, &fsblksize, &rank, &fp);
    REQUIRE(sid >= 0);
    CHECK(capacity == 768 && fsblksize == 256 && rank == 5);
    CHECK_EQ(fgetc(fp), payload_byte(5, 0));
    CHECK(sion_seek(sid, 5, 0, 10) && get(sid, 5, 10, 1)); /* by its rank */
    CHECK(sion_seek(sid, 1, 0, 20) && get(sid, 5, 20, 1)); /* by its slot */
    CHECK_REFUSED(sion_seek(sid, 4, 0, 0), 0);
    CHECK(cursor_is(sid, 0, 21));
    finish(sid);

    CHECK_REFUSED(try_open_rank(path.text, 7), -1);
    CHECK_REFUSED(try_open_rank(path.text, -1), -1);
    CHECK_REFUSED(try_open_rank(corpus_path("basic.sion").text, 3), -1);
    CHECK_REFUSED(try_open_rank(NULL, 0), -1);
    CHECK_REFUSED(sion_open_rank(path.text, "r", &capacity, &fsblksize, NULL, NULL), -1);
    CHECK_REFUSED(sion_open_rank(NAME, "w", &capacity, &fsblksize, &rank, NULL), -1);
    CHECK(!_sion_file_stat_file(NAME) && _sion_file_stat_file(".") == 1);
}

static void many_handles_can_be_open_at_once(void)
{
    int sids[300];
    for (int i = 0; i < COUNT(sids); i++) {
        sids[i] = open_corpus("basic.sion");
        CHECK(sion_seek(sids[i], 1, 0, i));
    }
    for (int i = 0; i < COUNT(sids); i++) {
        CHECK(get(sids[i], 1, i, 10));
        finish(sids[i]);
    }
}

RUN_TESTS(TEST(first_handle_is_zero_and_no_error_is_pending),
          TEST(writing_copies_its_arguments_and_reading_returns_them),
          TEST(reading_fills_arrays_that_the_program_provides),
          TEST(block_size_is_found_unless_positive), TEST(mode_words_choose_direction_and_access),
          TEST(bad_arguments_are_refused_before_a_file_is_made),
          TEST(refusals_name_the_file_and_the_cause), TEST(missing_permission_is_reported),
          TEST(container_being_written_cannot_be_read), TEST(writing_replaces_a_larger_container),
          TEST(paths_may_be_as_long_as_the_system_allows),
          TEST(later_file_opens_alone_and_containers_can_be_renamed),
          TEST(rank_open_gives_one_stream_for_reading), TEST(many_handles_can_be_open_at_once))
