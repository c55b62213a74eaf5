/* What the small clients in this folder share. They are valid C99 and C++. */
#ifndef CLIENT_H
#define CLIENT_H

#include <sion.h>

#define CONTAINER "client.sion"

static inline int write_number(int sid, int number)
{
    return sion_fwrite(&number, sizeof number, 1, sid) == 1;
}

/* Prints the number in each stream, on one line. Returns an exit status. */
static inline int print_numbers(void)
{
    char name[] = CONTAINER;
    int ntasks = 0;
    int nfiles = 0;
    sion_int32 block_size = 0;
    int sid = sion_open(name, "br", &ntasks, &nfiles, NULL, &block_size, NULL, NULL);
    if (sid < 0)
        return 1;
    for (int task = 0; task < ntasks; task++) {
        int number = 0;
        if (!sion_seek(sid, task, 0, 0) || sion_fread(&number, sizeof number, 1, sid) != 1)
            return 1;
        printf("%d%c", number, task + 1 < ntasks ? ' ' : '\n');
    }
    return !sion_close(sid);
}

#endif
