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
