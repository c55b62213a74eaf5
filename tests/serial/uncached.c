/* Large synced writes and cold restarts bypass the system's cache, with the same results. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "../support/fault.h"
#include "fixture.h"
#include "os/quirks.h"
#include "sion_series.h"

enum { MEGA = 1 << 20, STATE = 24 * MEGA, SKIPPED = 77 };

#define CHECKPOINT "step-0000000000.sion"

static int64_t cached_bytes(const char *name)
{
    int fd = open(name, O_RDONLY);
    int64_t page = sysconf(_SC_PAGESIZE), pages = file_size(name) / page, cached = 0;
    unsigned char *is_cached = malloc(pages);
    void *map = mmap(NULL, pages * page, PROT_NONE, MAP_SHARED, fd, 0);
    REQUIRE(is_cached && map != MAP_FAILED && !mincore(map, pages * page, is_cached));
    for (int64_t i = 0; i < pages; i++)
        cached += (is_cached[i] & 1) * page;
    free(is_cached);
    REQUIRE(!munmap(map, pages * page) && !close(fd));
    return cached;
}

static void evict(const char *name)
{
    int fd = open(name, O_RDONLY);
    REQUIRE(!fsync(fd) && !posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) && !close(fd));
}

/* In calls of all sizes, so that the buffer starts and ends anywhere. */
static bool move_all(bool move(int, int, int64_t, size_t), int sid, int64_t from, int64_t to)
{
    static const int64_t sizes[] = {1, 700001, 13, 65536, 4096, 3 * MEGA - 5, 100};
    bool ok = true;
    for (int64_t i = 0, size; ok && from < to; from += size) {
        size = sizes[i++ % COUNT(sizes)];
        size = size < to - from ? size : to - from;
        ok = move(sid, 0, from, size);
    }
    return ok;
}

static void a_synced_writer_leaves_little_in_the_cache(void)
{
    static const sion_int64 chunks[] = {5 * MEGA, 3 * MEGA + BLOCK, 2L * STATE};
    for (int i = 0; i < COUNT(chunks); i++) {
        int sid = create("bw,atomic,continuous", 1, 1, chunks[i]);
        CHECK(move_all(put, sid, 0, STATE / 2) && sion_flush(sid));
        CHECK(move_all(put, sid, STATE / 2, STATE) && sion_close(sid));
        CHECK(cached_bytes(NAME) < STATE / 4 && holds_payload(NAME, 0, STATE));
    }
    int sid = create("bw", 1, 1, STATE);
    CHECK(move_all(put, sid, 0, STATE) && sion_close(sid) && cached_bytes(NAME) > STATE / 2);
}

static void the_program_may_ask_for_the_file_at_any_time(void)
{
    int sid = create("bw,sync", 1, 1, STATE);
    CHECK(move_all(put, sid, 0, STATE / 2));
    way = WITH_STDIO;
    CHECK(raw_put(sid, 0, STATE / 2, 1000) && move_all(put, sid, STATE / 2 + 1000, STATE));
    way = LIBRARY_ONLY;
    CHECK(sion_close(sid) && holds_payload(NAME, 0, STATE));
}

static void save(const char *words)
{
    int series = sion_series_open(".", words), sid = sion_series_begin(series, 0);
    CHECK(move_all(put, sid, 0, STATE) && sion_series_end(series, sid) &&
          sion_series_close(series));
}

static bool restores(void)
{
    int series = sion_series_open(".", "quiet"), sid = sion_series_restart(series, NULL);
    bool is_right = sid >= 0 && move_all(get, sid, 0, STATE / 2) &&
                    sion_seek(sid, SION_CURRENT_RANK, SION_ABSOLUTE_POS, 5) &&
                    move_all(get, sid, 5, STATE);
    bool is_sound = sid >= 0 && sion_series_end(series, sid);
    CHECK(is_right || !is_sound);
    return sion_series_close(series) && is_sound;
}

