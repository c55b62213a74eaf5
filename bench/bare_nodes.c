/* Usage: bare-nodes BYTES plain|protected
 *
 * What the machine allows for nodes.c, without libsion. Each rank writes BYTES with checksums to a
 * file in its working folder, and reads them back. Prints the seconds of both.
 *
 * With `protected`, the write also makes one parity file for each rank, from a copy in memory, as a
 * program may change its buffer before the close. Before the read, rank 1 gets two files from other
 * ranks, as a new node gets its own and the buddy copy that it keeps. */
#include <fcntl.h>
#include <isa-l/crc.h>
#include <isa-l/raid.h>
#include <sys/mman.h>
#include <unistd.h>

#include "must.h"

enum { RANKS = 4, PEERS = RANKS - 1, SLICE = 256 * 1024, HUGE_PAGE = 2 << 20 };

static int rank;
static off_t bytes;
static _Alignas(4096) unsigned char got[RANKS][SLICE];

static int open_file(const char *name)
{
    int fd = open(name, O_RDWR | O_CREAT, 0666);
    MUST(fd >= 0);
    return fd;
}

static void move_data(unsigned char *data, bool writes, unsigned char *copy)
{
    int fd = open_file("bare.data");
    for (off_t at = 0; at < bytes; at += SLICE) {
        MUST((writes ? pwrite(fd, data + at, SLICE, at) : pread(fd, data + at, SLICE, at)) ==
             SLICE);
        crc32_iscsi(data + at, SLICE, 0);
        if (copy)
            memcpy(copy + at, data + at, SLICE);
    }
    MUST(!close(fd));
}

/* Each peer gets every third slice. */
static void write_with_parity(unsigned char *data)
{
    size_t room = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    unsigned char *copy = aligned_alloc(HUGE_PAGE, room);
    MUST(copy && !madvise(copy, room, MADV_HUGEPAGE));
    move_data(data, true, copy);
    int to = open_file("bare.parity");
    for (off_t at = 0; at + (off_t)PEERS * SLICE <= bytes;) {
        MPI_Request requests[2 * PEERS];
        for (int i = 0; i < PEERS; i++, at += SLICE) {
            int peer = (rank + 1 + i) % RANKS;
            MPI_Irecv(got[i], SLICE, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[i]);
            MPI_Isend(copy + at, SLICE, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[PEERS + i]);
        }
        MPI_Waitall(2 * PEERS, requests, MPI_STATUSES_IGNORE);
        MUST(!xor_gen(RANKS, SLICE, (void *[]){got[0], got[1], got[2], got[PEERS]}));
        crc32_iscsi(got[PEERS], SLICE, 0);
        MUST(write(to, got[PEERS], SLICE) == SLICE);
    }
    MUST(!close(to));
    free(copy);
}

static void copy_to_rank_1(int source, const char *name)
{
    if (rank != source && rank != 1)
        return;
    int fd = open_file(rank == 1 ? name : "bare.data");
    for (off_t at = 0, size; at < bytes; at += size) {
        size = bytes - at < (off_t)sizeof got ? bytes - at : (off_t)sizeof got;
        if (rank == 1)
            MPI_Recv(got, (int)size, MPI_BYTE, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MUST((rank == 1 ? write(fd, got, size) : read(fd, got, size)) == size);
        if (rank != 1)
            MPI_Send(got, (int)size, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    }
    MUST(!close(fd));
}

int main(int argc, char **argv)
{
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MUST(argc == 3 && ranks == RANKS && (bytes = strtoll(argv[1], NULL, 10)) > 0);
    bytes = (bytes + SLICE - 1) / SLICE * SLICE;
    bool is_protected = !strcmp(argv[2], "protected");
    unsigned char *data = aligned_alloc(4096, bytes);
    MUST(data);
    memset(data, rank + 1, bytes);

    /* The first pass touches fresh memory, so the second counts. */
    for (int pass = 0; pass < 2; pass++) {
        double start = time_together();
        if (is_protected)
            write_with_parity(data);
        else
            move_data(data, true, NULL);
        double write = time_together() - start;
        MUST(!is_protected || (!unlink("bare.parity") && (rank != 1 || !unlink("bare.data"))));

        start = time_together();
        if (is_protected) {
            copy_to_rank_1(0, "bare.data");
            copy_to_rank_1(2, "bare.copy");
            MPI_Barrier(MPI_COMM_WORLD);
        }
        move_data(data, false, NULL);
        double read = time_together() - start;
        MUST(!unlink("bare.data") && (!is_protected || rank != 1 || !unlink("bare.copy")));
        MUST(rank != 0 || pass == 0 || printf("%.9f %.9f\n", write, read) > 0);
    }
    free(data);
    return MPI_Finalize() != MPI_SUCCESS;
}
