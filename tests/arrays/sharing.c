/* Ranks share the boxes among them: in the check of `complete`, and in reads. With the library's
 * thresholds lowered, a few random boxes go the way of millions. */
#include <errno.h>

#include "../parallel/frame/ranks.h"
#include "../support/fault.h"
#include "grid.h"

extern int64_t catalog_most_pooled, zone_boxes_per_sample, zone_least_samples;

enum { RANKS = 4, SIDE = 24, CASES = 150, NONE = -1 };

static void swap(int64_t *a, int64_t *b)
{
    int64_t first = *a;
    *a = *b;
    *b = first;
}

/* A second call puts the usual ones back. */
static void swap_thresholds(void)
{
    static int64_t others[] = {0, 1, 2};
    swap(&catalog_most_pooled, &others[0]);
    swap(&zone_boxes_per_sample, &others[1]);
    swap(&zone_least_samples, &others[2]);
}

static sion_box random_box(uint64_t *seed, int longest)
{
    int row = draw(seed, SIDE), column = draw(seed, SIDE);
    int rows = 1 + draw(seed, longest), columns = 1 + draw(seed, longest);
    return patch(SIDE, row, rows < SIDE - row ? rows : SIDE - row, column,
                 columns < SIDE - column ? columns : SIDE - column);
}

/* Every rank works out what all ranks write. */
struct model {
    int32_t of_rank[RANKS][SIDE][SIDE];
    int boxes;
};

/* With `value` NONE, each element has the same one in all boxes. */
static void write_box(const struct task *task, int sid, struct model *model, int rank, sion_box box,
                      int32_t value)
{
    int32_t data[SIDE * SIDE], *next = data;
    for (int row = (int)box.start[0]; row < box.start[0] + box.count[0]; row++)
        for (int column = (int)box.start[1]; column < box.start[1] + box.count[1]; column++)
            model->of_rank[rank][row][column] = *next++ =
                value == NONE ? row * SIDE + column : value;
    model->boxes++;
    if (rank == task->rank)
        CHECK(sion_box_write(sid, "u", GRID_TYPE, &box, data));
}

static int32_t winner(const struct model *model, int row, int column)
{
    int32_t value = NONE;
    for (int rank = 0; rank < RANKS; rank++)
        value =
            model->of_rank[rank][row][column] == NONE ? value : model->of_rank[rank][row][column];
    return value;
}

static void check_read(const struct model *model, int sid, sion_box box, bool together)
{
    int32_t data[SIDE * SIDE], *next = data, wrong = 0;
    CHECK((together ? sion_coll_box_read : sion_box_read)(sid, "u", GRID_TYPE, &box, data));
    for (int row = (int)box.start[0]; row < box.start[0] + box.count[0]; row++)
        for (int column = (int)box.start[1]; column < box.start[1] + box.count[1]; column++)
            wrong += *next++ != winner(model, row, column);
    CHECK_EQ(wrong, 0);
}

static void write_at_random(const struct task *task, const char *mode, uint64_t seed,
                            struct model *model)
{
    int sid = sion_paropen_any_mpi("random", mode, comm_of(task));
    int longest = 1 + draw(&seed, 2 * SIDE);
    memset(model, NONE, sizeof *model);
    model->boxes = 0;
    CHECK(sion_attr_write(sid, "u", "_FillValue", GRID_TYPE, 1, &(int32_t){NONE}));
    for (int left = 1 + draw(&seed, 80); left; left--) {
        int rank = draw(&seed, RANKS);
        write_box(task, sid, model, rank, random_box(&seed, longest), left);
    }
    CHECK(sion_parclose(sid));
}

TEAM_TEST(any_boxes_are_read_as_written_together_and_alone, ON_MPI, RANKS)
{
    struct model model;
    swap_thresholds();
    for (unsigned seed = 0; seed < CASES; seed++) {
        uint64_t own = seed * RANKS + task->rank;
        at_case("seed %u", seed);
        write_at_random(task, seed % 2 ? "bw" : "bw,files=2", seed, &model);
        int sid = sion_paropen_any_mpi("random", "br", comm_of(task));
        CHECK_EQ(sion_box_count(sid, "u"), model.boxes);
        for (int reads = 0; reads < 4; reads++)
            check_read(&model, sid, random_box(&own, 2 * SIDE), reads != 2);
        CHECK(sion_parclose(sid));
    }
    swap_thresholds();
}

TEAM_TEST(what_all_ranks_have_written_in_several_boxes_is_read_once, ON_MPI, RANKS)
{
    enum { KIB = 2048, LENGTH = KIB << 10 };
    char *data = memset(malloc(LENGTH), task->rank, LENGTH);
    int sid = sion_paropen_any_mpi("repeated", "bw", comm_of(task));
    for (int start = 0; start < LENGTH; start += LENGTH / 2)
        CHECK(sion_box_write(sid, "u", SION_TYPE_INT8,
                             &(sion_box){1, {LENGTH}, {start}, .count = {LENGTH / 2}}, data));
    CHECK(sion_parclose(sid));
    sid = sion_paropen_any_mpi("repeated", "br", comm_of(task));
    int before = kib_read();
    CHECK(sion_coll_box_read(sid, "u", SION_TYPE_INT8, &(sion_box){1, {LENGTH}, .count = {LENGTH}},
                             data));
    CHECK(team_sum(task, kib_read() - before) < KIB * 5 / 4);
    CHECK(data[0] == RANKS - 1 && data[LENGTH - 1] == RANKS - 1);
    CHECK(sion_box_count(sid, "u") == 2 * (sion_int64)RANKS && sion_parclose(sid));
    free(data);
}

