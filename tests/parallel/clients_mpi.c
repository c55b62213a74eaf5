/* The calls of real MPI programs, each with its oddities. */
#include <sys/stat.h>
#include <unistd.h>

#include "frame/ranks.h"

/* As most of them open: the communicator doubles as the local one, and a stream is asked for. */
static int open_aliased(const struct task *task, const char *name, const char *mode,
                        sion_int64 *chunksize, FILE **fp)
{
    MPI_Comm comm = comm_of(task);
    int nfiles = 1, globalrank = world.rank;
    sion_int32 fsblksize = -1;
    int sid = sion_paropen_mpi(name, mode, &nfiles, comm, &comm, chunksize, &fsblksize, &globalrank,
                               fp, NULL);
    CHECK(sid >= 0 && comm == comm_of(task) && globalrank == task->rank);
    return sid;
}

enum { VALUES = 1000, ARRAYS = 8 };

static void seissol_transfers(const struct task *task, const char *direction, const char *options,
                              int arrays)
{
    char mode[64];
    double values[VALUES];
    sion_int64 chunksize = sizeof values; /* one of the arrays, and not the header */
    FILE *fp;
    bool writes = *direction == 'w';
    snprintf(mode, sizeof mode, "%s,%s", direction, options);
    at_case("%s", mode);
    int sid = open_aliased(task, "link/checkpoint", mode, &chunksize, &fp);
    for (size_t i = 0, at = 0; i <= (size_t)arrays; i++) {
        size_t count = i == 0 ? 1 : VALUES;
        if (writes) {
            payload_fill(values, task->rank, (sion_int64)at, 8 * count);
            CHECK_EQ(sion_coll_fwrite_mpi(values, 8, count, sid), count);
        } else {
            CHECK_EQ(sion_coll_fread_mpi(values, 8, count, sid), count);
            CHECK(payload_matches(values, task->rank, (sion_int64)at, 8 * count));
        }
        at += 8 * count;
    }
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(seissol_overwrites_checkpoints_through_a_link, ON_MPI, 4)
{
    const char *options[] = {"ansi", "posix", "ansi,collective,collsize=2",
                             "posix,collective,collsize=4"};
    CHECK(task->rank != 0 || (mkdir("real", 0755) == 0 && symlink("real", "link") == 0));
    team_barrier(task);
    seissol_transfers(task, "wb", "ansi,collective,collsize=2,collectivemerge", ARRAYS);
    for (int i = 0; i < COUNT(options); i++) {
        seissol_transfers(task, "wb", options[i], ARRAYS);
        seissol_transfers(task, "rb", options[i], 0);
        seissol_transfers(task, "rb", options[i], ARRAYS);
    }
}

TEAM_TEST(fti_restarts_with_every_rank_asking_for_every_stream, ON_MAPPED_MPI, 4)
{
    enum { N = 4 };
    write_sample(task, "fti", "wb,posix", 1);
    int probe = open_serially("fti");
    CHECK(probe >= 0);

    int ranks[N] = {0, 1, 2, 3}, files[N] = {-1}, slots[N] = {-1};
    sion_int64 sizes[N] = {0};
    struct claims own = {N, ranks, sizes, files, slots};
    struct opening o = {"fti", "rb,posix", 1, .fsblksize = -1};
    int sid = task->kind->open_mapped(task, &o, &own);
    CHECK(own.ranks == ranks && own.sizes == sizes && own.files == files && own.slots == slots);
    for (int rank = 0; rank < N; rank++)
        CHECK(files[rank] == 0 && slots[rank] == rank && sizes[rank] >= sample_request(rank));
    CHECK(select_stream(sid, task->rank));
    int done = 0;
    for (; sion_feof(sid) == 0 && CHECK(reads_payload(sid, task->rank, done, 10)); done += 10)
        continue;
    CHECK_EQ(done, sample_length(task->rank));
    CHECK_CLOSES(task, sid);
    CHECK_EQ(sion_close(probe), 1); /* FTI never does; the probe has been open throughout */
}

TEAM_TEST(dune_takes_the_chunk_size_for_the_length_of_its_data, ON_MPI, 3)
{
    char data[5000];
    FILE *fp = NULL;
    sion_int64 length = 4090 + 3 * task->rank, chunksize = length;
    payload_fill(data, task->rank, 0, sizeof data);
    int sid = open_aliased(task, "dune", "wb", &chunksize, &fp);
    CHECK(fp && CHECK_EQ(chunksize, length) && sion_fwrite(data, 1, (size_t)length, sid));
    CHECK_CLOSES(task, sid);

    chunksize = 0;
    int sids[] = {open_aliased(task, "dune", "rb", &chunksize, &fp),
                  open_one_rank("dune", task->rank)};
    for (int i = 0; i < COUNT(sids); i++) {
        CHECK_EQ(sion_bytes_avail_in_block(sids[i]), length);
        CHECK(holds_payload(sids[i], task->rank, length));
    }
    CHECK_CLOSES(task, sids[0]);
    CHECK_EQ(sion_close(sids[1]), 1);
}

TEAM_TEST(pdi_seeks_hashed_keys_by_entry_without_a_scan, ON_MPI, 3)
{
    const uint64_t keys[] = {0xcbf29ce484222325, 0x8422232500000001};
    char data[3000];
    sion_int64 chunksize = sizeof data; /* without the records' heads */
    int sid = open_aliased(task, "pdi", "w,keyval=inline", &chunksize, NULL);
    for (int i = 0; i < 6; i++) {
        payload_fill(data, task->rank, i, sizeof data);
        CHECK_EQ(sion_fwrite_key(data, keys[i % 2], sizeof data, 1, sid), SION_SUCCESS);
    }
    CHECK_CLOSES(task, sid);

    sid = open_aliased(task, "pdi", "r,keyval=unknown", &chunksize, NULL);
    for (int i = 5; i >= 0; i--) {
        CHECK_EQ(sion_seek_key(sid, keys[i % 2], i / 2, 0), SION_SUCCESS);
        CHECK_EQ(sion_fread_key(data, keys[i % 2], sizeof data, 1, sid), SION_SUCCESS);
        CHECK(payload_matches(data, task->rank, i, sizeof data));
    }
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(extrae_makes_no_call_between_open_and_close, ON_MPI, 3)
{
    char data[1000], in_use[] = "trace", *file = in_use;
    FILE *fp = NULL;
    int sid = open_as(
        task, (struct opening){in_use, "bw", 1, 10 << 20, 1 << 20, .fp = &fp, .file = &file});
    if (!CHECK(sid >= 0 && file != in_use && strcmp(in_use, "trace") == 0))
        return;
    free(file);
    for (int i = 0; i < 300 * task->rank; i++) {
        payload_fill(data, task->rank, 1000LL * i, sizeof data);
        CHECK_EQ(fwrite(data, sizeof data, 1, fp), 1);
    }
    CHECK_CLOSES(task, sid);

    int ntasks, nfiles, blocks, *labels = NULL;
    sion_int64 *sizes = NULL, stride, table, *capacities, *ranks, *counts, *fills;
    sion_int32 fsblksize;
    sid = sion_open("trace", "rb", &ntasks, &nfiles, &sizes, &fsblksize, &labels, &fp);
    if (CHECK(sion_get_locations(sid, &ntasks, &blocks, &stride, &table, &capacities, &ranks,
                                 &counts, &fills)))
        CHECK(blocks == 1 && fills[task->rank] == 300000LL * task->rank && sizes[2] == 10 << 20);
    CHECK(select_stream(sid, task->rank) && holds_payload(sid, task->rank, 300000LL * task->rank));
    CHECK_EQ(sion_close(sid), 1);
    free(sizes);
    free(labels);
}
