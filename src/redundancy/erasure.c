/* The member that computes a cell is sent the stripe's other cells, slice by slice, and combines
 * them. For a writer that is the member that stores the cell. In a recovery one member stores
 * nearly all, so the others take turns to compute them, and send it only the results. As in copy.c,
 * members agree before and after, and in between wait only for their peers. */
#include "redundancy/erasure.h"

#include <isa-l/erasure_code.h>

#include "base/vectors.h"

enum { SEGMENT_UNIT = 4 * KiB, TABLE_BYTES = 32 /* ISA-L's, for each coefficient */ };

/* Cells are numbered as the rows of the code's matrix: the data, then the parity. */
struct cell {
    struct share *share;
    int64_t offset, size; /* in the share's range */
};

static int64_t segment_size(const struct parity_group *group, int layers)
{
    int64_t largest = 0;
    for (int position = 0; position < group->size; position++)
        largest = max64(largest, group->bytes[position]);
    return round_up(divide_up(largest, group->size - layers), SEGMENT_UNIT);
}

static int64_t data_size(const struct parity_group *group, int64_t segment, int position, int row)
{
    return max64(0, min64(segment, group->bytes[position] - row * segment));
}

int64_t parity_size(const struct parity_group *group, int layers, int layer, int position)
{
    int64_t segment = segment_size(group, layers), size = 0;
    for (int row = 0; row < group->size - layers; row++)
        size = max64(
            size, data_size(group, segment, (position - layer + layers + row) % group->size, row));
    return size;
}

static struct cell cell_of(const struct coding *coding, int layers, int stripe, int row)
{
    const struct parity_group *group = coding->group;
    int layer = row - (group->size - layers), position = (stripe + layers + row) % group->size;
    if (layer >= 0)
        return (struct cell){share_of(coding, layer, position), 0,
                             parity_size(group, layers, layer, position)};
    int64_t segment = segment_size(group, layers), size = data_size(group, segment, position, row);
    return (struct cell){share_of(coding, -1, position), size ? row * segment : 0, size};
}

/* Picks the rows from which the others are made. An empty cell is known even if its file is lost.
 */
static bool choose_inputs(const struct cell *cells, int count, int needed, int *rows)
{
    int found = 0;
    for (int row = 0; row < count && found < needed; row++)
        if (!cells[row].size || (cells[row].share->member >= 0 && !cells[row].share->is_made))
            rows[found++] = row;
    return found == needed;
}

/* Gives whether any of the cells is to be made. */
static bool list_cells(const struct coding *coding, int layers, int stripe, struct cell *cells)
{
    bool any = false;
    for (int row = 0; row < coding->group->size; row++) {
        cells[row] = cell_of(coding, layers, stripe, row);
        any |= cells[row].share->is_made && cells[row].size;
    }
    return any;
}

bool coding_is_possible(const struct coding *coding, int layers)
{
    struct cell cells[MAX_GROUP];
    int rows[MAX_GROUP], size = coding->group->size;
    for (int stripe = 0; stripe < size; stripe++)
        if (list_cells(coding, layers, stripe, cells) &&
            !choose_inputs(cells, size, size - layers, rows))
            return false;
    return true;
}

/* One member's part in one coding. Each slice of a cell that it reads or receives has a buffer. */
struct work {
    struct input {
        struct file_range range;
        int64_t size;
        int buffer;
    } * inputs;
    struct link {
        struct transfer transfer; /* with the size of all slices */
        int key, buffer;
        bool is_result;
    } * links;
    struct output {
        bool computes, stores;
        struct file_range range;
        struct contents *sums;
        int64_t size;
        int buffer;
        int buffers[MAX_GROUP];
        int64_t sizes[MAX_GROUP];
        unsigned char tables[MAX_GROUP * TABLE_BYTES];
    } * outputs;
    size_t ninputs, nlinks, noutputs, input_room, link_room, output_room;
    int sources; /* of each output */
    bool shares_computing;
    int buffers;
    int64_t longest;
};

static struct file_range range_of(struct cell cell)
{
    struct file_range range = cell.share->range;
    range_skip(&range, cell.offset);
    return range;
}

static int add_link(struct work *work, struct link link)
{
    int err = grow(&work->links, &work->link_room, work->nlinks + 1, sizeof link);
    if (!err)
        work->links[work->nlinks++] = link;
    return err;
}

/* The row of the matrix, times the inverse of the input rows. Any rows of a Cauchy code have one.
 */
static void find_coefficients(int cells, int sources, const int *rows, int row,
                              unsigned char *tables)
{
    unsigned char code[MAX_GROUP * MAX_GROUP], known[MAX_GROUP * MAX_GROUP],
        inverse[MAX_GROUP * MAX_GROUP];
    unsigned char coefficients[MAX_GROUP] = {0};
    gf_gen_cauchy1_matrix(code, cells, sources);
    for (ptrdiff_t i = 0; i < sources; i++)
        memcpy(known + i * sources, code + (ptrdiff_t)rows[i] * sources, sources);
    (void)gf_invert_matrix(known, inverse, sources);
    for (int i = 0; i < sources; i++)
        for (int k = 0; k < sources; k++)
            coefficients[i] ^= gf_mul(code[row * sources + k], inverse[k * sources + i]);
    ec_init_tables(sources, 1, coefficients, tables);
}