TEAM_TEST(lists_and_their_boxes_are_found_in_the_streams_of_others, ON_MPI, RANKS)
{
    enum { LISTS = 3, SHARES = 2 };
    int32_t all[2 * SHARES * RANKS * RANKS];
    swap_thresholds();
    /* The first two lists have the same map. */
    int sid = sion_paropen_any_mpi("lists", "bw,complete", comm_of(task));
    for (int list = 0; list < LISTS; list++)
        for (int i = 0, size = task->rank * (1 + list / 2); i < SHARES; i++) {
            for (int k = 0; k < size; k++)
                all[k] = 100 * list + size * (task->rank - 1) + i * size + k;
            CHECK(sion_list_write(sid, path_of("%d", list).text, GRID_TYPE, size, all));
        }
    CHECK(sion_parclose(sid));

    sid = sion_paropen_any_mpi("lists", "br", comm_of(task));
    for (int list = 0; list < LISTS; list++) {
        struct path name = path_of("%d", list);
        sion_int64 end = 0;
        sion_box box;
        for (int i = 0, writer; i < SHARES * (RANKS - 1); i++, end += box.count[0])
            CHECK(sion_box_inquire(sid, name.text, i, &box, &writer) && writer == 1 + i / SHARES &&
                  box.start[0] == end);
        box = (sion_box){1, .shape = {end}, .count = {end}};
        CHECK((list ? sion_coll_box_read : sion_box_read)(sid, name.text, GRID_TYPE, &box, all));
        for (int i = 0; i < end; i++)
            CHECK_EQ(all[i], 100 * list + i);
    }
    CHECK(sion_parclose(sid));
    swap_thresholds();
}

static bool is_complete(const struct model *model)
{
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            for (int rank = 0; rank < RANKS; rank++) {
                int32_t own = model->of_rank[rank][row][column], last = winner(model, row, column);
                if (last == NONE || (own != NONE && own != last))
                    return false;
            }
    return true;
}

/* Tiles, of which one may be missing, and then other boxes, of which one may have wrong values that
 * its rank may overwrite. */
static int write_tiles(const struct task *task, uint64_t seed, struct model *model)
{
    int sid = sion_paropen_any_mpi("tiles", "bw,atomic,complete", comm_of(task));
    int rows = 1 << draw(&seed, 4), columns = 3 << draw(&seed, 4);
    int missing = draw(&seed, 3 * SIDE * SIDE / rows / columns);
    memset(model, NONE, sizeof *model);
    for (int row = 0; row < SIDE; row += rows)
        for (int column = 0; column < SIDE; column += columns)
            if (missing--)
                write_box(task, sid, model, draw(&seed, RANKS),
                          patch(SIDE, row, rows, column, columns), NONE);
    for (int left = draw(&seed, 6), rank = draw(&seed, RANKS); left; left--) {
        sion_box box = random_box(&seed, SIDE);
        if (!draw(&seed, 3))
            write_box(task, sid, model, rank, box, SIDE * SIDE);
        box.count[0] -= box.count[0] > 1 && !draw(&seed, 3);
        for (int row = 0; row < box.count[0]; row++)
            write_box(task, sid, model, rank,
                      patch(SIDE, (int)box.start[0] + row, 1, (int)box.start[1], (int)box.count[1]),
                      NONE);
    }
    return sid;
}

TEAM_TEST(a_gap_or_a_difference_is_found_in_whichever_zone_it_lies, ON_MPI, RANKS)
{
    struct model model;
    int accepted = 0;
    allow_messages();
    swap_thresholds();
    for (unsigned seed = 0; seed < CASES; seed++) {
        at_case("seed %u", seed);
        int is_closed = sion_parclose(write_tiles(task, seed, &model));
        CHECK_EQ(is_closed, is_complete(&model));
        CHECK(is_closed || sion_last_cause() == SION_CAUSE_REJECTED);
        accepted += is_closed;
    }
    CHECK(accepted > CASES / 4 && accepted < CASES - CASES / 4);
    swap_thresholds();
}

TEAM_TEST(no_failing_call_splits_the_ranks_or_gives_wrong_elements, ON_MPI, RANKS)
{
    sion_box whole = patch(SIDE, 0, SIDE, 0, SIDE);
    int32_t data[SIDE * SIDE];
    struct model model;
    unsigned seed = 0;
    allow_messages();
    swap_thresholds();
    while (!sion_parclose(write_tiles(task, seed, &model)))
        seed++;
    for (int nth = 1, struck = 1; struck; nth++) {
        at_case("call %d", nth);
        int sid = write_tiles(task, seed, &model);
        fault_arm(task->rank == 1 ? nth : 0, EIO);
        int closed = sion_parclose(sid);
        sid = sion_paropen_any_mpi("tiles", "br", comm_of(task));
        int read = sid >= 0 && sion_coll_box_read(sid, "u", GRID_TYPE, &whole, data);
        struck = team_sum(task, fault_disarm() != NULL);
        CHECK(struck || (closed && read && nth > 1));
        CHECK(team_sum(task, closed) == closed * RANKS && team_sum(task, read) == read * RANKS);
        for (int i = 0; read && i < SIDE * SIDE; i++)
            CHECK_EQ(data[i], winner(&model, i / SIDE, i % SIDE));
        (void)(sid >= 0 && sion_parclose(sid));
    }
    swap_thresholds();
}
