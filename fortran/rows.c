/* The procedures of type(sion_state) for sets of rows. A rank that cannot make a collective call as
 * the program has asked gives up, and then makes it without rows, so that the ranks stay in step.
 */
#include "buffer.h"
#include "elements.h"
#include "indices.h"
#include "integers.h"
#include "text.h"

/* Gives the integers for the caller to free, or NULL. */
static sion_int64 *copy_integers(const char *name, const struct argument *from, int64_t count)
{
    sion_int64 *copy = (void *)allocate_copy(product(count, sizeof *copy));
    if (copy && take_integers(name, from, count, copy)) {
        free(copy);
        return NULL;
    }
    return copy;
}

void fsion_state_rows_by_id_(object self, char *set_name, const struct descriptor *ids,
                             const struct descriptor *owned, size_t name_length)
{
    const struct io *io = *self;
    struct name name = name_of(set_name, name_length);
    struct argument argument = argument_of(ids);
    struct elements it;
    struct entry *set = NULL;
    if (!elements_of("ids", &argument, &it))
        set = passes_next(io->passes, NULL, name.text, 0, it.count);
    if (set && !set->is_new)
        return;
    bool is_in_place = it.type == SION_TYPE_INT64 && !it.section.rank;
    sion_int64 *copy = set && !is_in_place ? copy_integers("ids", &argument, it.count) : NULL;
    int64_t rows = set && (is_in_place || copy) ? it.count : -1;
    if (rows < 0)
        give_up(io);
    if (!sion_rows_by_id(io->sid, name.text,
                         owned && rows >= 0 ? take_integer("owned", owned) : max64(rows, 0),
                         max64(rows, 0), copy ? copy : (void *)it.section.base))
        rows = -1;
    if (set)
        set->rows = rows;
    free(copy);
}

/* The program's function takes real(8) or integer(8) values, which have the same size. */
struct ownership {
    int (*owner)(const void *row);
    int width;
};

static void find_owners(sion_int64 rows, const void *values, int *ranks, void *context)
{
    const struct ownership *it = context;
    for (sion_int64 row = 0; row < rows; row++)
        ranks[row] = it->owner((const int64_t *)values + row * it->width);
}

static int note_owners(struct entry *set, struct text column, int owners, int type, int width)
{
    if (owners != (column.chars != NULL))
        return refuse("set %.200s needs a column and one function for its owners, or neither",
                      set->name);
    set->owners = (struct owners_column){owners ? trimmed_copy(column) : NULL, type, width, false};
    return owners && !set->owners.name ? out_of_memory() : 0;
}

void fsion_state_rows_by_owner_(object self, char *set_name, const struct descriptor *rows,
                                char *column, int (*owner)(const void *), const int *width,
                                int (*integer_owner)(const void *), size_t name_length,
                                size_t column_length)
{
    const struct io *io = *self;
    struct name name = name_of(set_name, name_length);
    struct ownership ownership = {owner ? owner : integer_owner, width ? *width : 1};
    int type = owner ? SION_TYPE_FLOAT64 : SION_TYPE_INT64;
    bool restores = io->passes->restores;
    struct entry *set = passes_next(io->passes, NULL, name.text, 0, 0);
    if (!set || set->is_new) {
        if (!set || note_owners(set, (struct text){column, column_length},
                                !!owner + !!integer_owner, type, ownership.width))
            give_up(io);
        /* A save would demand the very type of the column, which may be a narrower one. */
        const char *by = set && restores ? set->owners.name : NULL;
        int64_t count =
            sion_rows_by_owner(io->sid, name.text, restores ? 0 : take_integer("rows", rows), by,
                               type, ownership.width, by ? find_owners : NULL, &ownership);
        if (set)
            set->rows = count;
    }
    if (restores && set && set->rows >= 0 && give_integer("rows", rows, set->rows)) {
        set->rows = -1;
        give_up(io);
    }
}

static bool widens_to(int from, int to)
{
    return from == to || from == SION_TYPE_INT8 || from == SION_TYPE_INT16 ||
           from == SION_TYPE_INT32 || (from == SION_TYPE_FLOAT32 && to == SION_TYPE_FLOAT64);
}

/* The bytes from one row to the next, or 0 if C cannot take the rows where they lie. */
static int64_t stride_of(const struct elements *it, int64_t width)
{
    const struct section *section = &it->section;
    return it->size == element_size(it->type) && section->rank == 1 &&
                   section->run == width * it->size && section->stride[0] > section->run &&
                   section->stride[0] <= INT32_MAX
               ? section->stride[0]
               : 0;
}

static int save_column(int sid, struct entry *set, const char *name, const struct elements *it,
                       int width)
{
    struct owners_column *owners = &set->owners;
    int64_t stride = stride_of(it, width);
    char *data = it->section.base, *copy = NULL;
    int err = stride ? 0 : elements_pack(it, &data, &copy);
    if (!err)
        (void)sion_column(sid, set->name, name, it->type, width, data, stride);
    if (owners->name && !strcmp(owners->name, name))
        owners->is_saved = width == owners->width && widens_to(it->type, owners->type);
    free(copy);
    return err;
}

static int describe_column(const struct io *io, struct entry *set, const char *name,
                           const struct argument *argument)
{
    struct elements it;
    struct entry *entry;
    int64_t rows = max64(set->rows, 0);
    if (!rows && !argument->base)
        return 0;
    int err = elements_of(name, argument, &it);
    if (err || !argument->rank)
        return err ? err : refuse("column %.200s/%.200s must be an array", set->name, name);
    int64_t width = count_of(argument, argument->rank - 1);
    int64_t room = max64(argument->extent[argument->rank - 1], 0);
    if (room < rows)
        return refuse("column %.200s/%.200s has %" PRId64
                      " rows in its last dimension, and the set "
                      "has %" PRId64,
                      set->name, name, room, rows);
    if (width > INT32_MAX)
        return refuse("column %.200s/%.200s is too wide", set->name, name);
    it.count = rows * width;
    if (!io->passes->restores)
        return save_column(io->sid, set, name, &it, (int)width);
    if (!(err = elements_deliver(io, set, name, &it, false, &entry)) && entry)
        (void)sion_column(io->sid, set->name, name, it.type, (int)width, entry->data, 0);
    return err;
}

