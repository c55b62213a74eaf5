/* What the MPI interface may spend: collective calls, and memory on a collector. */
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "frame/ranks.h"

/* To write a container and read it back. doc/architecture.md must give the same figures. */
enum { CALLS_FOR_ONE_FILE = 15, CALLS_FOR_SEVERAL = 16 };

static int calls_to_write(const struct task *task, int nfiles, int blocks)
{
    char steps[32];
    snprintf(steps, sizeof steps, "w256*%d", blocks);
    int before = collective_calls();
    int sid = open_as(task, (struct opening){"counted", "bw", nfiles, BLOCK, .fsblksize = BLOCK});
    CHECK(run_steps(steps, task->rank, sid, NULL, NULL));
    CHECK_CLOSES(task, sid);
    return collective_calls() - before;
}

static int calls_to_read(const struct task *task, int blocks)
{
    int before = collective_calls();
    check_payload(task, "counted", (sion_int64)BLOCK * blocks);
    return collective_calls() - before;
}

static void count_calls(const struct task *task)
{
    for (int nfiles = 1; nfiles <= task->size; nfiles++)
        for (int blocks = 1; blocks <= 1000; blocks *= 1000) {
            at_case("%d ranks, %d files, %d blocks", task->size, nfiles, blocks);
            int calls = calls_to_write(task, nfiles, blocks);
            calls += calls_to_read(task, blocks);
            CHECK_EQ(calls, nfiles == 1 ? CALLS_FOR_ONE_FILE : CALLS_FOR_SEVERAL);
        }
}

KIND_TEST(a_checkpoint_takes_the_promised_collective_calls_at_any_size, ON_MPI)
{
    run_team(kind, 2, count_calls, NULL);
    run_team(kind, 6, count_calls, NULL);
}

TEAM_TEST(the_calls_of_a_mapped_read_depend_on_neither_files_nor_blocks, ON_MAPPED_MPI, 6)
{
    calls_to_write(task, 1, 1);
    int calls = calls_to_read(task, 1);
    CHECK(calls > 0);
    for (int nfiles = 1; nfiles <= 6; nfiles++) {
        calls_to_write(task, nfiles, 200 * nfiles);
        CHECK_EQ(calls_to_read(task, 200 * nfiles), calls);
    }
}

enum { MIB = 1 << 20, MARK = 4096, STRIDE = 64 * MIB };

#define LARGE ((size_t)2048 * MIB + MARK)

static long peak_mebibytes(void)
{
    struct rusage usage;
    CHECK_EQ(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss / 1024;
}

/* The sender's piece is untouched memory with a mark now and then, so it costs little. */
TEAM_TEST(a_collector_relays_more_than_2_gib_in_bounded_memory, ON_MPI, 2)
{
    size_t size = task->rank == 1 ? LARGE : MARK;
    char *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        abort();
    (void)madvise(data, size, MADV_HUGEPAGE); /* only for speed */
    for (size_t at = 0; at < size; at += STRIDE)
        payload_fill(data + at, task->rank, (sion_int64)at, MARK);

    long before = peak_mebibytes();
    const char *mode = "bw,collective,cmerge,collsize=2";
    int sid = open_as(task, (struct opening){"large", mode, 1, (sion_int64)size, .fsblksize = MIB});
    CHECK_EQ(sion_coll_fwrite_mpi(data, 1, size, sid), size);
    CHECK_CLOSES(task, sid);
    CHECK(task->rank != 0 || peak_mebibytes() - before < 64);
    CHECK_EQ(munmap(data, size), 0);

    sid = open_as(task, reading("large"));
    for (sion_int64 at = 0; at < (sion_int64)LARGE; at += STRIDE)
        CHECK(task->rank != 0 || (sion_seek(sid, SION_CURRENT_RANK, SION_ABSOLUTE_POS, MARK + at) &&
                                  reads_payload(sid, 1, at, MARK)));
    CHECK(is_at_end(sid));
    CHECK_CLOSES(task, sid);
    CHECK(task->rank != 0 || unlink("large") == 0);
}
