/* The program's values, and its describing function. */
#include "program.h"

enum { UNTOUCHED = -7 };

static uint32_t mixed(uint32_t a, uint32_t b)
{
    uint64_t bits = ((uint64_t)a << 32 | b) * UINT64_C(0xD6E8FEB86659FD93) + 1;
    return (bits ^ bits >> 29) * UINT64_C(0xD6E8FEB86659FD93) >> 32;
}

/* From 0, from 1, far apart, or around both ends of the range. */
static sion_int64 id_of(const struct plan *plan, int row)
{
    const sion_int64 ids[] = {row, row + 1,
                              (sion_int64)((uint64_t)row * UINT64_C(0x9E3779B97F4A7C15)),
                              row % 2 ? INT64_MAX - row / 2 : INT64_MIN + row / 2};
    return ids[plan->seed % 4];
}

/* In runs, at random, or at random with the first and the last rank left empty. */
static int owner_of(const struct program *it, int item, int items)
{
    int size = it->task->size, drawn = (int)(mixed(it->plan.partition, item) >> 8);
    const int owners[] = {(int)((int64_t)item * size / items), drawn % size,
                          size > 2 ? 1 + drawn % (size - 2) : size - 1};
    return owners[it->plan.partition % 3];
}

static bool is_own(const struct program *it, int item, int items)
{
    return owner_of(it, item, items) == it->task->rank;
}

static int neighbours_of(int row)
{
    return (int)(mixed(1, row) % 5) * (row % 97 ? 1 : 40);
}

/* No fault is injected into reallocarray. */
static void *room_for(sion_int64 count, size_t size)
{
    return count ? memset(reallocarray(NULL, count, size), 0, count * size) : NULL;
}

void program_init(struct program *it, const struct task *task, struct plan plan)
{
    *it = (struct program){task, plan, .node_rows = calloc(2 * plan.rows + 1, sizeof(int))};
    for (int row = 0; row < plan.rows; row++)
        if (is_own(it, row, plan.rows))
            it->node_rows[it->owned++] = row;
    for (int i = 0; plan.partition % 2 && i < it->owned; i++) {
        int other = (int)(mixed(plan.partition, i) % (i + 1)), row = it->node_rows[i];
        it->node_rows[i] = it->node_rows[other];
        it->node_rows[other] = row;
    }
    it->nnodes = it->owned;
    for (int row = 0; plan.has_ghosts && row < plan.rows; row++)
        if (mixed(plan.partition + task->rank, row) % 7 == 0) /* some are its own, once more */
            it->node_rows[it->nnodes++] = row;
    it->ids = room_for(it->nnodes, sizeof *it->ids);
    it->offsets = calloc(it->nnodes + 1, sizeof *it->offsets);
    it->nodes = room_for(it->nnodes, sizeof *it->nodes);
    it->heat = room_for(it->nnodes, sizeof(double));
    for (int i = 0; i < it->nnodes; i++)
        it->ids[i] = id_of(&plan, it->node_rows[i]);
    for (int32_t *cell = **it->patches; cell < (int32_t *)(it->patches + PATCHES); cell++)
        *cell = UNTOUCHED;
}

void program_free(struct program *it)
{
    void *all[] = {it->node_rows, it->ids,        it->offsets,   it->nodes,
                   it->heat,      it->neighbours, it->particles, it->samples};
    for (int i = 0; i < COUNT(all); i++)
        free(all[i]);
}

static sion_box box_of_patch(int patch)
{
    return (sion_box){
        2,
        {SIDE, SIDE},
        {(sion_int64)patch / (SIDE / PATCH) * PATCH, (sion_int64)patch % (SIDE / PATCH) * PATCH},
        {PATCH, PATCH},
        {WITH_HALO, WITH_HALO},
        {1, 1}};
}

static void owners_by_place(sion_int64 rows, const void *values, int *ranks, void *program)
{
    const struct program *it = program;
    for (sion_int64 i = 0; i < rows; i++)
        ranks[i] = owner_of(it, (int)((const double *)values)[2 * i], it->plan.rows);
}

