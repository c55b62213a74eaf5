/* The searches for gaps and overlaps and the tree of boxes, against brute force and at scale.
 * ARRAY_BOXES=N sets the number of boxes for the second kind of test. */
#include <time.h>

#include "array/region.h"
#include "grid.h"

enum { SEEDS = 1500, MOST_BOXES = 80, MOST_CELLS = 4096 };

struct boxes {
    int ndims, count;
    struct box *all;
    int64_t *corners;
};

static struct boxes new_boxes(int ndims, int most)
{
    struct boxes it = {.ndims = ndims};
    REQUIRE(!ALLOCATE(it.all, most) && !ALLOCATE(it.corners, (size_t)most * 2 * ndims));
    return it;
}

static void add(struct boxes *it, struct region region)
{
    int64_t *from = it->corners + (size_t)it->count * 2 * it->ndims, *to = from + it->ndims;
    memcpy(from, region.from, it->ndims * sizeof *from);
    memcpy(to, region.to, it->ndims * sizeof *to);
    it->all[it->count++] = (struct box){.from = from, .to = to};
}

static void free_boxes(struct boxes *it)
{
    free(it->all);
    free(it->corners);
}

static int gaps_of(const struct boxes *it, const struct region *region,
                   int visit(const struct region *gap, void *context), void *context)
{
    struct box_list list = {0};
    for (int i = 0; i < it->count; i++)
        REQUIRE(!box_list_add(&list, &it->all[i]));
    int err = find_gaps(region, &list, visit, context);
    box_list_free(&list);
    return err;
}

/* The side of the largest cube with at most MOST_CELLS. */
static int side_of(int ndims)
{
    return (const int[]){300, 32, 10, 6, 4, 3, 3, 2}[ndims - 1];
}

static struct region random_region(int ndims, uint64_t *seed)
{
    struct region region = {.ndims = ndims};
    for (int d = 0, side = side_of(ndims); d < ndims; d++) {
        bool whole = !draw(seed, 3);
        region.from[d] = whole ? 0 : draw(seed, side);
        region.to[d] = whole ? side : region.from[d] + 1 + draw(seed, side - region.from[d]);
    }
    return region;
}

static struct boxes random_boxes(int ndims, uint64_t *seed)
{
    struct boxes it = new_boxes(ndims, MOST_BOXES);
    for (int left = draw(seed, 1 + draw(seed, MOST_BOXES)); left > 0; left--)
        add(&it, random_region(ndims, seed));
    return it;
}

static int count_cells(const struct region *region, void *counts)
{
    for (int64_t nth = region_elements(region); nth-- > 0;) {
        int64_t cell = 0, rest = nth;
        for (int d = 0; d < region->ndims; d++) {
            int64_t extent = region->to[d] - region->from[d];
            cell = cell * side_of(region->ndims) + region->from[d] + rest % extent;
            rest /= extent;
        }
        ((char *)counts)[cell]++;
    }
    return 0;
}

SERIAL_TEST(the_gaps_are_each_uncovered_cell_once)
{
    for (int number = 0; number < SEEDS; number++) {
        at_case("seed %d", number);
        uint64_t seed = number;
        struct boxes it = random_boxes(1 + number % SION_MAX_DIMS, &seed);
        struct region region = random_region(it.ndims, &seed);
        char wanted[MOST_CELLS] = {0}, covered[MOST_CELLS] = {0}, got[MOST_CELLS] = {0};
        count_cells(&region, wanted);
        for (int i = 0; i < it.count; i++) {
            struct region box = region_of(&it.all[i], it.ndims);
            count_cells(&box, covered);
        }
        for (int cell = 0; cell < MOST_CELLS; cell++)
            wanted[cell] = (char)(wanted[cell] && !covered[cell]);
        CHECK_EQ(gaps_of(&it, &region, count_cells, got), 0);
        CHECK(!memcmp(got, wanted, sizeof got));
        free_boxes(&it);
    }
}

static void check_against_scan(const struct boxes *it, const struct box_tree *tree,
                               const struct region *region)
{
    struct box_list found = {0};
    size_t meeting = 0;
    CHECK_EQ(tree_find(tree, region, SIZE_MAX, &found), 0);
    size_t count = found.count;
    box_list_order(&found);
    for (int i = 0; i < it->count; i++)
        if (box_meets(&it->all[i], region))
            CHECK(meeting < found.count && found.items[meeting++] == &it->all[i]);
    CHECK_EQ(count, meeting);
    CHECK(tree_find_first(tree, region) == (meeting ? found.items[0] : NULL));
    found.count = 0;
    CHECK(!tree_find(tree, region, 3, &found) && found.count == (meeting < 3 ? meeting : 3));
    box_list_free(&found);
}

