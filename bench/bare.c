/* Usage: bare own|shared plain|summed RECORD BYTES
 *
 * What the machine allows, without libsion: each rank writes BYTES in records, to a file of its own
 * or to its part of a shared one, and reads them back. Each record is one system call, and if
 * `summed` one checksum. Prints the seconds of both. */
#include <fcntl.h>
#include <isa-l/crc.h>
#include <unistd.h>

#include "must.h"

enum { SLICE = 512 * 1024 }; /* a longer record would leave the cache before it is summed */

struct loop {
    char name[32];
    bool summed;
    unsigned char *data;
    off_t record, bytes, start;
};

static double seconds_of(const struct loop *it, bool writes)
{
    double start = time_together();
    int fd = open(it->name, O_RDWR | O_CREAT, 0666);
    MUST(fd >= 0);
    for (off_t done = 0, step; done < it->bytes; done += step) {
        unsigned char *data = it->data + done % it->record;
        step = it->summed && it->record > SLICE ? SLICE : it->record;
        if (writes && done % it->record == 0)
            (void)fallocate(fd, FALLOC_FL_KEEP_SIZE, it->start + done, it->record); /* a hint */
        MUST((writes ? pwrite(fd, data, step, it->start + done)
                     : pread(fd, data, step, it->start + done)) == step);
        if (it->summed)
            crc32_iscsi(data, (int)step, 0);
    }
    MUST(!close(fd));
    return time_together() - start;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MUST(argc == 5);
    bool shared = !strcmp(argv[1], "shared");
    struct loop it = {.summed = !strcmp(argv[2], "summed"),
                      .record = strtoll(argv[3], NULL, 10),
                      .bytes = strtoll(argv[4], NULL, 10)};
    it.start = shared ? rank * it.bytes : 0;
    MUST(snprintf(it.name, sizeof it.name, "bare.%d", shared ? 0 : rank) > 0);
    MUST(it.record > 0 && (it.record <= SLICE || it.record % SLICE == 0) &&
         (it.data = aligned_alloc(4096, it.record)));
    memset(it.data, 1, it.record);

    /* The first pass touches fresh memory, so the second counts. */
    for (int pass = 0; pass < 2; pass++) {
        double write = seconds_of(&it, true), read = seconds_of(&it, false);
        MUST((shared && rank != 0) || !unlink(it.name));
        MUST(rank != 0 || pass == 0 || printf("%.9f %.9f\n", write, read) > 0);
    }
    free(it.data);
    return MPI_Finalize() != MPI_SUCCESS;
}
