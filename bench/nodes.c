/* Usage: nodes BYTES WORDS [whole|lost]
 *
 * Each rank is a node whose disk is its working folder. It writes BYTES with WORDS in the mode, and
 * reads them back. If there are words, rank 1 loses its files in between. Prints the seconds of
 * both, from open to close.
 *
 * With `whole` or `lost`, the bytes are a box in a series, and only `lost` takes rank 1's folder
 * away. The seconds are from the begin, or the restart, to the end. */
#include <ftw.h>
#include <glob.h>

#include "must.h"
#include "sion.h"
#include "sion_series.h"

static int rank, ranks;

static double time_container(const char *direction, const char *words, char *data, sion_int64 size)
{
    char mode[200];
    int files = 0, number = rank;
    sion_int32 block = -1;
    sion_int64 chunk = size;
    MPI_Comm own = MPI_COMM_SELF;
    (void)snprintf(mode, sizeof mode, "%s,%s", direction, words);
    double start = time_together();
    int sid = sion_paropen_mpi("state", mode, &files, MPI_COMM_WORLD, &own, &chunk, &block, &number,
                               NULL, NULL);
    MUST(*direction == 'w' ? sion_fwrite(data, size, 1, sid) : sion_fread(data, size, 1, sid));
    MUST(sion_parclose_mpi(sid));
    return time_together() - start;
}

static double time_series(const char *direction, const char *words, char *data, sion_int64 size)
{
    sion_box box = {1, .shape = {size * ranks}, .start = {size * rank}, .count = {size}};
    int series = sion_series_open_mpi("state", words, MPI_COMM_WORLD), sid;
    double start = time_together();
    if (*direction == 'w') {
        sid = sion_series_begin(series, 0);
        sion_box_write(sid, "bytes", SION_TYPE_UINT8, &box, data);
        MUST(sion_series_end(series, sid));
    } else {
        /* After a failure the series may offer the step again, rebuilt. */
        do {
            MUST((sid = sion_series_restart(series, NULL)) >= 0);
            sion_coll_box_read(sid, "bytes", SION_TYPE_UINT8, &box, data);
        } while (!sion_series_end(series, sid));
    }
    double seconds = time_together() - start;
    MUST(sion_series_close(series));
    return seconds;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void lose_files(void)
{
    glob_t found;
    MUST(!glob("state*", 0, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc; i++)
        MUST(!nftw(found.gl_pathv[i], remove_entry, 4, FTW_DEPTH | FTW_PHYS));
    globfree(&found);
}

int main(int argc, char **argv)
{
    char node[16];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MUST(argc == 3 || argc == 4);
    MUST(snprintf(node, sizeof node, "%d", rank) > 0 && !setenv("SION_NODE", node, 1));
    bool in_series = argc == 4, loses = in_series ? !strcmp(argv[3], "lost") : *argv[2];
    MUST(!in_series || loses || !strcmp(argv[3], "whole"));
    double (*seconds_of)(const char *, const char *, char *, sion_int64) =
        in_series ? time_series : time_container;
    sion_int64 size = strtoll(argv[1], NULL, 10);
    char *data = size > 0 ? aligned_alloc(4096, (size + 4095) / 4096 * 4096) : NULL;
    MUST(data);

    /* The first pass loads libraries and touches fresh memory, so the second counts. */
    for (int pass = 0; pass < 2; pass++) {
        for (sion_int64 i = 0; i < size; i++)
            data[i] = (char)(i % 251 + rank);
        double write = seconds_of("w", argv[2], data, size);
        memset(data, 0, size);
        if (rank == 1 && loses)
            lose_files();
        double read = seconds_of("r", argv[2], data, size);
        for (sion_int64 i = 0; i < size; i++)
            MUST(data[i] == (char)(i % 251 + rank));
        lose_files();
        MUST(rank != 0 || pass == 0 || printf("%.9f %.9f\n", write, read) > 0);
    }
    free(data);
    return MPI_Finalize() != MPI_SUCCESS;
}
