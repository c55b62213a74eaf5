/* What the MPI interface may spend: collective calls, and memory on a collector. */
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "frame/ranks.h"

static int calls_to_write(const struct task *task, int nfiles, int blocks)
{
    char steps[16];
    snprintf(steps, sizeof steps, "w256*%d", blocks);
    int before = collective_calls();
    int sid = open_as(task, (struct opening){"counted", "bw", nfiles, BLOCK, .fsblksize = BLOCK});
    EXPECT(run_steps(steps, task->rank, sid, NULL, NULL));
    EXPECT_CLOSES(task, sid);
    return collective_calls() - before;
}

static int calls_to_read(const struct task *task, int blocks)
{
    int before = collective_calls();
    expect_payload(task, "counted", (sion_int64)BLOCK * blocks);
    return collective_calls() - before;
}

CREW_TEST(a_checkpoint_takes_few_collective_calls_however_long_it_is, ON_MPI, 6)
{
    for (int nfiles = 1; nfiles <= 6; nfiles++) {
        int calls = calls_to_write(task, nfiles, 1);
        calls += calls_to_read(task, 1);
        at_case("%d files, %d calls", nfiles, calls);
        EXPECT(calls > 0 && calls <= (nfiles == 1 ? 16 : 24));
        int writing_more = calls_to_write(task, nfiles, 1000);
        EXPECT_EQ(writing_more + calls_to_read(task, 1000), calls);
    }
}

CREW_TEST(the_calls_of_a_mapped_read_depend_on_neither_files_nor_blocks, ON_MAPPED_MPI, 6)
{
    calls_to_write(task, 1, 1);
    int calls = calls_to_read(task, 1);
    EXPECT(calls > 0);
    for (int nfiles = 1; nfiles <= 6; nfiles++) {
        calls_to_write(task, nfiles, 200 * nfiles);
        EXPECT_EQ(calls_to_read(task, 200 * nfiles), calls);
    }
}

enum { MIB = 1 << 20, MARK = 4096, STRIDE = 64 * MIB };

#define LARGE ((size_t)2048 * MIB + MARK)

static long peak_mebibytes(void)
{
    struct rusage usage;
    EXPECT_EQ(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss / 1024;
}

/* The sender's piece is untouched memory with a mark now and then, so it costs little. */
CREW_TEST(a_collector_relays_more_than_2_gib_in_bounded_memory, ON_MPI, 2)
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
    EXPECT_EQ(sion_coll_fwrite_mpi(data, 1, size, sid), size);
    EXPECT_CLOSES(task, sid);
    EXPECT(task->rank != 0 || peak_mebibytes() - before < 64);
    EXPECT_EQ(munmap(data, size), 0);

    sid = open_as(task, reading("large"));
    for (sion_int64 at = 0; at < (sion_int64)LARGE; at += STRIDE)
        EXPECT(task->rank != 0 ||
               (sion_seek(sid, SION_CURRENT_RANK, SION_ABSOLUTE_POS, MARK + at) &&
                reads_payload(sid, 1, at, MARK)));
    EXPECT(is_at_end(sid));
    EXPECT_CLOSES(task, sid);
    EXPECT(task->rank != 0 || unlink("large") == 0);
}
