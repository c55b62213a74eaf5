/* The space and the memory that parity takes. */
#include <malloc.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "../support/fault.h"
#include "cluster.h"

enum { MEBIBYTE = 1 << 20 };

static int64_t size_of(const char *name, int file)
{
    struct stat status = {0};
    CHECK_EQ(stat(physical_file(name, file).text, &status), 0);
    return status.st_size;
}

KIND_TEST(m_layers_over_k_files_take_k_over_k_minus_m_times_the_space, ON_PACKING_GENERIC)
{
    static const int lengths[] = {MEBIBYTE, MEBIBYTE, MEBIBYTE, MEBIBYTE, MEBIBYTE};
    for (int layers = 1; layers <= 2; layers++) {
        int files = 3 + layers;
        struct path words = path_of("parity=%d", layers);
        struct cluster cluster =
            new_cluster(kind, layers == 1 ? "0123" : "01234", words.text, SHARED_FOLDER);
        cluster.lengths = lengths;
        write_cluster(&cluster);
        int64_t data = 0, parity = 0;
        for (int file = 0; file < files; file++) {
            data += size_of("node0/" CHECKPOINT, file);
            for (int layer = 0; layer < layers; layer++)
                parity += size_of(path_of("node0/" CHECKPOINT "_PARITY_%02d", layer).text, file);
        }
        CHECK(100 * (data + parity) * (files - layers) < 103 * data * files);
    }
}

static atomic_size_t peak;

static void note_heap(const char *call, int synced)
{
    (void)call, (void)synced;
    struct mallinfo2 heap = mallinfo2();
    size_t used = heap.uordblks + heap.hblkhd;
    for (size_t seen = peak; used > seen && !atomic_compare_exchange_weak(&peak, &seen, used);)
        continue;
}

static size_t peak_for(const struct kind *kind, int length)
{
    struct cluster cluster = new_cluster(kind, "012", "parity", FOLDER_PER_NODE);
    cluster.lengths = (int[]){length, length, length};
    /* Under a sanitizer this call sets up glibc's heap, which two threads must not do at once. */
    note_heap(NULL, 0);
    peak = 0;
    fault_observe(note_heap);
    write_cluster(&cluster);
    harm_nodes(&cluster, 0x1, lose);
    CHECK_EQ(restart(&cluster), FIRST);
    fault_observe(NULL);
    return peak;
}

/* These streams are too short for the copy in memory, which mirrors.c tests. */
KIND_TEST(the_memory_for_parity_does_not_grow_with_the_data, ON_PACKING_GENERIC)
{
    size_t small = peak_for(kind, 2 * MEBIBYTE);
    /* The data grows by 15 MiB. Aligning to huge pages may or may not count, with 2 MiB a task. */
    CHECK(peak_for(kind, 7 * MEBIBYTE) < small + 10 * (size_t)MEBIBYTE);
}
