/* The C side of arrays.f90: writes the array that it reads, or reads the one that it wrote. */
#include <sion.h>
#include <sion_array.h>
#include <string.h>

enum { NX = 4, NY = 7 };

int main(int argc, char **argv)
{
    sion_int64 shape[] = {NY, NX}, origin[] = {0, 0}, found[SION_MAX_DIMS], size = 4096;
    sion_int64 *sizes = &size;
    int ntasks = 1, nfiles = 1, block = -1, rank = 0, *ranks = &rank, type, ndims;
    int field[NY][NX], got[NY][NX];
    for (int j = 0; j < NY; j++)
        for (int i = 0; i < NX; i++)
            field[j][i] = 10 * (i + 1) + j + 1;

    if (argc > 1 && strcmp(argv[1], "write") == 0) {
        int sid =
            sion_open("from-c", "bw,keyval=inline", &ntasks, &nfiles, &sizes, &block, &ranks, NULL);
        return !(sion_array_write(sid, "T", SION_TYPE_INT32, 2, shape, origin, shape, field) &&
                 sion_close(sid));
    }
    int sid = sion_open("from-fortran", "br", &ntasks, &nfiles, NULL, &block, NULL, NULL);
    return !(sion_array_inquire(sid, "T", &type, &ndims, found) && type == SION_TYPE_INT32 &&
             ndims == 2 && !memcmp(found, shape, sizeof shape) &&
             sion_array_read(sid, "T", origin, NULL, shape, NULL, got) &&
             !memcmp(got, field, sizeof got) && sion_close(sid));
}
