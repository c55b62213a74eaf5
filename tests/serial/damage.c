/* Files that are cut short, changed or mixed up: refused, or read correctly. */
#include "fixture.h"

/* Offsets in every header, then in basic.sion and in file 0 of posix.sion. */
enum { FORMAT = 16, FSBLKSIZE = 20, SLOTS = 24, NFILES = 28, FILENUMBER = 32, FLAG1 = 36 };
enum {
    SIZES = 0x44c,
    BLOCKS = 0x464,
    TABLE = 0x468,
    COUNTS = 0x1600,
    FILLS = 0x1618,
    END = 0x1648
};
enum { MAPPING = 5716 - 4 - 4 * 8 };

struct change {
    int offset, width;
    int64_t value;
};

static void copy_two_files(void)
{
    copy_from_corpus("posix.sion", NAME);
    copy_from_corpus("posix.sion.000001", SECOND_FILE);
}

static void check_unreadable(const char *culprit, int task)
{
    CHECK_REFUSED(try_open(NAME, "r"), -1);
    CHECK(error_mentions(culprit));
    CHECK_REFUSED(try_open_rank(NAME, task), -1);
}

static void apply(const char *name, struct change change)
{
    at_case("%lld at offset %d", (long long)change.value, change.offset);
    overwrite(name, change.offset, change.width, change.value);
}

static void check_every_cut(const char *name, int task)
{
    for (int64_t length = file_size(name) - 1; length >= 0; length--) {
        at_case("%s cut at %lld", name, (long long)length);
        REQUIRE(truncate(name, length) == 0);
        check_unreadable(name, task);
    }
}

static void write_two_files(const char *name)
{
    int sid = try_create(name, "w", 2, 2, BLOCK);
    for (int task = 0; task < 2; task++)
        CHECK(choose(sid, task) && put(sid, task, 0, 60) && put(sid, task, 60, 40));
    finish(sid);
}

static void file_cut_at_any_length_is_refused(void)
{
    copy_from_corpus("big-endian-keyval.sion", NAME);
    check_every_cut(NAME, 1);
    for (int file = 0; file < 2; file++) {
        const char *name = file ? SECOND_FILE : NAME;
        copy_from_corpus("keyval-straddle.sion", NAME);
        copy_from_corpus("keyval-straddle.sion.000001", SECOND_FILE);
        check_every_cut(name, 2 * file);
        write_two_files(NAME);
        check_every_cut(name, file);
    }
}

static void impossible_header_or_table_is_refused(void)
{
    static const struct change changes[] = {{0, 1, 'S'},
                                            {4, 1, 1},
                                            {FORMAT, 4, 2},
                                            {FORMAT, 4, 0},
                                            {FORMAT, 4, -5},
                                            {FSBLKSIZE, 4, 0},
                                            {FSBLKSIZE, 4, -1},
                                            {FSBLKSIZE, 4, INT32_MAX},
                                            {SLOTS, 4, 0},
                                            {SLOTS, 4, -1},
                                            {SLOTS, 4, 2},
                                            {SLOTS, 4, INT32_MAX},
                                            {NFILES, 4, -1},
                                            {NFILES, 4, 2},
                                            {NFILES, 4, INT32_MAX},
                                            {SIZES + 8, 8, -1},
                                            {SIZES + 8, 8, 599},
                                            {SIZES + 8, 8, 1 << 20},
                                            {SIZES + 8, 8, INT64_MAX},
                                            {BLOCKS, 4, 0},
                                            {BLOCKS, 4, -1},
                                            {BLOCKS, 4, 1},
                                            {BLOCKS, 4, 3},
                                            {BLOCKS, 4, INT32_MAX},
                                            {TABLE, 8, 0},
                                            {TABLE, 8, -8},
                                            {TABLE, 8, 8},
                                            {TABLE, 8, END},
                                            {TABLE, 8, INT64_MAX},
                                            {COUNTS + 8, 8, 0},
                                            {COUNTS + 8, 8, -1},
                                            {COUNTS + 8, 8, 3},
                                            {COUNTS + 8, 8, (1LL << 32) + 1},
                                            {FILLS + 8, 8, -2},
                                            {FILLS + 8, 8, 1025},
                                            {FILLS + 8, 8, INT64_MAX}};
    for (int i = 0; i < COUNT(changes); i++) {
        copy_from_corpus("basic.sion", NAME);
        apply(NAME, changes[i]);
        check_unreadable(NAME, 1);
    }
}

