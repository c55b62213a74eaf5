/* An MPI job that follows the steps on its command line. In a mode, % stands for the rank.
 *   write MODE FILES VERSION, read MODE VERSION   the container "c"
 *   wait                                          sion_wait_staged_mpi
 *   limit BYTES                                   rank 1 can no longer write past BYTES
 *   obstruct NAME                                 the next write makes this folder before its close
 *   hide NAME                                     or it renames this file to "hidden"
 * Each rank prints which step has failed, if any, and stops there. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "../support/payload.h"
#include "sion_mpi.h"

enum { PIECE = 3001, PIECES = 100 };

static int rank;
static const char *obstacle, *to_hide;

static int open_container(char *mode, int files)
{
    char *mark = strchr(mode, '%');
    if (mark)
        *mark = (char)('0' + rank);
    MPI_Comm local = MPI_COMM_WORLD;
    sion_int64 chunk = 65536;
    sion_int32 block = 4096;
    int label = rank;
    return sion_paropen_mpi("c", mode, &files, MPI_COMM_WORLD, &local, &chunk, &block, &label, NULL,
                            NULL);
}

/* Only close is asked: it must tell every rank of any failed write. */
static bool write_version(char *mode, int files, int version)
{
    int sid = open_container(mode, files);
    char piece[PIECE];
    for (int64_t i = 0; sid >= 0 && i < PIECES; i++) {
        payload_fill(piece, rank + 10 * version, i * PIECE, PIECE);
        if (sion_fwrite(piece, 1, PIECE, sid) != PIECE)
            break;
    }
    if (!rank && ((obstacle && mkdir(obstacle, 0777)) || (to_hide && rename(to_hide, "hidden"))))
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    obstacle = to_hide = NULL;
    return sid >= 0 && sion_parclose_mpi(sid) == SION_SUCCESS;
}

static bool read_version(char *mode, int version)
{
    int sid = open_container(mode, 1);
    char piece[PIECE];
    bool same = sid >= 0;
    for (int64_t i = 0; same && i < PIECES; i++)
        same = sion_fread(piece, 1, PIECE, sid) == PIECE &&
               payload_matches(piece, rank + 10 * version, i * PIECE, PIECE);
    return sid >= 0 && sion_parclose_mpi(sid) == SION_SUCCESS && same;
}

static bool limit_files(rlim_t bytes)
{
    return rank != 1 || (signal(SIGXFSZ, SIG_IGN) != SIG_ERR &&
                         !setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}));
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bool ok = true;
    for (char **word = argv + 1; ok && *word;) {
        const char *step = *word++;
        if (!strcmp(step, "write")) {
            ok = write_version(word[0], number(word[1]), number(word[2]));
            word += 3;
        } else if (!strcmp(step, "read")) {
            ok = read_version(word[0], number(word[1]));
            word += 2;
        } else if (!strcmp(step, "wait")) {
            ok = sion_wait_staged_mpi(MPI_COMM_WORLD) == SION_SUCCESS;
        } else if (!strcmp(step, "obstruct")) {
            obstacle = *word++;
        } else if (!strcmp(step, "hide")) {
            to_hide = *word++;
        } else {
            ok = !strcmp(step, "limit") && limit_files(number(*word++));
        }
        if (!ok)
            printf("failed: %s: %s\n", step, sion_last_error());
    }
    return MPI_Finalize();
}
