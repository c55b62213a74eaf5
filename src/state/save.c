/* Saving a field as an array, a per-rank entry as a list, and a value as an attribute of the
 * container. Values wait for the end, where as a rule one member writes them for all. */
#include "state/state.h"

#include "background/recorder.h"
#include "format/crc.h"

int save_field(struct state *state, const struct description *description, const struct view *view)
{
    const struct description *it = description;
    uint64_t whole =
        crc64(it->type + (uint64_t)it->ndims * UINT32_MAX, it->shape, sizeof it->shape);
    uint64_t box = crc64(crc64(1, it->start, sizeof it->start), it->count, sizeof it->count);
    bool is_empty = !view_bounds(view, NULL, &(struct region){0});
    int err = use_name(state, AS_FIELD, it->name, whole, is_empty ? 0 : box);
    return err ? err : write_or_record_box(state->container, description, view);
}

int save_value(struct state *state, const struct attribute *value)
{
    struct buffer bytes = {0};
    attribute_put(&bytes, value);
    put64(&state->values, bytes.size);
    put(&state->values, bytes.data, bytes.size);
    int err = first_error(buffer_status(&bytes), buffer_status(&state->values));
    if (!err)
        err = use_name(state, AS_VALUE, value->name, crc64(1, bytes.data, bytes.size), 0);
    buffer_free(&bytes);
    return err;
}

int save_mark(struct state *state, const char *list, const char *mark, int64_t number)
{
    return write_or_record_attribute(
        state->container,
        &(struct attribute){list, mark, .big_endian = HOST_IS_BIG_ENDIAN, .type = SION_TYPE_INT64,
                            .count = 1, .values = &number});
}

int save_per_rank(struct state *state, const struct description *list, const struct view *view)
{
    /* An empty share has no say in the type. */
    int err =
        use_name(state, AS_PER_RANK, list->name, list->count[0] ? (uint32_t)list->type : 0, 0);
    if (!err)
        err = write_or_record_box(state->container, list, view);
    return err ? err : save_mark(state, list->name, RANKS, state_team(state)->size);
}

int save_wait(struct state *state, int err)
{
    return state_meet(state, err, TO_WAIT, NULL, NULL);
}

static int write_values(struct state *state, int err)
{
    struct team *team = state_team(state);
    bool same;
    err = team_compare(team, err, err ? 0 : number_of_bytes(state->values.data, state->values.size),
                       &same);
    if (same && team->rank != ROOT)
        return err;
    for (struct reader rest = reader_of(&state->values); !err && rest.left;) {
        struct reader one = {.left = take64(&rest)};
        struct attribute value;
        one.next = view(&rest, one.left);
        if (!(err = attribute_take(&one, &value)))
            err = write_or_record_attribute(state->container, &value);
    }
    return err;
}

int save_finish(struct state *state)
{
    int err = state_check(state);
    err = state_meet(state, err ? err : saved_sets_end(state), AT_END, NULL, NULL);
    if (state->is_apart)
        return err;
    return write_values(state, saved_sets_check_ids(state, uses_check(state, err)));
}
