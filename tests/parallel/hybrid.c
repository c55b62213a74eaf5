/* Programs that start their own parallel regions on each MPI rank, NEST above all. */
#include <omp.h>

#include "frame/ranks.h"

enum { THREADS = 2, EVENTS = 2000, ROUNDS = 200, CHUNK = 256 << 10 };

static int open_threads(const struct task *task, struct opening *o, const MPI_Comm *local)
{
    return sion_paropen_ompi(o->name, o->mode, &o->nfiles, comm_of(task), local, &o->chunksize,
                             &o->fsblksize, &o->number, NULL, NULL);
}

/* Where task 0's closing description starts; NEST stores this as the last 16 bytes. */
struct tail {
    sion_int64 chunk, position;
};

static void nest_describes(int sid)
{
    int chunk, nchunks;
    sion_int64 position, *fills;
    CHECK(sion_get_current_location(sid, &chunk, &position, &nchunks, &fills));
    CHECK(run_steps("w100", 99, sid, NULL, NULL));
    CHECK(sion_fwrite(&(struct tail){chunk, position}, sizeof(struct tail), 1, sid));
}

/* Thread 1 of each rank has no events, but takes part in each collective write. */
static void nest_records(const struct task *task, const char *mode, int nfiles)
{
    MPI_Comm null = MPI_COMM_NULL;
    int sids[THREADS];
#pragma omp parallel num_threads(THREADS)
    sids[omp_get_thread_num()] = open_threads(
        task, &(struct opening){"spikes", mode, nfiles, CHUNK, -1, .number = task->rank}, &null);

    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel num_threads(THREADS)
        {
            char data[EVENTS];
            size_t size = omp_get_thread_num() == 0 ? sizeof data : 0;
            payload_fill(data, 0, round, size);
            CHECK_EQ(sion_coll_fwrite(data, 1, size, sids[omp_get_thread_num()]), size);
        }
    }
#pragma omp parallel num_threads(THREADS)
    {
        if (task->rank == 0 && omp_get_thread_num() == 0)
            nest_describes(sids[0]);
        CHECK_EQ(sion_parclose_ompi(sids[omp_get_thread_num()]), 1);
    }
}

static void nest_reads(int processes)
{
    int sid = open_serially("spikes"), ntasks, blocks, chunk, nchunks;
    sion_int64 stride, table, *sizes, *labels, *counts, *fills, *own_fills, position, total = 0;
    if (!CHECK(sion_get_locations(sid, &ntasks, &blocks, &stride, &table, &sizes, &labels, &counts,
                                  &fills)))
        return;
    CHECK(ntasks == processes * THREADS && !sion_endianness_swap_needed(sid));

    struct tail tail = {0};
    CHECK(sion_seek(sid, 0, SION_END_POS, -16) && sion_fread(&tail, sizeof tail, 1, sid));
    CHECK(sion_seek(sid, 0, (int)tail.chunk, tail.position) && reads_payload(sid, 99, 0, 100));
    for (int rank = 0; rank < ntasks; rank++) {
        CHECK(sion_seek(sid, rank, SION_END_POS, 0) && sion_fread(&tail, 1, 0, sid) == 0);
        CHECK(sion_get_current_location(sid, &chunk, &position, &nchunks, &own_fills));
        CHECK(chunk == counts[rank] - 1 && position == fills[ntasks * chunk + rank]);
        sion_int64 length = 0;
        for (int block = 0; block < blocks; block++)
            length += fills[ntasks * block + rank];
        total += length;

        /* A merged stream has each round once for every process of its group. */
        sion_int64 copies = length / ((sion_int64)EVENTS * ROUNDS);
        CHECK(sion_seek(sid, rank, 0, 0));
        for (sion_int64 i = 0; i < copies * ROUNDS; i++)
            CHECK(reads_payload(sid, 0, i / copies, EVENTS));
    }
    CHECK_EQ(total, (sion_int64)EVENTS * ROUNDS * processes + 100 + sizeof tail);
    CHECK_EQ(sion_close(sid), 1);
}

TEAM_TEST(nest_records_over_many_regions_and_its_reader_finds_everything, ON_MPI, 3)
{
    const char *modes[] = {"bw", "bw,cmerge,collsize=-1", "bw,collective,cmerge,collsize=6"};
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i]);
        nest_records(task, modes[i], i == 1 ? 1 : 2);
        if (task->rank == 0)
            nest_reads(task->size);
        team_barrier(task);
    }
}

TEAM_TEST(a_local_communicator_divides_the_processes_among_files, ON_HYBRID, 6)
{
    struct opening o = writing(task, "nodes", "bw", 0);
    int sid = open_threads(task, &o, &(MPI_Comm){MPI_COMM_SELF});
    CHECK(o.nfiles == 3 && sion_get_filenumber(sid) == task->rank / THREADS);
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);
    check_sample(task, "nodes");

    MPI_Comm null = MPI_COMM_NULL;
    CHECK_REFUSED_WITH(open_threads(task, &o, task->rank == 3 ? NULL : &null), -1, "nodes", "NULL");
}

TEAM_TEST(processes_with_different_numbers_of_threads_are_refused, ON_MPI, 2)
{
#pragma omp parallel num_threads(1 + task->rank)
    {
        struct opening o = writing(task, "uneven", "bw", 1);
        CHECK_REFUSED_WITH(open_threads(task, &o, &(MPI_Comm){MPI_COMM_NULL}), -1, "uneven",
                           "thread");
    }
}
