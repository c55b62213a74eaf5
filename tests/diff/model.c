/* model SEED
 *
 * Writes the containers a and b, with arrays of random boxes that overlap and leave holes, and
 * prints what siondiff must say of their elements. It works that out cell by cell. */
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>

#include <sion.h>
#include <sion_array.h>

enum { ARRAYS = 150, NDIMS = 3, LONGEST = 40, CELLS = LONGEST * LONGEST * LONGEST };
enum { UNWRITTEN = INT_MIN, MAX_TASKS = 7 };

static const int tasks_of[] = {3, MAX_TASKS};
static unsigned long long state;

static int draw(int limit)
{
    state = state * 6364136223846793005U + 1;
    return (int)((state >> 33) % (unsigned)limit);
}

static void require(bool ok)
{
    if (!ok)
        exit(EXIT_FAILURE);
}

static void write_box(int sid, const char *name, const sion_int64 *shape, bool whole, int *cells)
{
    static int data[CELLS];
    sion_int64 start[NDIMS], count[NDIMS];
    int longest = draw(4) ? 4 : LONGEST, n = 0;
    for (int dim = 0; dim < NDIMS; dim++) {
        start[dim] = whole ? 0 : draw((int)shape[dim]);
        int room = (int)(shape[dim] - start[dim]);
        count[dim] = whole ? room : 1 + draw(room < longest ? room : longest);
    }
    for (sion_int64 i = start[0]; i < start[0] + count[0]; i++)
        for (sion_int64 j = start[1]; j < start[1] + count[1]; j++)
            for (sion_int64 k = start[2]; k < start[2] + count[2]; k++)
                cells[(i * shape[1] + j) * shape[2] + k] = data[n++] = draw(30) ? 0 : draw(19) - 9;
    require(sion_array_write(sid, name, SION_TYPE_INT32, NDIMS, shape, start, count, data));
}

static void write_array(int sid, int tasks, const char *name, const sion_int64 *shape, int *cells)
{
    int fill = draw(3) ? draw(4) == 0 : UNWRITTEN;
    for (int i = 0; i < CELLS; i++)
        cells[i] = fill;
    for (int task = 0; task < tasks; task++) {
        require(sion_seek(sid, task, SION_CURRENT_BLK, SION_CURRENT_POS));
        if (task == 0 && fill != UNWRITTEN)
            require(sion_attr_write(sid, name, "_FillValue", SION_TYPE_INT32, 1, &fill));
        for (int boxes = 1 + draw(4); boxes > 0; boxes--)
            write_box(sid, name, shape, task == 0 && draw(10) == 0, cells);
    }
}

static void print_pair(const char *label, const sion_int64 *shape, int index, int a, int b)
{
    printf("siondiff:   %s at [%lld][%lld][%lld]: ", label, index / shape[2] / shape[1],
           index / shape[2] % shape[1], index % shape[2]);
    if (a == UNWRITTEN)
        printf("unwritten vs %d\n", b);
    else if (b == UNWRITTEN)
        printf("%d vs unwritten\n", a);
    else
        printf("%d vs %d, off by %d\n", a, b, abs(a - b));
}

static void print_report(const char *name, const sion_int64 *shape, const int *a, const int *b)
{
    int all = (int)(shape[0] * shape[1] * shape[2]), unequal = 0, first = 0, largest = 0, most = 0;
    for (int i = 0; i < all; i++) {
        if (a[i] != b[i] && !unequal++)
            first = i;
        if (a[i] != UNWRITTEN && b[i] != UNWRITTEN && abs(a[i] - b[i]) > most) {
            most = abs(a[i] - b[i]);
            largest = i;
        }
    }
    if (!unequal)
        return;
    printf("siondiff: array %s: %d of %d elements differ\n", name, unequal, all);
    print_pair("first", shape, first, a[first], b[first]);
    if (most)
        print_pair("largest", shape, largest, a[largest], b[largest]);
}

static int create(char *name, const char *mode, int ntasks, int nfiles)
{
    sion_int64 size_array[MAX_TASKS], *sizes = size_array;
    int rank_array[MAX_TASKS], *ranks = rank_array, fsblksize = 512;
    for (int task = 0; task < ntasks; task++) {
        sizes[task] = (sion_int64)3000 * ntasks;
        ranks[task] = task;
    }
    return sion_open(name, mode, &ntasks, &nfiles, &sizes, &fsblksize, &ranks, NULL);
}

int main(int argc, char **argv)
{
    static int cells[2][CELLS];
    require(argc == 2);
    state = strtoull(argv[1], NULL, 10);
    int sids[] = {create("a", "bw,keyval", tasks_of[0], 1),
                  create("b", "bw,keyval,endianness=big", tasks_of[1], 2)};
    for (int array = 0; array < ARRAYS; array++) {
        char name[16];
        sion_int64 shape[NDIMS];
        snprintf(name, sizeof name, "x%03d", array);
        for (int dim = 0; dim < NDIMS; dim++)
            shape[dim] = 1 + draw(LONGEST);
        for (int side = 0; side < 2; side++)
            write_array(sids[side], tasks_of[side], name, shape, cells[side]);
        print_report(name, shape, cells[0], cells[1]);
    }
    require(sion_close(sids[0]) && sion_close(sids[1]));
    return EXIT_SUCCESS;
}
