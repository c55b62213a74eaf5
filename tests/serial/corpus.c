/* We read what SIONlib wrote, and write what it would have written. */
#include "../support/recipe.h"
#include "fixture.h"

enum { MAX_STREAM = 8192, FILENUMBER_OFFSET = 32 };

struct row {
    char container[64], task[16], bytes[16], sha256[65], key[24];
};

/* Reads in pieces whose size divides no chunk and no record. */
static size_t read_all(int sid, const char *key, unsigned char *data)
{
    for (size_t length = 0, count;; length += count) {
        REQUIRE(length + 37 <= MAX_STREAM);
        count = *key == '-' ? sion_fread(data + length, 1, 37, sid)
                            : sion_fread_key(data + length, strtoull(key, NULL, 10), 1, 37, sid);
        if (count == 0)
            return length;
    }
}

static size_t read_all_raw(int sid, const char *key, unsigned char *data)
{
    if (*key != '-')
        return read_all(sid, key, data);
    size_t length = 0;
    while (!sion_feof(sid)) {
        size_t available = (size_t)sion_bytes_avail_in_chunk(sid);
        REQUIRE(length + available <= MAX_STREAM && raw_read(sid, data + length, available));
        length += available;
    }
    return length;
}

static int open_and_seek(const char *name, int task)
{
    int sid = try_open(name, "br");
    return sid >= 0 && choose(sid, task) ? sid : -1;
}

/* Saves what each row reads to a file of its own, so that one run of sha256sum checks them all. */
static void check_manifest(int open_stream(const char *, int),
                           size_t read_stream(int, const char *, unsigned char *))
{
    FILE *manifest = fopen(corpus_path("manifest.tsv").text, "r");
    FILE *sums = fopen("sums", "w");
    REQUIRE(manifest && sums && fscanf(manifest, "%*[^\n]") == 0);
    for (struct row row; fscanf(manifest, "%63s %15s %15s %64s %23s", row.container, row.task,
                                row.bytes, row.sha256, row.key) == 5;) {
        char name[128];
        unsigned char data[MAX_STREAM];
        snprintf(name, sizeof name, "%s:%s:%s", row.container, row.task, row.key);
        at_case("%s", name);
        int sid = open_stream(corpus_path(row.container).text, (int)strtol(row.task, NULL, 10));
        REQUIRE(sid >= 0);
        size_t length = read_stream(sid, row.key, data);
        CHECK_EQ(length, strtol(row.bytes, NULL, 10));
        finish(sid);
        FILE *copy = fopen(name, "wb");
        REQUIRE(copy && fwrite(data, 1, length, copy) == length && fclose(copy) == 0);
        CHECK(fprintf(sums, "%s  %s\n", row.sha256, name) > 0);
    }
    CHECK(feof(manifest));
    REQUIRE(fclose(manifest) == 0 && fclose(sums) == 0);
    CHECK_EQ(system("sha256sum --quiet --check sums"), 0); /* NOLINT(cert-env33-c) */
}

static void serial_open_reads_every_container(void)
{
    check_manifest(open_and_seek, read_all);
}

static void rank_open_reads_every_container(void)
{
    check_manifest(try_open_rank, read_all);
}

static void raw_reads_find_the_same_data(void)
{
    check_manifest(open_and_seek, read_all_raw);
}

static void write_serially(struct recipe *recipe, const char *extra_word)
{
    char mode[128];
    snprintf(mode, sizeof mode, "%s,%s,%s", recipe->mode, way == WITH_DESCRIPTOR ? "posix" : "ansi",
             extra_word);
    at_case("%s with %s", recipe->container, mode);
    FILE *fp = NULL;
    FILE **fileptr = way == WITH_STDIO ? &fp : NULL;
    int sid = sion_open(recipe->container, mode, &recipe->ntasks, &recipe->nfiles,
                        &(sion_int64 *){recipe->requests}, &recipe->fsblksize,
                        &(int *){recipe->labels}, fileptr);
    REQUIRE(sid >= 0);
    for (int task = 0; task < recipe->ntasks; task++) {
        CHECK(sion_seek_fp(sid, task, SION_CURRENT_BLK, SION_CURRENT_POS, fileptr));
        CHECK(run_steps(recipe->steps[task], task, sid, fp, NULL));
    }
    finish(sid);
}

static void check_rewritten(const char *container)
{
    struct recipe recipe;
    REQUIRE(recipe_named(container, &recipe));
    write_serially(&recipe, "");
    CHECK(equals_corpus(container, true));
    CHECK(file_size(container) > file_size(corpus_path(container).text));
    write_serially(&recipe, "nochecksum");
    CHECK(equals_corpus(container, false));
    write_serially(&recipe, "nochecksum,buffered,compress,collective,collsize=2");
    CHECK(equals_corpus(container, false));
}

static void serial_containers_come_out_byte_for_byte(void)
{
    check_rewritten("serial.sion");
    check_rewritten("serial-ranks.sion");
}

static void several_files_come_out_as_from_mpi(void)
{
    check_rewritten("multi-3.sion");
    check_rewritten("posix.sion");
    check_rewritten("keyval-straddle.sion");
}

static void one_file_differs_from_mpi_only_in_its_number_and_empty_mapping(void)
{
    static const char *const containers[] = {
        "basic.sion",        "one-task.sion",      "uneven.sion",
        "many-blocks.sion",  "all-empty.sion",     "keyval.sion",
        "empty-chunks.sion", "odd-fsblksize.sion", "user-big-endian.sion"};
    for (int i = 0; i < COUNT(containers); i++) {
        struct recipe recipe;
        REQUIRE(recipe_named(containers[i], &recipe));
        if (recipe.steps[0][0] == 'f' && way != WITH_STDIO)
            continue;
        write_serially(&recipe, "nochecksum");
        overwrite(containers[i], FILENUMBER_OFFSET, 4, 0);
        CHECK_EQ(truncate(containers[i], file_size(containers[i]) - 4), 0);
        CHECK(equals_corpus(containers[i], false));
    }
}

RUN_TESTS_EVERY_WAY(TEST(serial_open_reads_every_container), TEST(rank_open_reads_every_container),
                    TEST(raw_reads_find_the_same_data),
                    TEST(serial_containers_come_out_byte_for_byte),
                    TEST(several_files_come_out_as_from_mpi),
                    TEST(one_file_differs_from_mpi_only_in_its_number_and_empty_mapping))