void fsion_state_column_(object io, char *set_name, char *name, const struct descriptor *data,
                         size_t set_length, size_t name_length)
{
    struct argument argument = argument_of(data);
    struct entry *set = passes_set((*io)->passes, name_of(set_name, set_length).text);
    if (!set || describe_column(*io, set, name_of(name, name_length).text, &argument))
        give_up(*io);
}

/* Gives a set's offsets as C counts them, for the caller to free; or NULL. */
static sion_int64 *take_offsets(const struct entry *set, const struct argument *from)
{
    int64_t rows = max64(set->rows, 0);
    sion_int64 *offsets = copy_integers("offsets", from, rows ? rows + 1 : 0);
    for (int64_t row = rows; offsets && rows && row >= 0; row--) {
        if (offsets[row] < (row ? offsets[row - 1] : FIRST_INDEX)) {
            (void)refuse("the offsets of set %.200s must rise from 1 on, but number %" PRId64
                         " is %lld",
                         set->name, row + FIRST_INDEX, offsets[row]);
            free(offsets);
            return NULL;
        }
        offsets[row] = max64(offsets[row], 0) - FIRST_INDEX;
    }
    return offsets;
}

/* After a failure all rows are empty, so that the program allocates nothing for them. */
static int restore_offsets(int sid, const struct entry *set, const char *name,
                           const struct argument *to)
{
    int64_t rows = set->rows;
    int64_t room = section_of(to).bytes / max64(to->size, 1);
    int64_t count = rows > 0 ? rows + 1 : rows < 0 ? room : min64(room, 1);
    sion_int64 *offsets = (void *)allocate_copy(product(count + 1, sizeof *offsets));
    /* A set that was refused here may have rows in C, and more than there is room for. */
    bool has_failed =
        sion_ragged_offsets(sid, set->name, name, rows < 0 ? NULL : offsets) < 0 || rows < 0;
    if (!offsets)
        return -ENOMEM;
    for (int64_t i = 0; i < count; i++)
        offsets[i] = FIRST_INDEX + (has_failed ? 0 : offsets[i]);
    int err = give_integers("offsets", to, count, offsets);
    free(offsets);
    return err;
}

static int refuse_scalar_offsets(const struct entry *set, const struct argument *offsets)
{
    return offsets->rank || !offsets->base
               ? 0
               : refuse("the offsets of set %.200s must be an array", set->name);
}

void fsion_state_ragged_offsets_(object self, char *set_name, char *name,
                                 const struct descriptor *offsets, size_t set_length,
                                 size_t name_length)
{
    const struct io *io = *self;
    struct name of = name_of(set_name, set_length), column = name_of(name, name_length);
    struct argument argument = argument_of(offsets);
    const struct entry *set = passes_set(io->passes, of.text);
    int err = set ? refuse_scalar_offsets(set, &argument) : REFUSED;
    argument.may_be_assumed_size = false; /* so that its end is checked */
    if (!err && io->passes->restores) {
        if (restore_offsets(io->sid, set, column.text, &argument))
            give_up(io);
        return;
    }
    sion_int64 *in_c = err ? NULL : take_offsets(set, &argument);
    if (!in_c)
        give_up(io);
    (void)sion_ragged_offsets(io->sid, of.text, column.text, in_c);
    free(in_c);
}

/* Takes over the offsets if C needs them for longer. */
static int describe_ragged(const struct io *io, const struct entry *set, const char *name,
                           sion_int64 **offsets, const struct argument *argument)
{
    struct elements it;
    struct entry *entry;
    int64_t first = set->rows > 0 ? **offsets : 0, end = set->rows > 0 ? (*offsets)[set->rows] : 0;
    if (set->rows <= 0 && !argument->base)
        return 0;
    int err = elements_of(name, argument, &it);
    if (err)
        return err;
    if (it.count < end)
        return refuse("column %.200s/%.200s has %" PRId64
                      " elements, and its offsets need %" PRId64,
                      set->name, name, it.count, end);
    it.count = end;
    if (!io->passes->restores) {
        char *data, *copy;
        if (!(err = elements_pack(&it, &data, &copy)))
            (void)sion_ragged_column(io->sid, set->name, name, it.type, *offsets, data);
        free(copy);
    } else if (!(err = elements_deliver(io, set, name, &it, first > 0, &entry)) && entry) {
        (void)sion_ragged_column(io->sid, set->name, name, it.type, *offsets, entry->data);
        entry->offsets = *offsets;
        *offsets = NULL;
    }
    return err;
}

void fsion_state_ragged_column_(object io, char *set_name, char *name,
                                const struct descriptor *offsets, const struct descriptor *data,
                                size_t set_length, size_t name_length)
{
    struct argument table = argument_of(offsets), argument = argument_of(data);
    const struct entry *set = passes_set((*io)->passes, name_of(set_name, set_length).text);
    table.may_be_assumed_size = false;
    sion_int64 *in_c =
        set && !refuse_scalar_offsets(set, &table) ? take_offsets(set, &table) : NULL;
    if (!in_c || describe_ragged(*io, set, name_of(name, name_length).text, &in_c, &argument))
        give_up(*io);
    free(in_c);
}
