/* Prints a container of integers as text, without MPI. */
#include <sion.h>
#include <stdbool.h>
#include <stdio.h>

static bool print_stream(int sid, int task)
{
    if (!sion_seek(sid, task, 0, 0))
        return false;
    while (!sion_feof(sid)) {
        int value;
        if (sion_fread(&value, sizeof value, 1, sid) != 1)
            return false;
        sion_swap(&value, &value, sizeof value, 1, sion_endianness_swap_needed(sid));
        printf("%d %d\n", task, value);
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fputs("usage: convert CONTAINER\n", stderr);
        return 1;
    }
    int ntasks;
    int nfiles;
    sion_int32 fsblksize;
    int sid = sion_open(argv[1], "br", &ntasks, &nfiles, NULL, &fsblksize, NULL, NULL);
    if (sid < 0)
        return 1;

    bool printed = true;
    for (int task = 0; printed && task < ntasks; task++)
        printed = print_stream(sid, task);
    if (sion_close(sid) && printed && fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    (void)fprintf(stderr, "cannot convert %s\n", argv[1]);
    return 1;
}