static void describe_nodes(int sid, struct program *it)
{
    sion_rows_by_id(sid, "mesh/nodes", it->owned, it->nnodes, it->ids);
    sion_int64 last = sion_ragged_offsets(sid, "mesh/nodes", "neighbours", it->offsets);
    if (sion_restoring(sid) && last >= 0) {
        free(it->neighbours);
        it->neighbours = room_for(last, sizeof *it->neighbours);
    }
    if (!it->nnodes)
        return;
    sion_column(sid, "mesh/nodes", "position", SION_TYPE_FLOAT64, 3, it->nodes->position,
                sizeof *it->nodes);
    sion_column(sid, "mesh/nodes", "kind", SION_TYPE_INT8, 1, &it->nodes->kind, sizeof *it->nodes);
    sion_column(sid, "mesh/nodes", "heat", it->plan.is_wide ? SION_TYPE_FLOAT64 : SION_TYPE_FLOAT32,
                1, it->heat, 0);
    sion_ragged_column(sid, "mesh/nodes", "neighbours", SION_TYPE_INT32, it->offsets,
                       it->neighbours);
}

static void describe_particles(int sid, struct program *it)
{
    sion_int64 rows = sion_rows_by_owner(sid, "particles", it->nparticles, "place",
                                         SION_TYPE_FLOAT64, 2, owners_by_place, it);
    if (sion_restoring(sid) && rows >= 0) {
        free(it->particles);
        it->particles = room_for(it->nparticles = rows, sizeof *it->particles);
    }
    if (rows > 0) {
        sion_column(sid, "particles", "id", SION_TYPE_INT64, 1, &it->particles->id,
                    sizeof *it->particles);
        sion_column(sid, "particles", "place", SION_TYPE_FLOAT64, 2, it->particles->place,
                    sizeof *it->particles);
    }
    rows = sion_rows_by_owner(sid, "samples", it->nsamples, NULL, 0, 0, NULL, NULL);
    if (sion_restoring(sid) && rows >= 0) {
        free(it->samples);
        it->samples = room_for(it->nsamples = rows, sizeof *it->samples);
    }
    sion_column(sid, "samples", "level", SION_TYPE_INT16, 1, it->samples, 0);
}

void program_describe(int sid, void *program)
{
    struct program *it = program;
    sion_expect(sid, "seed", SION_TYPE_UINT32, 1, &it->plan.seed);
    sion_value(sid, "step", SION_TYPE_INT64, 1, &it->step);
    if ((it->has_seed_of_rank = sion_has(sid, "seed of rank")))
        sion_per_rank(sid, "seed of rank", SION_TYPE_INT64, 1, &it->seed_of_rank);
    for (int patch = 0; patch < PATCHES; patch++) {
        sion_box box = box_of_patch(patch);
        sion_field(sid, "u", SION_TYPE_INT32, is_own(it, patch, PATCHES) ? &box : NULL,
                   it->patches[patch]);
    }
    describe_nodes(sid, it);
    if (it->plan.seed % 3 == 0)
        sion_wait(sid);
    describe_particles(sid, it);
}

static int32_t cell_of(const struct program *it, int patch, int y, int x, int step)
{
    bool is_halo = y % (WITH_HALO - 1) == 0 || x % (WITH_HALO - 1) == 0;
    return is_halo || !is_own(it, patch, PATCHES) ? UNTOUCHED
                                                  : 1000 * patch + 100 * y + 10 * x + step;
}

static struct node node_of(int row, int step)
{
    return (struct node){{row, step, -row}, (int8_t)(row + step)};
}

static struct particle particle_of(const struct program *it, int row, int step)
{
    return (struct particle){id_of(&it->plan, row), {row, step}};
}

