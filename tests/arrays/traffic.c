/* What collective reads cost, from the open to the close: bytes from the file system, and memory.
 */
#include <malloc.h>

#include "../parallel/frame/ranks.h"
#include "../support/fault.h"
#include "grid.h"

enum { RANKS = 8, MOST_KIB_OF_HEAP = 10 << 10 };

struct layout {
    const char *title;
    int side, arrays;
    int rows, columns; /* of a box */
};

static int kib_of_heap(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (int)((heap.uordblks + heap.hblkhd) >> 10);
}

static int peak;

static void watch_heap(const char *call, int synced)
{
    (void)call, (void)synced;
    int now = kib_of_heap();
    peak = now > peak ? now : peak;
}

/* Each rank has a slab. It writes a box of each array in turn. */
static void write_layout(const struct task *task, const struct layout *it)
{
    sion_box slab = share(it->side, 0, RANKS, task->rank);
    int sid = sion_paropen_any_mpi("field", "bw,files=2", comm_of(task));
    for (int row = (int)slab.start[0]; row < slab.start[0] + slab.count[0]; row += it->rows)
        for (int column = 0; column < it->side; column += it->columns)
            for (int array = 0; array < it->arrays; array++)
                CHECK(write_grid(sid, path_of("%d", array).text,
                                 patch(it->side, row, it->rows, column, it->columns)));
    CHECK(sion_parclose(sid));
}

static void read_layout(const struct task *task, const struct layout *it, int axis)
{
    sion_box box = share(it->side, axis, RANKS, task->rank);
    int32_t *data = room_for(box);
    int read_before = kib_read(), heap_before = peak = kib_of_heap();
    fault_observe(watch_heap);
    int sid = sion_paropen_any_mpi("field", "br", comm_of(task));
    for (int array = 0; array < it->arrays; array++) {
        CHECK(sion_coll_box_read(sid, path_of("%d", array).text, GRID_TYPE, &box, data));
        CHECK(holds_grid(data, box));
    }
    CHECK(sion_parclose(sid));
    fault_observe(NULL);
    free(data);

    double stored = (double)it->side * it->side * it->arrays * sizeof *data / 1024;
    double ratio = team_sum(task, kib_read() - read_before) / stored;
    if (task->rank == 0)
        printf("  %s, cut along axis %d: %.3f times the data, %d KiB of heap\n", it->title, axis,
               ratio, peak - heap_before);
    CHECK(ratio >= 0.99 && ratio <= 1.25);
    CHECK(peak - heap_before < MOST_KIB_OF_HEAP);
}

TEAM_TEST(each_stored_byte_is_read_about_once_in_bounded_memory, ON_MPI, RANKS)
{
    static const struct layout layouts[] = {
        {"slabs", 6000, 1, 750, 6000},
        {"small slabs", 1000, 1, 125, 1000},
        {"boxes of 1 KiB", 1024, 1, 16, 16},
        {"boxes of 4 KiB", 2048, 1, 32, 32},
        {"three arrays in boxes of 4 KiB", 1024, 3, 32, 32},
        {"three arrays in boxes of 64 KiB", 1024, 3, 128, 128},
    };
    for (const struct layout *it = layouts; it < layouts + COUNT(layouts); it++) {
        at_case("%s", it->title);
        write_layout(task, it);
        read_layout(task, it, 1);
        read_layout(task, it, 0);
    }
}

/* The most KiB of heap that any of the first so many ranks needs, to write and to read again. */
static void measure_heap(const struct task *task, int ranks, int kib[2])
{
    enum { SIDE = 400, BOX = 2 };
    MPI_Comm some;
    MPI_Comm_split(comm_of(task), task->rank < ranks ? 0 : MPI_UNDEFINED, 0, &some);
    sion_box own = share(SIDE, 0, ranks, task->rank % ranks);
    for (int reads = 0; reads < 2; reads++) {
        int before = peak = kib_of_heap();
        fault_observe(watch_heap);
        int sid = task->rank < ranks
                      ? sion_paropen_any_mpi("many", reads ? "br" : "bw,complete", some)
                      : -1;
        /* The boxes of each rank lie all over the array. */
        for (int i = task->rank; sid >= 0 && !reads && i < SIDE * SIDE / BOX; i += ranks)
            CHECK(write_grid(sid, "u",
                             patch(SIDE, i / (SIDE / BOX), 1, i % (SIDE / BOX) * BOX, BOX)));
        CHECK(sid < 0 || !reads || reads_grid(sion_coll_box_read, sid, "u", own));
        CHECK(task->rank >= ranks || sion_parclose(sid));
        fault_observe(NULL);
        kib[reads] = peak - before;
    }
    MPI_Allreduce(MPI_IN_PLACE, kib, 2, MPI_INT, MPI_MAX, comm_of(task));
    if (some != MPI_COMM_NULL)
        MPI_Comm_free(&some);
}

TEAM_TEST(the_memory_for_boxes_goes_with_a_ranks_share, ON_MPI, RANKS)
{
    int on_one[2], on_all[2];
    measure_heap(task, 1, on_one);
    measure_heap(task, RANKS, on_all);
    if (task->rank == 0)
        printf("  KiB of heap on 1 and %d ranks: %d and %d to write, %d and %d to read\n", RANKS,
               on_one[0], on_all[0], on_one[1], on_all[1]);
    CHECK(on_all[0] <= on_one[0] / 3 && on_all[1] <= on_one[1] / 3);
}