/* `read_into` has the buffer of each cell that this member reads, or -1 so far. */
static int link_cells(struct work *work, int rank, struct cell from, int maker, int64_t size,
                      int key, int *read_into, int *buffer)
{
    int sender = from.share->member;
    if (sender == rank && size && *read_into < 0) {
        if (grow(&work->inputs, &work->input_room, work->ninputs + 1, sizeof *work->inputs))
            return -ENOMEM;
        *read_into = work->buffers++;
        work->inputs[work->ninputs++] = (struct input){range_of(from), from.size, *read_into};
    }
    *buffer = sender == rank && size ? *read_into : maker == rank ? work->buffers++ : -1;
    if (!size || (sender == rank) == (maker == rank))
        return 0;
    return add_link(
        work,
        (struct link){
            {sender == rank ? maker : sender, sender == rank, NULL, size}, key, *buffer, false});
}

/* The member that computes a cell. */
static int choose_maker(const struct work *work, const struct cell *cells, const int *rows, int row)
{
    for (int i = 0; work->shares_computing && i < work->sources; i++) {
        const struct cell *input = &cells[rows[(row + i) % work->sources]];
        if (input->size)
            return input->share->member;
    }
    return cells[row].share->member;
}

static int plan_stripe(struct work *work, int rank, const struct cell *cells, int count, int stripe)
{
    int rows[MAX_GROUP] = {0}, read_into[MAX_GROUP], err = 0;
    memset(read_into, -1, sizeof read_into);
    choose_inputs(cells, count, work->sources, rows);
    for (int row = 0; !err && row < count; row++) {
        struct cell to = cells[row];
        if (!to.share->is_made || !to.size)
            continue;
        int maker = choose_maker(work, cells, rows, row), owner = to.share->member;
        int key = (stripe * MAX_GROUP + row) * MAX_GROUP;
        struct output output = {maker == rank, owner == rank, .sums = to.share->sums,
                                .size = to.size};
        work->longest = max64(work->longest, to.size);
        for (int i = 0; !err && i < work->sources; i++) {
            output.sizes[i] = cells[rows[i]].size;
            err = link_cells(work, rank, cells[rows[i]], maker, min64(output.sizes[i], to.size),
                             key + i, &read_into[i], &output.buffers[i]);
        }
        if (err || (!output.computes && !output.stores))
            continue;
        output.buffer = work->buffers++;
        if (output.stores)
            output.range = range_of(to);
        if (output.computes)
            find_coefficients(count, work->sources, rows, row, output.tables);
        struct transfer result = {output.computes ? owner : maker, output.computes, NULL, to.size};
        if (maker != owner)
            err = add_link(work, (struct link){result, key, output.buffer, true});
        if (!err &&
            !(err = grow(&work->outputs, &work->output_room, work->noutputs + 1, sizeof output)))
            work->outputs[work->noutputs++] = output;
    }
    return err;
}

static int by_peer_and_key(const void *left, const void *right)
{
    const struct link *a = left, *b = right;
    return a->transfer.sends != b->transfer.sends ? a->transfer.sends - b->transfer.sends
           : a->transfer.peer != b->transfer.peer ? a->transfer.peer - b->transfer.peer
                                                  : a->key - b->key;
}

static int plan_work(struct work *work, int rank, const struct coding *coding, int layers)
{
    struct cell cells[MAX_GROUP];
    int size = coding->group->size, err = 0;
    work->sources = size - layers;
    for (int stripe = 0; !err && stripe < size; stripe++)
        if (list_cells(coding, layers, stripe, cells))
            err = plan_stripe(work, rank, cells, size, stripe);
    sort(work->links, work->nlinks, sizeof *work->links, by_peer_and_key);
    return err;
}

/* The same slice of every cell. */
struct round {
    int64_t at, size;
    unsigned char *buffers;
    void **slices; /* by buffer: that buffer, or the place in a mirror that stands for it */
    struct transfer *transfers;
};

static int64_t part_in(const struct round *round, int64_t cell_size)
{
    return max64(0, min64(round->size, cell_size - round->at));
}

/* Padding never meets a mirror: only a writer has one, and it computes from what it receives. */
static void compute_slice(const struct work *work, struct output *output, const struct round *round)
{
    unsigned char *sources[MAX_GROUP], *made = round->slices[output->buffer];
    int64_t size = part_in(round, output->size);
    if (!size)
        return;
    for (int i = 0; i < work->sources; i++) {
        int64_t known = min64(size, part_in(round, output->sizes[i]));
        sources[i] = round->slices[output->buffers[i]];
        memset(sources[i] + known, 0, size - known);
    }
    ec_encode_data((int)size, work->sources, 1, output->tables, sources, &made);
    vectors_clear();
}