SERIAL_TEST(the_tree_finds_what_a_scan_finds)
{
    for (int number = 0; number < SEEDS; number++) {
        at_case("seed %d", number);
        uint64_t seed = number;
        struct boxes it = random_boxes(1 + number % SION_MAX_DIMS, &seed);
        struct region region = random_region(it.ndims, &seed);
        struct box_tree tree;
        REQUIRE(!tree_build(&tree, it.all, it.count, it.ndims));
        check_against_scan(&it, &tree, &region);
        tree_free(&tree);
        free_boxes(&it);
    }
}

static int many(void)
{
    const char *chosen = getenv("ARRAY_BOXES");
    return chosen ? (int)strtol(chosen, NULL, 10) : 30000;
}

/* The processor time of a look at every box. Limits are multiples of it, to suit any machine. */
static double time_of_scan(const struct boxes *it)
{
    struct region everything = {it->ndims, {0}, {INT_MAX, INT_MAX, INT_MAX}};
    clock_t start = clock();
    int meeting = 0;
    for (int i = 0; i < 10 * it->count; i++)
        meeting += box_meets(&it->all[i % it->count], &everything);
    CHECK_EQ(meeting, 10 * it->count);
    return (double)(clock() - start) / 10;
}

static int stop(const struct region *gap, void *found)
{
    *(struct region *)found = *gap;
    return 1;
}

SERIAL_TEST(many_slabs_are_found_along_any_axis_without_a_scan)
{
    int count = many();
    for (int axis = 0; axis < 3; axis++) {
        at_case("axis %d", axis);
        struct boxes it = new_boxes(3, count);
        struct region whole = {3, {0}, {1000000, 1000000, 1000000}}, slab = whole, gap;
        for (int64_t i = 0; i < count; i++) {
            slab.from[axis] = i * 104729 % count; /* a prime, so this shuffles them */
            slab.to[axis] = slab.from[axis] + 1;
            add(&it, slab);
        }
        struct box_tree tree;
        struct box_list found = {0};
        REQUIRE(!tree_build(&tree, it.all, count, 3));
        double scan = time_of_scan(&it);
        clock_t start = clock();
        for (int i = 0; i < 1000; i++, found.count = 0) {
            slab = region_of(&it.all[i % count], 3);
            CHECK(!tree_find(&tree, &slab, SIZE_MAX, &found) && found.count == 1 &&
                  found.items[0] == &it.all[i % count]);
        }
        CHECK((double)(clock() - start) < 100 * scan);

        whole.to[axis] = count;
        start = clock();
        CHECK_EQ(gaps_of(&it, &whole, stop, &gap), 0);
        CHECK((double)(clock() - start) < 2000 * scan);
        box_list_free(&found);
        tree_free(&tree);
        free_boxes(&it);
    }
}

SERIAL_TEST(many_boxes_of_a_container_are_read_one_by_one_without_a_scan)
{
    int count = many(), sid = open_streams("f", "bw,keyval,complete", 1, 1);
    sion_box box = {2, {1, count}, .count = {1, 1}};
    for (int32_t i = 0; i < count; box.start[1] = ++i)
        REQUIRE(sion_box_write(sid, "u", GRID_TYPE, &box, &i));
    CHECK(sion_close(sid));
    sid = open_serially("f");
    CHECK_EQ(sion_box_count(sid, "u"), count);
    for (int32_t i = 0, got; i < count; i++) {
        box.start[1] = i;
        REQUIRE(sion_box_read(sid, "u", GRID_TYPE, &box, &got) && got == i);
    }
    CHECK(sion_close(sid));
}

/* All rows but one cross all columns but one. */
SERIAL_TEST(the_one_hole_among_crossing_rows_and_columns_is_found_quickly)
{
    int side = many() / 2;
    struct boxes it = new_boxes(2, 2 * side);
    for (int i = 0; i < side; i++) {
        if (i != side / 3)
            add(&it, (struct region){2, {i, 0}, {i + 1, side}});
        if (i != side - 2)
            add(&it, (struct region){2, {0, i}, {side, i + 1}});
    }
    struct region whole = {2, {0, 0}, {side, side}}, gap = {0};
    double scan = time_of_scan(&it);
    clock_t start = clock();
    CHECK_EQ(gaps_of(&it, &whole, stop, &gap), 1);
    CHECK(gap.from[0] == side / 3 && gap.from[1] == side - 2 && region_elements(&gap) == 1);
    add(&it, gap);
    CHECK_EQ(gaps_of(&it, &whole, stop, &gap), 0);
    CHECK((double)(clock() - start) < 4000 * scan);
    free_boxes(&it);
}

