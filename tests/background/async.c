/* What async promises. The fault injector's observer holds the background thread, or fails it. */
#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "../resilience/checkpoint.h"
#include "../support/fault.h"
#include "../support/waiting.h"

enum { PAGE = 4096, LARGE = 128 * 1024, LIMIT = 8 * LARGE };

static _Thread_local bool is_program;
static atomic_bool released;

static bool put_payload(int sid, int rank, int64_t from, size_t size)
{
    char piece[2 * LARGE];
    payload_fill(piece, rank, from, size);
    return sion_fwrite(piece, 1, size, sid) == size;
}

static void write_mixed_pieces(const struct task *task)
{
    static const int sizes[] = {1, 5000, LARGE, 63, 2 * LARGE, 40000, 40000, 7, LARGE + 1, 300};
    const struct checkpoint *checkpoint = task->argument;
    FILE *fp;
    struct opening opening = writing(task, CHECKPOINT, checkpoint->mode, checkpoint->nfiles);
    opening.chunksize = 3 * LARGE + task->rank;
    opening.fp = checkpoint->raw ? &fp : NULL;
    int sid = open_as(task, opening), length = 0;
    for (int i = 0; i < COUNT(sizes); i++) {
        int size = sizes[(i + task->rank) % COUNT(sizes)];
        CHECK(put_payload(sid, task->rank, length, size));
        length += size;
        if (checkpoint->raw && i % 3 == 0)
            CHECK(sion_ensure_free_space(sid, 1) &&
                  fputc(payload_byte(task->rank, length++), fp) != EOF);
    }
    CHECK_CLOSES(task, sid);
}

static uint64_t hash_after(const struct kind *kind, struct checkpoint checkpoint)
{
    enter_new_folder();
    run_team(kind, TASKS, write_mixed_pieces, &checkpoint);
    CHECK_EQ(count_files("*"), checkpoint.nfiles);
    return hash_of_files("*");
}

KIND_TEST(async_writes_the_same_files, ON_GENERIC | ON_MAPPED_GENERIC)
{
    static const char *const modes[] = {"bw,nochecksum,async", "bw,nochecksum,async=4K",
                                        "bw,nochecksum,async=300001"};
    for (int raw = 0; raw <= (kind->id == ON_GENERIC); raw++) {
        struct checkpoint checkpoint = {"bw,nochecksum", 2, FIRST, raw};
        uint64_t plain = hash_after(kind, checkpoint);
        for (int i = 0; i < COUNT(modes); i++) {
            at_case("%s, %s a FILE", modes[i], raw ? "with" : "without");
            checkpoint.mode = modes[i];
            CHECK(hash_after(kind, checkpoint) == plain);
        }
    }
}

/* The data starts at PAGE, and stays in one chunk. */
static int open_one_chunk(const struct task *task, const char *name, const char *mode, FILE **fp)
{
    struct opening opening = writing(task, name, mode, 1);
    opening.chunksize = 16 * LIMIT;
    opening.fsblksize = PAGE;
    opening.fp = fp;
    is_program = true;
    return open_as(task, opening);
}

/* By a call that the fault injector does not count. */
static bool has_reached_the_file(int fd, long index)
{
    unsigned char byte = 0;
    return preadv(fd, &(struct iovec){&byte, 1}, 1, PAGE + index) == 1 &&
           byte == payload_byte(0, index);
}

static void hold_back(const char *call, int synced)
{
    (void)call;
    (void)synced;
    if (is_program)
        return;
    AWAIT(released);
    nap();
}

static void fail_once_released(const char *call, int synced)
{
    if (is_program)
        return;
    hold_back(call, synced);
    fault_observe(NULL);
    fault_arm(1, ENOSPC);
}

static int write_a_byte(int sid)
{
    return put_payload(sid, 0, 0, 1);
}

static int write_a_lot(int sid)
{
    return put_payload(sid, 0, 0, LARGE);
}

static int ask_for_room(int sid)
{
    return sion_ensure_free_space(sid, 1);
}

static void check_the_failure_at(const struct task *task, int (*call)(int sid), FILE **fp)
{
    int sid = open_one_chunk(task, "failing", "bw,async", fp);
    int witness = open_one_chunk(task, "witness", "bw,async", NULL);
    int fd = open("witness", O_RDONLY);
    released = false;
    fault_observe(fail_once_released);
    CHECK(write_a_lot(sid));
    /* Small writes now have their fastest path. With a FILE they would wait for the thread. */
    CHECK(fp || (write_a_byte(sid) && write_a_byte(sid)));
    CHECK(write_a_lot(witness));
    released = true;
    /* The thread works in order, so once the witness has data, the failure has happened. */
    AWAIT(has_reached_the_file(fd, 0));
    CHECK(fault_disarm());
    CHECK_REFUSED_WITH(call(sid), 0, "failing", strerror(ENOSPC));
    CHECK_EQ(task->kind->close(sid), 0);
    CHECK_CLOSES(task, witness);
    CHECK_EQ(close(fd), 0);
}

TEAM_TEST(a_background_error_shows_at_the_very_next_call, ON_GENERIC, 1)
{
    int (*const calls[])(int) = {write_a_byte, write_a_lot, ask_for_room, sion_flush};
    for (int i = 0; i < 2 * COUNT(calls); i++) {
        FILE *fp;
        at_case("call %d, %s a FILE", i / 2, i % 2 ? "with" : "without");
        check_the_failure_at(task, calls[i / 2], i % 2 ? &fp : NULL);
    }
}

TEAM_TEST(async_buffers_no_more_than_its_size, ON_GENERIC, 1)
{
    int sid = open_one_chunk(task, CHECKPOINT, path_of("bw,async=%d", LIMIT).text, NULL);
    int fd = open(CHECKPOINT, O_RDONLY);
    released = false;
    fault_observe(hold_back);
    for (int written = LARGE; written <= 8 * LIMIT; written += LARGE) {
        CHECK(put_payload(sid, 0, written - LARGE, LARGE));
        if (written == LIMIT / 2) {
            CHECK(!has_reached_the_file(fd, 0));
            released = true;
        }
        CHECK(written <= LIMIT || has_reached_the_file(fd, written - LIMIT - 1));
    }
    CHECK_CLOSES(task, sid);
    fault_observe(NULL);
    CHECK_EQ(close(fd), 0);
    check_payload(task, CHECKPOINT, 8 * LIMIT);
}

static int count_threads(void)
{
    return count_files("/proc/self/task/*");
}

/* The system lists a thread for a moment after it was joined, hence the waiting. */
TEAM_TEST(the_last_close_ends_the_thread, ON_GENERIC, 1)
{
    enum { MAIN_AND_TASK = 2 };
    AWAIT(count_threads() == MAIN_AND_TASK);
    int first = open_one_chunk(task, "first", "bw,async", NULL);
    int second = open_one_chunk(task, "second", "bw,async", NULL);
    CHECK(write_a_lot(first));
    CHECK_CLOSES(task, first);
    CHECK_EQ(count_threads(), MAIN_AND_TASK + 1);
    CHECK(write_a_lot(second));
    CHECK_CLOSES(task, second);
    AWAIT(count_threads() == MAIN_AND_TASK);
}
