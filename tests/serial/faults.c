/* Fails each system call and allocation in turn, and fills the disk at each point. A failure must
 * be reported, and a success must be true. The sanitizers, where they run, watch for leaks. */
#include <signal.h>
#include <sys/resource.h>

#include "../support/fault.h"
#include "fixture.h"

enum { TASKS = 3, RECORDS = 4, RECORD = 50, KEY = 5 };

static const char *mode;
static int nfiles;
static int64_t accepted[TASKS]; /* bytes that a write has claimed to take */
static bool closed;

static bool has_keys(void)
{
    return strstr(mode, "keyval") != NULL;
}

static bool write_record(int sid, int task, int record)
{
    if (has_keys())
        return put_key(sid, KEY, task, accepted[task], RECORD);
    if (record == 2 && way != LIBRARY_ONLY)
        return sion_ensure_free_space(sid, RECORD) && raw_put(sid, task, accepted[task], RECORD);
    return put(sid, task, accepted[task], RECORD);
}

static bool write_container(void)
{
    memset(accepted, 0, sizeof accepted);
    closed = false;
    int sid = try_create(NAME, mode, TASKS, nfiles, 2 * RECORD);
    if (sid < 0)
        return false;
    bool succeeded = true;
    for (int i = 0; succeeded && i < TASKS * RECORDS; i++) {
        int task = i % TASKS;
        succeeded = choose(sid, task) && write_record(sid, task, i / TASKS);
        accepted[task] += succeeded ? RECORD : 0;
        if (succeeded && i == TASKS)
            succeeded = sion_flush(sid);
    }
    closed = sion_close(sid);
    return succeeded && closed;
}

static bool read_stream(int sid, int task)
{
    bool right = true;
    for (int64_t from = 0; right && from < accepted[task]; from += RECORD)
        right = has_keys() ? get_key(sid, KEY, task, from, RECORD) : get(sid, task, from, RECORD);
    return right;
}

static bool read_container(void)
{
    int number;
    sion_int64 wide, *sizes = NULL, *array;
    int *labels = NULL;
    FILE *fp;
    int sid = sion_open(NAME, way == WITH_DESCRIPTOR ? "r,posix" : "r", &number, &number, &sizes,
                        &number, &labels, way == WITH_STDIO ? &fp : NULL);
    if (sid < 0)
        return false;
    free(sizes);
    free(labels);
    bool right =
        sion_get_locations(sid, &number, &number, &wide, &wide, &array, &array, &array, &array) &&
        sion_get_current_locations(sid, &number, &array, &array) &&
        sion_get_mapping(sid, &number, &(sion_int32 *){NULL}, &number);
    for (int task = 0; right && task < TASKS; task++)
        right = choose(sid, task) && read_stream(sid, task);
    if (!sion_close(sid) || !right)
        return false;
    sid = try_open_rank(NAME, TASKS - 1);
    right = sid >= 0 && read_stream(sid, TASKS - 1);
    return sid >= 0 && sion_close(sid) && right;
}

static void sweep(bool job(void), int error)
{
    int descriptors = open_descriptors();
    for (int nth = 1;; nth++) {
        capture_output();
        fault_arm(nth, error);
        bool succeeded = job();
        const char *victim = fault_disarm();
        bool complained = *captured_output();
        at_case("%s, %d files: call %d, %s, error %d", mode, nfiles, nth, victim ? victim : "none",
                error);
        bool is_programs_own = victim && strcmp(victim, "write") == 0; /* in raw_put */
        CHECK_EQ(complained, !succeeded && !is_programs_own);
        REQUIRE_EQ(open_descriptors(), descriptors);
        if (closed)
            CHECK(read_container());
        if (!victim || error == FAULT_SHORT)
            CHECK(succeeded);
        if (!victim) {
            CHECK(nth > 1);
            return;
        }
        bool stores =
            strstr(victim, "pwrite") || strstr(victim, "sync") || strstr(victim, "rename");
        if (stores && error != FAULT_SHORT)
            CHECK(!succeeded);
    }
}

static void sweep_every_mode(int error)
{
    static const char *const modes[] = {"w", "w,keyval", "w,checksum,sync",
                                        "w,nochecksum,continuous"};
    for (int i = 0; i < COUNT(modes); i++) {
        mode = modes[i];
        nfiles = 2 - i % 2;
        sweep(write_container, error);
        sweep(read_container, error);
    }
}

static void any_call_may_fail(void)
{
    sweep_every_mode(EIO);
}

static void any_transfer_may_be_short(void)
{
    sweep_every_mode(FAULT_SHORT);
}

/* Unlike an injected fault, this also reaches the writes that stdio makes. */
static void limit_files_to(int64_t size)
{
    struct rlimit limit;
    REQUIRE(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = size < 0 ? limit.rlim_max : (rlim_t)size;
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static void close_fails_wherever_the_disk_fills(void)
{
    mode = "w";
    nfiles = 1;
    REQUIRE(write_container());
    for (int64_t room = file_size(NAME) - 1; room >= 0; room -= 13) {
        at_case("room for %lld bytes", (long long)room);
        limit_files_to(room);
        write_container();
        limit_files_to(-1);
        CHECK(!closed && error_mentions(NAME) && error_mentions(strerror(EFBIG)));
    }
}

static void close_remembers_a_loss_after_space_has_returned(void)
{
    enum { LARGE = 4 << 20 }; /* more than any buffer holds */
    for (int raw = 0; raw < (way == WITH_DESCRIPTOR ? 1 : 2); raw++) {
        int sid = create("w", 1, 1, LARGE);
        limit_files_to(LARGE / 2);
        bool written = raw ? raw_put(sid, 0, 0, LARGE) : put(sid, 0, 0, LARGE);
        limit_files_to(-1);
        CHECK(!written);
        CHECK_REFUSED(sion_close(sid), 0);
    }
}

RUN_TESTS_EVERY_WAY(TEST(any_call_may_fail), TEST(any_transfer_may_be_short),
                    TEST(close_fails_wherever_the_disk_fills),
                    TEST(close_remembers_a_loss_after_space_has_returned))