static void compute_nodes(struct program *it, int step)
{
    for (int i = 0; i < it->nnodes; i++)
        it->offsets[i + 1] = it->offsets[i] + neighbours_of(it->node_rows[i]);
    free(it->neighbours);
    it->neighbours = room_for(it->offsets[it->nnodes], sizeof *it->neighbours);
    for (int i = 0; i < it->nnodes; i++) {
        int row = it->node_rows[i], own_step = i < it->owned ? step : UNTOUCHED; /* a stale ghost */
        it->nodes[i] = node_of(row, own_step);
        if (it->plan.is_wide)
            ((double *)it->heat)[i] = row / 4. + own_step;
        else
            ((float *)it->heat)[i] = (float)(row / 4. + own_step);
        for (int k = 0; k < neighbours_of(row); k++)
            it->neighbours[it->offsets[i] + k] = row + k + own_step;
    }
}

void program_compute(struct program *it, int step)
{
    it->step = step;
    it->seed_of_rank = 100 * step + it->task->rank;
    for (int patch = 0; patch < PATCHES; patch++)
        for (int y = 0; y < WITH_HALO; y++)
            for (int x = 0; x < WITH_HALO; x++)
                it->patches[patch][y][x] = cell_of(it, patch, y, x, step);
    compute_nodes(it, step);
    free(it->particles);
    free(it->samples);
    it->particles = room_for(it->nparticles = it->owned, sizeof *it->particles);
    it->samples = room_for(it->nsamples = it->owned, sizeof *it->samples);
    for (int i = 0; i < it->owned; i++) {
        it->particles[i] = particle_of(it, it->node_rows[i], step);
        it->samples[i] = (int16_t)(it->node_rows[i] + step);
    }
}

static int wrong_nodes(const struct program *it, int step)
{
    int wrong = 0;
    for (int i = 0; i < it->nnodes; i++) {
        int row = it->node_rows[i];
        struct node node = node_of(row, step);
        for (int d = 0; d < 3; d++)
            wrong += node.position[d] != it->nodes[i].position[d];
        wrong += node.kind != it->nodes[i].kind;
        wrong += (it->plan.is_wide ? ((double *)it->heat)[i] : ((float *)it->heat)[i]) !=
                 row / 4. + step;
        wrong += it->offsets[i + 1] - it->offsets[i] != neighbours_of(row);
        for (int k = 0; !wrong && k < neighbours_of(row); k++)
            wrong += it->neighbours[it->offsets[i] + k] != row + k + step;
    }
    return wrong;
}

static void check_particles(const struct program *it, int step)
{
    int rows = it->plan.rows, wrong = 0, sum = 0;
    bool *is_seen = calloc(rows + 1, sizeof *is_seen);
    CHECK_EQ(it->nparticles, it->owned);
    for (const struct particle *each = it->particles; each && each < it->particles + it->nparticles;
         each++) {
        int row = (int)each->place[0];
        wrong += row < 0 || row >= rows || is_seen[row] || !is_own(it, row, rows) ||
                 each->id != id_of(&it->plan, row) || each->place[1] != step;
        is_seen[wrong ? rows : row] = true;
    }
    free(is_seen);
    CHECK_EQ(wrong, 0);

    CHECK(it->nsamples == rows / it->task->size || it->nsamples == rows / it->task->size + 1);
    CHECK_EQ(team_sum(it->task, (int)it->nsamples), rows);
    for (int i = 0; i < it->nsamples; i++)
        sum += it->samples[i] - step;
    CHECK_EQ(team_sum(it->task, sum), rows * (rows - 1) / 2);
}

void program_check(const struct program *it, int step)
{
    int wrong = 0;
    CHECK_EQ(it->step, step);
    CHECK(!it->has_seed_of_rank || it->seed_of_rank == 100 * step + it->task->rank);
    for (int patch = 0; patch < PATCHES; patch++)
        for (int y = 0; y < WITH_HALO; y++)
            for (int x = 0; x < WITH_HALO; x++)
                wrong += it->patches[patch][y][x] != cell_of(it, patch, y, x, step);
    CHECK_EQ(wrong, 0);
    CHECK_EQ(wrong_nodes(it, step), 0);
    check_particles(it, step);
}