enum { TASKS = 4 };

/* For each cell: the box in which each task wrote it last, and which tasks were compared there. */
struct cells {
    box_ref last[MOST_CELLS][TASKS];
    int group[MOST_CELLS][TASKS]; /* the same for tasks that a chain of pairs connects */
};

static int connect_tasks(box_ref one, box_ref other, const struct region *region, void *context)
{
    struct cells *cells = context;
    char inside[MOST_CELLS] = {0};
    count_cells(region, inside);
    bool sound = true;
    for (int cell = 0; cell < MOST_CELLS; cell++) {
        if (!inside[cell])
            continue;
        int *group = cells->group[cell], from = group[one->task], to = group[other->task];
        sound &= cells->last[cell][one->task] == one && cells->last[cell][other->task] == other &&
                 from != to;
        for (int task = 0; task < TASKS; task++)
            group[task] = group[task] == from ? to : group[task];
    }
    return !sound;
}

static void note_last_boxes(struct cells *cells, const struct boxes *it)
{
    memset(cells, 0, sizeof *cells);
    for (int i = 0; i < MOST_CELLS * TASKS; i++)
        cells->group[i / TASKS][i % TASKS] = i % TASKS;
    for (box_ref box = it->all; box < it->all + it->count; box++) {
        char inside[MOST_CELLS] = {0};
        struct region region = region_of(box, it->ndims);
        count_cells(&region, inside);
        for (int cell = 0; cell < MOST_CELLS; cell++)
            if (inside[cell])
                cells->last[cell][box->task] = box;
    }
}

SERIAL_TEST(the_overlaps_connect_the_last_values_of_all_tasks_in_each_cell_once)
{
    static struct cells cells;
    for (int number = 0; number < SEEDS; number++) {
        at_case("seed %d", number);
        uint64_t seed = number;
        struct boxes it = random_boxes(1 + number % SION_MAX_DIMS, &seed);
        for (int i = 0; i < it.count; i++)
            it.all[i].task = i * TASKS / it.count;
        note_last_boxes(&cells, &it);
        CHECK_EQ(find_overlaps(it.all, it.count, it.ndims, connect_tasks, &cells), 0);
        int apart = 0;
        for (int cell = 0; cell < MOST_CELLS; cell++)
            for (int a = 0; a < TASKS; a++)
                for (int b = 0; b < a; b++)
                    apart += cells.last[cell][a] && cells.last[cell][b] &&
                             cells.group[cell][a] != cells.group[cell][b];
        CHECK_EQ(apart, 0);
        free_boxes(&it);
    }
}

static int count_pair(box_ref one, box_ref other, const struct region *region, void *pairs)
{
    (void)one, (void)other, (void)region;
    ++*(int *)pairs;
    return 0;
}

/* With a task for each box. It frees them. */
static int pairs_found_quickly(struct boxes it)
{
    int pairs = 0;
    for (int i = 0; i < it.count; i++)
        it.all[i].task = i;
    double scan = time_of_scan(&it);
    clock_t start = clock();
    CHECK_EQ(find_overlaps(it.all, it.count, it.ndims, count_pair, &pairs), 0);
    CHECK((double)(clock() - start) < 10000 * scan);
    free_boxes(&it);
    return pairs;
}

static struct boxes slabs_then_wholes(int slabs, int wholes)
{
    struct boxes it = new_boxes(2, slabs + wholes);
    for (int i = 0; i < slabs + wholes; i++)
        add(&it, i < slabs ? (struct region){2, {i, 0}, {i + 1, 9}}
                           : (struct region){2, {0, 0}, {slabs + 1, 9}});
    return it;
}

SERIAL_TEST(the_overlaps_of_many_tasks_take_a_few_pairs_for_each)
{
    int count = many(), width = 100;
    CHECK_EQ(pairs_found_quickly(slabs_then_wholes(count, 0)), 0);
    CHECK_EQ(pairs_found_quickly(slabs_then_wholes(0, count)), count - 1);
    CHECK_EQ(pairs_found_quickly(slabs_then_wholes(count, count)), 2 * count - 1);

    struct boxes tiles = new_boxes(2, count); /* that share their edges */
    for (int64_t i = 0; i < count; i++) {
        int64_t row = i / width * 8, column = i % width * 8;
        add(&tiles, (struct region){2, {row, column}, {row + 9, column + 9}});
    }
    int pairs = pairs_found_quickly(tiles);
    CHECK(pairs >= count && pairs <= 4 * count);
}