static int store_slice(struct output *output, const struct round *round)
{
    const unsigned char *made = round->slices[output->buffer];
    int64_t size = part_in(round, output->size);
    int err = size && output->sums ? contents_add_bytes(output->sums, made, size) : 0;
    return range_write(&output->range, err, made, size);
}

static int transfer_slices(struct team *team, const struct work *work, const struct round *round,
                           bool results)
{
    size_t count = 0;
    for (const struct link *it = work->links; it < work->links + work->nlinks; it++) {
        struct transfer transfer = {it->transfer.peer, it->transfer.sends,
                                    round->slices[it->buffer], part_in(round, it->transfer.size)};
        if (transfer.size && it->is_result == results)
            round->transfers[count++] = transfer;
    }
    return team_transfer(team, round->transfers, count);
}

/* A member that has failed goes on sending, whatever its buffers hold. */
static int run_round(struct team *team, int err, struct work *work, const struct round *round)
{
    for (int i = 0; i < work->buffers; i++)
        round->slices[i] = round->buffers + i * round->size;
    for (struct input *it = work->inputs; it < work->inputs + work->ninputs; it++)
        err = range_read(&it->range, err, &round->slices[it->buffer], part_in(round, it->size));
    err = first_error(err, transfer_slices(team, work, round, false));
    for (size_t i = 0; !err && i < work->noutputs; i++)
        if (work->outputs[i].computes)
            compute_slice(work, &work->outputs[i], round);
    if (work->shares_computing)
        err = first_error(err, transfer_slices(team, work, round, true));
    for (size_t i = 0; !err && i < work->noutputs; i++)
        err = work->outputs[i].stores ? store_slice(&work->outputs[i], round) : 0;
    return err;
}

static int close_files(const struct coding *coding, int layers)
{
    int err = 0;
    for (int i = 0; i < coding->group->size * (layers + 1); i++)
        if (coding->shares[i].range.part)
            err = part_rest(coding->shares[i].range.part, err);
    return err;
}

/* Collective. `coding` is NULL on a member that has no part in any just now. */
static int run_at_once(struct team *team, int err, const struct coding *coding, int layers,
                       bool recovers)
{
    enum { BUFFERS, BYTES };
    struct work work = {.shares_computing = recovers};
    if (!err && coding)
        err = plan_work(&work, team->rank, coding, layers);
    struct maxima most = {.of = {[BUFFERS] = work.buffers, [BYTES] = work.longest}};
    err = team_exchange_many(team, err, NULL, &most);

    /* Larger slices do not stay in the cache together, and smaller ones cost more waits. */
    int64_t slice = slice_size(team, most.of[BUFFERS], 512 * KiB);
    struct round round = {.size = min64(slice, most.of[BYTES])};
    if (!err && round.size) {
        if (ALLOCATE(round.transfers, work.nlinks) || ALLOCATE(round.slices, work.buffers) ||
            allocate_pages(&round.buffers, work.buffers * round.size))
            err = -ENOMEM;
        err = team_agree(team, err);
        for (int64_t end = err ? 0 : most.of[BYTES]; round.at < end; round.at += round.size)
            err = run_round(team, err, &work, &round);
        err = team_agree(team, first_error(err, coding ? close_files(coding, layers) : 0));
    }
    free(round.transfers);
    free((void *)round.slices);
    free(round.buffers);
    free(work.inputs);
    free(work.links);
    free(work.outputs);
    return err;
}

/* A member works on one coding at a time. Gives the first turn in which all of this one's are free.
 */
static int take_turn(const struct coding *coding, int layers, int *free_from, int rank,
                     bool *takes_part)
{
    const struct share *end = coding->shares + (ptrdiff_t)coding->group->size * (layers + 1);
    int turn = 0;
    *takes_part = false;
    for (const struct share *it = coding->shares; it < end; it++)
        if (it->member >= 0 && free_from[it->member] > turn)
            turn = free_from[it->member];
    for (const struct share *it = coding->shares; it < end; it++)
        if (it->member >= 0) {
            free_from[it->member] = turn + 1;
            *takes_part |= it->member == rank;
        }
    return turn;
}

int codings_run(struct team *team, int err, const struct coding *codings, size_t count, int layers,
                bool recovers)
{
    int *free_from = NULL, turns = 0;
    size_t *own = NULL; /* by turn: a coding, counted from 1 */
    if (!err)
        err = first_error(ALLOCATE(free_from, team->size), ALLOCATE(own, count));
    for (size_t i = 0; !err && i < count; i++) {
        bool takes_part;
        int turn = take_turn(&codings[i], layers, free_from, team->rank, &takes_part);
        own[turn] = takes_part ? i + 1 : own[turn];
        turns = (int)max64(turns, turn + 1);
    }
    /* After an error anywhere, all leave after the first turn. */
    int turn = 0;
    do
        err = run_at_once(team, err, !err && own[turn] ? &codings[own[turn] - 1] : NULL, layers,
                          recovers);
    while (!err && ++turn < turns);
    free(free_from);
    free(own);
    return err;
}
