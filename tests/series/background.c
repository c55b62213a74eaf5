/* The word `background`. While copies are held, so are its workers. */
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include "background.h"

#include "os/quirks.h"

enum { SIDE = 300, HALO = 2, PADDED = SIDE + 2 * HALO, RECORD_SIZE = 70000, KEY = 7 };

static int32_t field[PADDED][PADDED];
static char records[3][RECORD_SIZE];

static void fill(int32_t value)
{
    for (int i = 0; i < PADDED * PADDED; i++)
        field[i / PADDED][i % PADDED] = value ? value + i / 5 : 0;
    memset(records, value, sizeof records);
}

/* Each buffer is spoiled as soon as its write has returned. */
#define WRITE(call) (fill(1 + task->rank), CHECK(call), fill(0))

static void write_all_kinds(const struct task *task, int sid)
{
    sion_box box = {2,
                    .shape = {(sion_int64)task->size * SIDE, SIDE},
                    .start = {(sion_int64)task->rank * SIDE},
                    .count = {SIDE, SIDE},
                    .memory_shape = {PADDED, PADDED},
                    .memory_start = {HALO, HALO}};
    sion_box apart = {2, .shape = {2, task->size}, .start = {0, task->rank}, .count = {2, 1},
                      .memory_shape = {2, 2}};
    WRITE(sion_box_write(sid, "field", SION_TYPE_INT32, &box, field));
    WRITE(sion_box_write(sid, "records", SION_TYPE_RECORD(RECORD_SIZE), &apart, records));
    WRITE(sion_attr_write(sid, "field", path_of("%d", task->rank).text, SION_TYPE_INT8, 9000,
                          records));
    for (int size = 0; size < 100000; size = 3 * size + 1) {
        WRITE(sion_list_write(sid, "list", SION_TYPE_INT16, size, field));
        WRITE(sion_fwrite_key(field, KEY, 1, size + 1, sid));
    }
    CHECK(sion_list_write(sid, "list", SION_TYPE_INT16, 0, NULL));
}

static void write_plain(const struct task *task, int sid)
{
    for (int size = 1; size < (int)sizeof field; size += size / 2 + 1) {
        CHECK(size % 3 || sion_ensure_free_space(sid, size));
        WRITE(sion_fwrite(field, size, 1, sid));
        WRITE(sion_fwrite(field, 1, 1, sid));
    }
}

static char *load_stream(const struct task *task, const char *folder, size_t *size)
{
    char *bytes = NULL, part[4096];
    FILE *copy = open_memstream(&bytes, size);
    int sid = sion_open_rank((char *)path_of("%s/step-0000000002.sion", folder).text, "br", NULL,
                             NULL, &(int){task->rank}, NULL);
    CHECK(sion_verify(sid, NULL, NULL));
    for (size_t got; (got = sion_fread(part, 1, sizeof part, sid));)
        fwrite(part, 1, got, copy);
    CHECK(sion_close(sid) && fclose(copy) == 0);
    return bytes;
}

void check_same_as_without(const struct task *task, const char *words, const char *background)
{
    static const char *const folders[] = {"without", "with"};
    size_t sizes[2];
    char *streams[2];
    at_case("%s,%s", words, background);
    for (int i = 0; i < 2; i++) {
        int run = open_series(task, folders[i], path_of("%s,%s", words, i ? background : "").text);
        CHECK(restore(task, run) == SION_SERIES_EMPTY);
        for (int step = 1; step <= 2; step++) {
            int sid = sion_series_begin(run, step);
            (strstr(words, "keyval=no") ? write_plain : write_all_kinds)(task, sid);
            CHECK(sion_series_end(run, sid));
        }
        CHECK(sion_series_close(run));
        streams[i] = load_stream(task, folders[i], &sizes[i]);
    }
    CHECK(sizes[0] > 0 && sizes[0] == sizes[1] && !memcmp(streams[0], streams[1], sizes[0]));
    free(streams[0]);
    free(streams[1]);
}

LEVELS_TEST(the_streams_are_the_same_as_without_the_word)
{
    static const char *const words[] = {"",        "keyval=no",    "keyval=no,continuous=no",
                                        "files=1", "compress=lz4", "collective,files=1",
                                        "buddy",   "parity",       "atomic=no,async"};
    static const char *const bounds[] = {"background", "background=4K", "background=300K"};
    for (int i = 0; i < COUNT(words) * COUNT(bounds); i++) {
        const char *these = words[i / COUNT(bounds)];
        enter_new_folder();
        int probe = open_series(task, "probe", path_of("quiet,%s", these).text);
        if (probe >= 0 && sion_series_close(probe))
            check_same_as_without(task, these, bounds[i % COUNT(bounds)]);
        else
            CHECK(strstr(these, "compress") || task->size == 1);
    }
}

static int program_calls;

static void count_call(const char *call)
{
    program_calls += strstr(call, "sync") || strstr(call, "pwrite") || strstr(call, "rename");
}