static void impossible_mapping_is_refused(void)
{
    static const struct change changes[] = {
        {MAPPING, 4, 0},     {MAPPING, 4, -1},     {MAPPING, 4, 5},     {MAPPING, 4, INT32_MAX},
        {MAPPING + 4, 4, 2}, {MAPPING + 4, 4, -1}, {MAPPING + 8, 4, 2}, {MAPPING + 8, 4, -1}};
    for (int i = 0; i < COUNT(changes); i++) {
        copy_two_files();
        apply(NAME, changes[i]);
        check_unreadable(NAME, 0);
    }
    copy_two_files();
    apply(NAME, (struct change){MAPPING + 8, 4, 1}); /* two streams in one slot */
    CHECK_REFUSED(try_open(NAME, "r"), -1);
}

static void foreign_physical_file_is_refused(void)
{
    static const struct change changes[] = {{0, 1, 'S'}, {NFILES, 4, 3}, {FILENUMBER, 4, 0}};
    for (int i = 0; i < COUNT(changes); i++) {
        copy_two_files();
        apply(SECOND_FILE, changes[i]);
        check_unreadable(SECOND_FILE, 3);
    }
    at_case("another container of the same shape");
    copy_from_corpus("big-endian.sion.000001", SECOND_FILE);
    check_unreadable(SECOND_FILE, 3);

    at_case("an earlier container of the same name and content");
    write_two_files(NAME);
    REQUIRE(rename(SECOND_FILE, "earlier") == 0);
    write_two_files(NAME);
    REQUIRE(rename("earlier", SECOND_FILE) == 0);
    check_unreadable(SECOND_FILE, 1);
}

static void fields_without_meaning_are_ignored(void)
{
    static const struct change changes[] = {
        {4, 4, 0x0101fefe},         {8, 4, 9999},       {12, 4, -1},    {FLAG1, 4, 77},
        {FLAG1 + 4, 4, 0},          {100, 8, -1},       {0x470, 8, -1}, {FILLS + 24, 8, -1},
        {FILLS + 24, 8, INT64_MAX}, {END + 5000, 8, -1}};
    for (int i = 0; i < COUNT(changes); i++) {
        copy_from_corpus("basic.sion", NAME);
        apply(NAME, changes[i]);
        CHECK(holds_payload(NAME, 0, 100) && holds_payload(NAME, 1, 1130));
    }
}

static void table_may_lie_anywhere_and_mark_an_empty_chunk_with_minus_one(void)
{
    static const int64_t table[] = {2, 2, 1, 100, 600, 0, -1, 530, 0};
    static const int offsets[] = {0x470, END + 1001};
    for (int i = 0; i < COUNT(offsets); i++) {
        copy_from_corpus("basic.sion", NAME);
        apply(NAME, (struct change){TABLE, 8, offsets[i]});
        for (int entry = 0; entry < COUNT(table); entry++)
            overwrite(NAME, offsets[i] + 8 * entry, 8, table[entry]);
        CHECK(holds_payload(NAME, 0, 100) && holds_payload(NAME, 1, 1130));
    }
}

/* Either a stream is right, or the library has complained. */
static void check_never_silently_wrong(void)
{
    for (int task = 0; task < 2; task++) {
        capture_output();
        bool right = holds_payload(NAME, task, 100);
        CHECK(*captured_output() || right);
    }
}

static void no_changed_byte_passes_for_good_data(void)
{
    write_two_files(NAME);
    for (int file = 0; file < 2; file++) {
        const char *name = file ? SECOND_FILE : NAME;
        size_t size;
        unsigned char *bytes = load_file(name, &size);
        for (int offset = 0; offset < (int)size; offset++) {
            apply(name, (struct change){offset, 1, bytes[offset] ^ (1 << offset % 8)});
            check_never_silently_wrong();
            overwrite(name, offset, 1, bytes[offset]);
        }
        free(bytes);
    }
}

RUN_TESTS(TEST(file_cut_at_any_length_is_refused), TEST(impossible_header_or_table_is_refused),
          TEST(impossible_mapping_is_refused), TEST(foreign_physical_file_is_refused),
          TEST(fields_without_meaning_are_ignored),
          TEST(table_may_lie_anywhere_and_mark_an_empty_chunk_with_minus_one),
          TEST(no_changed_byte_passes_for_good_data))