static void a_restart_bypasses_the_cache_only_if_it_is_cold(void)
{
    save("keyval=no,background");
    CHECK(cached_bytes(CHECKPOINT) < STATE / 4);
    CHECK(restores() && cached_bytes(CHECKPOINT) < STATE / 4);
    CHECK(holds_payload(CHECKPOINT, 0, STATE) && restores());
    overwrite(CHECKPOINT, STATE - MEGA, 8, 0);
    evict(CHECKPOINT);
    CHECK(!restores());
}

static _Thread_local int reads;
static atomic_int reads_of_all_threads;

static void count_reads(const char *call, int synced)
{
    (void)synced;
    bool is_read = strstr(call, "pread") != NULL;
    reads += is_read;
    reads_of_all_threads += is_read;
}

static void a_long_cold_read_after_a_jump_is_one_call(void)
{
    static char bytes[MEGA];
    save("keyval=no");
    int series = sion_series_open(".", ""), sid = sion_series_restart(series, NULL);
    for (int turn = 0; turn < 4; turn++) {
        int64_t at = (turn % 2 ? STATE / 2 : 0) + 300000 * turn + 7;
        CHECK(sion_seek(sid, SION_CURRENT_RANK, SION_ABSOLUTE_POS, at));
        reads = 0;
        fault_observe(count_reads);
        CHECK_EQ(sion_fread(bytes, 1, sizeof bytes, sid), sizeof bytes);
        fault_observe(NULL);
        CHECK(reads <= 2); /* it may span two chunks */
        CHECK(get(sid, 0, at + MEGA, 1000));
    }
    CHECK(sion_series_end(series, sid) && sion_series_close(series));
}

/* Opens the series, and reads so much that a thread is reading ahead. */
static int restart_half(int *series)
{
    *series = sion_series_open(".", "quiet");
    int sid = sion_series_restart(*series, NULL);
    REQUIRE(move_all(get, sid, 0, STATE / 2));
    return sid;
}

static void a_thread_reads_ahead_of_a_cold_restart(void)
{
    int series;
    save("keyval=no");
    reads = 0;
    reads_of_all_threads = 0;
    fault_observe(count_reads);
    int sid = restart_half(&series), own = reads;
    CHECK(move_all(get, sid, STATE / 2, STATE));
    fault_observe(NULL);
    CHECK(reads == own && reads_of_all_threads > own);
    CHECK(sion_series_end(series, sid) && sion_series_close(series));
}