bool asks_until_committed(const struct task *task, int run, int step)
{
    for (int calls = 0; calls < 20000; calls++) {
        CHECK_EQ(sion_series_due(run), SION_DUE_NOT);
        if (team_sum(task, access(file_of(step, "").text, F_OK) == 0) == task->size)
            return true;
        usleep(1000);
    }
    return false;
}

LEVELS_TEST(the_end_and_the_calls_that_commit_do_not_wait_for_the_disk)
{
    int run = open_series(task, FOLDER, "keep=1,background");
    CHECK(save_state(task, run, 1, 1) && asks_until_committed(task, run, 1));
    int sid = sion_series_begin(run, 2);
    hold_copies(true);
    program_calls = 0;
    watch_program(count_call);
    CHECK(write_state(task, sid, 2) && sion_series_end(run, sid));
    for (int i = 0; i < 10; i++)
        CHECK_EQ(sion_series_due(run), SION_DUE_NOT);
    CHECK_HOLDS(task, "1"); /* nothing is pruned for one that is not committed */
    CHECK_FAILS(write_state(task, sid, 2), 0, USAGE, "not open");
    hold_copies(false);
    CHECK(asks_until_committed(task, run, 2));
    watch_program(NULL);
    CHECK_EQ(program_calls, 0);
    CHECK(save_state(task, run, 3, 3));
    CHECK_EQ(restore(task, run), 3);
    CHECK(save_state(task, run, 4, 4) && sion_series_close(run));
    CHECK_HOLDS(task, "4");
}

static bool save_with_a_hole(const struct task *task, int run, int step)
{
    int sid = sion_series_begin(run, step);
    sion_box box = box_of(task);
    box.count[0] -= is_last(task);
    return sion_box_write(sid, "u", SION_TYPE_INT64, &box, field) && sion_series_end(run, sid);
}

LEVELS_TEST(a_failure_makes_a_checkpoint_due_and_fails_the_next_begin_or_the_close)
{
    int run = open_series(task, FOLDER, "keep=1,background"), calls = 0;
    CHECK(save_state(task, run, 1, 1) && save_with_a_hole(task, run, 2));
    while (sion_series_due(run) == SION_DUE_NOT && calls++ < 20000)
        usleep(1000);
    CHECK(calls < 20000);
    CHECK_FAILS(sion_series_begin(run, 3), -1, REJECTED, "step 2 has failed in the background");
    CHECK(strstr(sion_last_error(), "no task wrote"));
    CHECK(save_state(task, run, 3, 3) && save_with_a_hole(task, run, 4));
    CHECK_EQ(restore(task, run), 3);
    CHECK_FAILS(sion_series_close(run), 0, REJECTED, "step 4");
    CHECK_HOLDS(task, "3");
    CHECK_EQ(count_files(FOLDER "/*new"), 0);
}

LEVELS_TEST(the_close_fails_too_if_the_last_begin_has)
{
    int run = open_series(task, FOLDER, "background");
    CHECK(save_with_a_hole(task, run, 1));
    CHECK_FAILS(sion_series_begin(run, 2), -1, REJECTED, "step 1 has failed");
    CHECK_FAILS(sion_series_close(run), 0, REJECTED, "step 1 has failed");
}

LEVELS_TEST(what_is_known_at_the_end_fails_the_end)
{
    int run = open_series(task, FOLDER, "background"), sid = sion_series_begin(run, 1);
    CHECK_FAILS(sion_series_end(run, sid), 0, REJECTED, "no rank has written");
    sid = sion_series_begin(run, 1);
    CHECK(write_state(task, sid, 1) && (!is_last(task) || !sion_fwrite("x", 1, 1, sid)));
    CHECK_FAILS(sion_series_end(run, sid), 0, REJECTED, "plain bytes");
    sid = sion_series_begin(run, 1);
    CHECK(write_state(task, sid, 1) && (!is_last(task) || sion_reject(sid, "NaN")));
    CHECK_FAILS(sion_series_end(run, sid), 0, REJECTED, "NaN");
    CHECK(write_state(task, sion_series_begin(run, 1), 1));
    CHECK_FAILS(sion_series_close(run), 0, REJECTED, "closed before");
    CHECK_EQ(count_files(FOLDER "/*"), 0);
}

void check_other_calls(const struct task *task, const char *words)
{
    char text[16] = "";
    int run = open_series(task, FOLDER, path_of("keyval=no,%s", words).text);
    int sid = sion_series_begin(run, 1);
    CHECK(sion_fwrite("one ", 4, 1, sid) && sion_ensure_free_space(sid, 4));
    CHECK_EQ(sion_get_bytes_written(sid), 4);
    CHECK(fputs("two ", sion_get_fp(sid)) >= 0 && sion_fwrite("three", 5, 1, sid));
    CHECK(sion_series_end(run, sid));
    sid = sion_series_restart(run, NULL);
    CHECK(sion_fread(text, 1, sizeof text, sid) && !strcmp(text, "one two three"));
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
}

LEVELS_TEST(a_call_that_needs_the_file_waits_for_what_came_before)
{
    check_other_calls(task, "background");
}

