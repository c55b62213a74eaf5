/* An MPI job that saves what it reads of "state.sion", for a script to compare:
 *
 *     reader streams MODE    each rank its stream, or the data of key 7 in it, as "read.RANK"
 *     reader arrays MODE     each rank the two arrays, as "field.RANK" and "items.RANK"
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "sion.h"

#define NAME "state.sion"

enum { KEY = 7, MAX_BYTES = 4096 };

static int rank;
static char data[MAX_BYTES];

static bool save(const char *name, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "%s.%d", name, rank);
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    bool written = fwrite(data, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

static bool read_stream(const char *mode)
{
    MPI_Comm local = MPI_COMM_NULL;
    sion_int64 chunksize = 0;
    sion_int32 fsblksize = -1;
    int nfiles = 1, label = rank;
    int sid = sion_paropen_mpi(NAME, mode, &nfiles, MPI_COMM_WORLD, &local, &chunksize, &fsblksize,
                               &label, NULL, NULL);
    if (sid < 0)
        return false;
    size_t size = sion_get_keyval_mode(sid) == SION_KEYVAL_INLINE
                      ? sion_fread_key(data, KEY, 1, sizeof data, sid)
                      : sion_fread(data, 1, sizeof data, sid);
    return sion_parclose_mpi(sid) == 1 && save("read", size);
}

static bool read_array(int sid, const char *name)
{
    sion_int64 shape[SION_MAX_DIMS], start[SION_MAX_DIMS] = {0}, size = 1;
    int type, ndims;
    if (!sion_array_inquire(sid, name, &type, &ndims, shape) || type != SION_TYPE_UINT8)
        return false;
    for (int i = 0; i < ndims; i++)
        size *= shape[i];
    return size <= MAX_BYTES && sion_array_read(sid, name, start, NULL, shape, NULL, data) &&
           save(name, (size_t)size);
}

static bool read_arrays(const char *mode)
{
    int sid = sion_paropen_any_mpi(NAME, mode, MPI_COMM_WORLD);
    if (sid < 0)
        return false;
    bool saved = read_array(sid, "field") && read_array(sid, "items");
    return sion_parclose(sid) && saved;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    bool done = argc == 3 && (strcmp(argv[1], "arrays") == 0 ? read_arrays : read_stream)(argv[2]);
    MPI_Finalize();
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