static bool succeeds(pid_t child)
{
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

static void a_child_reads_on_without_that_thread(void)
{
    int series;
    save("keyval=no");
    int sid = restart_half(&series);
    pid_t child = fork();
    if (!child)
        _exit(!move_all(get, sid, STATE / 2, STATE));
    CHECK(move_all(get, sid, STATE / 2, STATE) && succeeds(child));
    CHECK(sion_series_end(series, sid) && sion_series_close(series));
}

static int flag_changes;

static void count_flag_changes(const char *call, int synced)
{
    (void)synced;
    flag_changes += strstr(call, "fcntl") != NULL;
}

/* The other process's own reads would fail while O_DIRECT is set. */
static void a_descriptor_that_a_fork_has_shared_keeps_its_flags(void)
{
    save("keyval=no");
    int series = sion_series_open(".", "quiet"), sid = sion_series_restart(series, NULL);
    fault_observe(count_flag_changes);
    CHECK(get(sid, 0, 0, MEGA) && flag_changes > 0);
    pid_t child = fork();
    flag_changes = 0;
    bool keeps_flags = get(sid, 0, MEGA, 3L * MEGA) && !flag_changes;
    if (!child)
        _exit(!keeps_flags);
    fault_observe(NULL);
    CHECK(keeps_flags && succeeds(child));
    CHECK(sion_series_end(series, sid) && sion_series_close(series));
}

static void that_thread_does_not_keep_the_process_alive(void)
{
    int series;
    save("keyval=no");
    pid_t child = fork();
    if (!child) {
        restart_half(&series);
        pthread_exit(NULL);
    }
    CHECK(succeeds(child));
}

static int late_sid = -1;

/* It is registered first, so it runs after the library's own handler. */
static void read_on_at_exit(void)
{
    if (late_sid >= 0)
        _exit(!move_all(get, late_sid, STATE / 2, STATE));
}

static void the_exit_ends_that_thread_and_a_handler_can_read_on(void)
{
    int series;
    save("keyval=no");
    pid_t child = fork();
    if (!child) {
        late_sid = restart_half(&series);
        exit(EXIT_FAILURE);
    }
    CHECK(succeeds(child));
}

static void no_failed_call_spoils_the_bytes(void)
{
    int stood_in = 0;
    for (int nth = 1, struck = true; struck; nth++) {
        at_case("call %d", nth);
        int sid = create("bw,sync,quiet", 1, 1, STATE);
        fault_arm(nth, EINVAL);
        bool is_written = move_all(put, sid, 0, 4L * MEGA);
        struck = fault_disarm() != NULL;
        is_written &= sion_close(sid);
        CHECK(is_written ? holds_payload(NAME, 0, 4L * MEGA) : struck);
        stood_in += struck && is_written;
    }
    CHECK(stood_in > 0);
}

static void no_failed_call_spoils_a_cold_restart(void)
{
    save("keyval=no");
    for (int nth = 1, struck = true; struck; nth += 7) {
        at_case("call %d", nth);
        evict(CHECKPOINT);
        capture_output();
        fault_arm(nth, EIO);
        int series = sion_series_open(".", "quiet"), sid = sion_series_restart(series, NULL);
        static char bytes[3 * MEGA];
        size_t size = sid < 0 ? 0 : sion_fread(bytes, 1, sizeof bytes, sid);
        struck = fault_disarm() != NULL;
        bool is_sound =
            sid >= 0 && get(sid, 0, (int64_t)size, MEGA) && sion_series_end(series, sid);
        (void)sion_series_close(series); /* it fails if the end was left out */
        captured_output();
        CHECK(is_sound ? size == sizeof bytes : struck);
    }
}

/* From before the thread starts, through its reads. */
static void no_failed_call_spoils_the_reading_ahead(void)
{
    int stood_in = 0;
    save("keyval=no");
    for (int nth = 1, struck = true; struck; nth++) {
        at_case("call %d", nth);
        static char bytes[STATE / 2];
        int series = sion_series_open(".", "quiet"), sid = sion_series_restart(series, NULL);
        CHECK(get(sid, 0, 0, 4L * MEGA));
        fault_arm(nth, EIO);
        size_t size = sion_fread(bytes, 1, sizeof bytes, sid);
        struck = fault_disarm() != NULL;
        CHECK(payload_matches(bytes, 0, 4L * MEGA, size) && (size == sizeof bytes || struck));
        stood_in += struck && size == sizeof bytes;
        (void)sion_series_end(series, sid); /* a fault may have made it fail */
        (void)sion_series_close(series);
    }
    CHECK(stood_in > 0);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(a_synced_writer_leaves_little_in_the_cache),
                                        TEST(the_program_may_ask_for_the_file_at_any_time),
                                        TEST(a_restart_bypasses_the_cache_only_if_it_is_cold),
                                        TEST(a_long_cold_read_after_a_jump_is_one_call),
                                        TEST(a_thread_reads_ahead_of_a_cold_restart),
                                        TEST(a_child_reads_on_without_that_thread),
                                        TEST(a_descriptor_that_a_fork_has_shared_keeps_its_flags),
                                        TEST(that_thread_does_not_keep_the_process_alive),
                                        TEST(the_exit_ends_that_thread_and_a_handler_can_read_on),
                                        TEST(no_failed_call_spoils_the_bytes),
                                        TEST(no_failed_call_spoils_the_reading_ahead),
                                        TEST(no_failed_call_spoils_a_cold_restart)};
    int folder = open("/tmp", O_RDONLY);
    bool applies = quirks_of(folder) & LIKES_UNCACHED;
    return close(folder) || atexit(read_on_at_exit) ? EXIT_FAILURE
           : applies                                ? run_tests(tests, COUNT(tests), argc, argv)
                                                    : SKIPPED;
}