static int mib_of_heap(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (int)((heap.uordblks + heap.hblkhd) >> 20);
}

int growth_for_checkpoints(const struct task *task, const char *words)
{
    enum { WRITES = (40 << 20) / sizeof field };
    int before = mib_of_heap(), growth = 0;
    int run = open_series(task, FOLDER, path_of("sync=no,restart=no,%s", words).text);
    for (int step = 1; step <= 3; step++) {
        int sid = sion_series_begin(run, step);
        for (int i = 0; i < WRITES; i++)
            CHECK(sion_fwrite_key(field, KEY, sizeof field, 1, sid));
        growth = mib_of_heap() - before > growth ? mib_of_heap() - before : growth;
        CHECK(sion_series_end(run, sid));
    }
    CHECK(sion_series_close(run));
    return growth;
}

LEVELS_TEST(the_memory_is_taken_once_and_a_size_bounds_it)
{
    int unbounded = growth_for_checkpoints(task, "background");
    int bounded = growth_for_checkpoints(task, "background=1M");
    /* The sanitizers have a heap of their own. Aligned blocks take twice their room in addresses.
     */
    CHECK((!unbounded || unbounded >= 38) && unbounded <= 2 * 44 && bounded <= 3);
}

LEVELS_TEST(stats_tell_the_standstill_from_the_background)
{
    run_job(task, "background,stats", "1");
    CHECK_WARNED(task, " s; standstill ");
    CHECK_WARNED(task, " s, background ");
}

/* The descriptors of this process on checkpoints that have been removed. */
static int held_checkpoints(void)
{
    int held = 0;
    for (int fd = 0; fd < 1024; fd++) {
        char target[PATH_MAX] = "";
        held += readlink(path_of("/proc/self/fd/%d", fd).text, target, sizeof target - 1) > 0 &&
                strstr(target, "/step-") && strstr(target, "(deleted)");
    }
    return held;
}

static int left_to_thread;

static void note_what_is_left(const char *call)
{
    if (!strcmp(call, "pthread_create"))
        left_to_thread += held_checkpoints();
}

static void save_mib(int run, int step, int mib)
{
    int sid = sion_series_begin(run, step);
    for (size_t i = 0; i <= ((size_t)mib << 20) / sizeof field; i++)
        CHECK(sion_fwrite_key(field, KEY, sizeof field, 1, sid));
    CHECK(sion_series_end(run, sid));
}

LEVELS_TEST(the_end_does_not_wait_for_the_room_of_what_it_prunes_but_the_next_begin_does)
{
    int run = open_series(task, FOLDER, "keep=1,sync=no");
    save_mib(run, 1, 4);
    left_to_thread = 0;
    watch_program(note_what_is_left);
    save_mib(run, 2, 4);
    watch_program(NULL);
    CHECK_HOLDS(task, "2");
    /* Where names are cached, as on FUSE, the room is freed at once. */
    CHECK(team_sum(task, left_to_thread) > 0 || has_met_name_cache());
    int sid = sion_series_begin(run, 3);
    CHECK_EQ(held_checkpoints(), 0);
    CHECK(write_state(task, sid, 3) && sion_series_end(run, sid) && sion_series_close(run));
    CHECK_EQ(held_checkpoints(), 0);
}

LEVELS_TEST(the_chunks_of_all_ranks_grow_with_the_shortest_stream)
{
    int run = open_series(task, FOLDER, "keep=1,sync=no");
    save_mib(run, 1, task->rank ? 16 : 32);
    int sid = sion_series_begin(run, 2);
    CHECK_EQ(sion_bytes_avail_in_chunk(sid), (task->size > 1 ? 2 : 4) << 20);
    CHECK(write_state(task, sid, 2) && sion_series_end(run, sid));
    CHECK(restore(task, run) == 2 && sion_series_close(run));
}

LEVELS_TEST(a_child_leaves_the_checkpoint_to_its_parent)
{
    int run = open_series(task, FOLDER, "background");
    for (int has_ended = 0; has_ended < 2; has_ended++) {
        int sid = sion_series_begin(run, has_ended), status = -1;
        CHECK(write_state(task, sid, 5) && (!has_ended || sion_series_end(run, sid)));
        pid_t child = fork();
        if (!child) {
            sion_series_close(run);
            _exit(0);
        }
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        CHECK(has_ended || sion_series_end(run, sid));
    }
    CHECK(sion_series_close(run));
    CHECK_HOLDS(task, "0 1");
}

LEVELS_TEST(two_series_and_two_levels_work_side_by_side)
{
    int first = open_levels(task, "background=64K,keep=1"),
        second = open_series(task, "other", "background");
    for (int step = 1; step <= 4; step++)
        CHECK(save_state(task, first, step, step) && save_state(task, second, step, 10 + step));
    CHECK(sion_series_close(second) && sion_series_close(first));
    CHECK_NODE_HOLDS("4");
    CHECK_EQ(restored_with(task, ""), 4);
    CHECK_HOLDS_IN(task, "other", "3 4");
}
