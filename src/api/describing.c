/* The public calls of a describing function. They print nothing: the end of the checkpoint does. */
#include "api/call.h"

#include "array/select.h"
#include "state/state.h"

/* Sets *state only if the call can go on to its collective part. */
static int begin(int sid, struct container **container, struct state **state)
{
    int err = call_begin(sid, A_STREAM | MAY_RECORD, container);
    *state = *container && !is_inherited(*container) ? (*container)->state : NULL;
    if (!err && !*state)
        return refuse("this call is for the handle that a describing function gets, from "
                      "sion_series_restore or sion_series_step");
    if (!err && !(*container)->overview.keyval)
        return refuse("a state is made of arrays and attributes, which keyval=no rules out");
    return err;
}

/* For a call that is not collective. */
static int begin_alone(int sid, struct container **container, struct state **state)
{
    int err = begin(sid, container, state);
    return err || is_restoring(*state) ? err : state_check(*state);
}

int64_t call_end_described(struct container *container, int err, const char *name, int64_t result,
                           int failure)
{
    struct state *state = container ? container->state : NULL;
    if (state && err == -E_FOLLOWS) {
        error_forget();
        return call_end(container, 0, failure, failure);
    }
    if (state && err == REFUSED && is_restoring(state))
        mismatch_note(state, name);
    else
        call_reject_after(container, err);
    return call_end(container, err, result, failure);
}

static int end(struct container *container, int err, const char *name)
{
    return (int)call_end_described(container, err, name, SION_SUCCESS, SION_NOT_SUCCESS);
}

int sion_field(int sid, const char *name, int type, const sion_box *box, void *data)
{
    struct container *container;
    struct state *state;
    struct description field;
    struct view view;
    int err = begin_alone(sid, &container, &state);
    if (!err && box && !(err = select_box(name, type, box, data, &field, &view)))
        err = (is_restoring(state) ? restore_field : save_field)(state, &field, &view);
    return end(container, err, name);
}

static int describe_value(int sid, struct attribute value,
                          int restore(struct state *, const struct attribute *))
{
    struct container *container;
    struct state *state;
    value.array = "";
    value.big_endian = HOST_IS_BIG_ENDIAN;
    int err = begin_alone(sid, &container, &state);
    if (!err && !(err = check_name("value", value.name)) && !(err = attribute_check(&value)))
        err = (is_restoring(state) ? restore : save_value)(state, &value);
    return end(container, err, value.name);
}

int sion_value(int sid, const char *name, int type, sion_int64 count, void *data)
{
    return describe_value(
        sid, (struct attribute){.name = name, .type = type, .count = count, .values = data},
        restore_value);
}

int sion_expect(int sid, const char *name, int type, sion_int64 count, const void *data)
{
    return describe_value(
        sid, (struct attribute){.name = name, .type = type, .count = count, .values = data},
        restore_expect);
}

int sion_per_rank(int sid, const char *name, int type, sion_int64 count, void *data)
{
    struct container *container;
    struct state *state;
    struct description list;
    struct view view;
    int err = begin_alone(sid, &container, &state);
    /* A list cannot have the type of a text. */
    type = type == SION_TYPE_TEXT ? SION_TYPE_UINT8 : type;
    if (!err && !(err = select_share(name, type, count, data, &list, &view)))
        err = (is_restoring(state) ? restore_per_rank : save_per_rank)(state, &list, &view);
    return end(container, err, name);
}

int sion_wait(int sid)
{
    struct container *container;
    struct state *state;
    int err = begin(sid, &container, &state);
    if (state)
        err = is_restoring(state) ? restore_wait(state, err, TO_WAIT) : save_wait(state, err);
    return end(container, err, NULL);
}

int sion_restoring(int sid)
{
    struct container *container;
    int err = call_begin(sid, ANY_HANDLE | MAY_RECORD, &container);
    return (int)call_end(container, err, !err && container->mode.reads, 0);
}

int sion_has(int sid, const char *name)
{
    struct container *container;
    struct state *state;
    int err = begin(sid, &container, &state);
    if (!err)
        err = check_name("part of the state", name);
    bool has = !err && (!is_restoring(state) || can_restore(container, name));
    return (int)call_end_described(container, err, name, has, 0);
}

int sion_abandon(int sid, const char *reason)
{
    struct container *container;
    struct state *state;
    int err = begin(sid, &container, &state);
    if (!err)
        (void)end(container, refuse("%.700s", reason && *reason ? reason : "the program gave up"),
                  NULL);
    return err ? end(container, err, NULL) : SION_SUCCESS;
}

static int check_rows(const char *set, int64_t owned, int64_t rows)
{
    if (owned >= 0 && owned <= rows && rows <= MOST_ROWS)
        return 0;
    return owned == rows ? refuse("set %.200s can have 0 to %d rows on a rank, not %" PRId64, set,
                                  MOST_ROWS, rows)
                         : refuse("set %.200s cannot have %" PRId64
                                  " rows on a rank, and own %" PRId64 " of them",
                                  set, rows, owned);
}

int sion_rows_by_id(int sid, const char *set, sion_int64 owned, sion_int64 rows,
                    const sion_int64 *ids)
{
    struct container *container;
    struct state *state;
    int err = begin(sid, &container, &state);
    if (!err && !(err = check_name("set", set)) && !(err = check_rows(set, owned, rows)) && rows &&
        !ids)
        err = refuse("the ids of set %.200s are NULL", set);
    if (state)
        err = (is_restoring(state) ? restore_rows_by_id : save_rows_by_id)(state, err, set, owned,
                                                                           rows, ids);
    return end(container, err, set);
}

/* Checks a column whose other fields are set, and gives it its name. */
static int check_column(struct column *it, const char *column, bool is_ragged, size_t stride)
{
    int err = name_column(it->set, column, &it->name);
    const char *name = it->name.text;
    if (err || !is_element_type(it->type))
        return err ? err : refuse("column %.200s: %d is not a type", name, it->type);
    if (is_ragged)
        return 0;
    int64_t size = it->width * element_size(it->type);
    if (it->width < 1 || size > INT_MAX)
        return refuse("column %.200s cannot have the width %" PRId64, name, it->width);
    if (stride > INT_MAX || (stride && (int64_t)stride < size))
        return refuse("the rows of column %.200s have %" PRId64 " bytes, and cannot lie %zu apart",
                      name, size, stride);
    it->stride = stride ? (int64_t)stride : size;
    return 0;
}

sion_int64 sion_rows_by_owner(int sid, const char *set, sion_int64 rows, const char *column,
                              int type, int width, sion_owner *owner, void *context)
{
    struct container *container;
    struct state *state;
    struct ownership ownership = {{set, .type = type, .width = width}, owner, context};
    int64_t count = rows;
    int err = begin(sid, &container, &state);
    if (!err && !(err = check_name("set", set)) && !is_restoring(state))
        err = check_rows(set, rows, rows);
    if (!err && owner)
        err = check_column(&ownership.column, column, false, 0);
    if (state)
        err = (is_restoring(state) ? restore_rows_by_owner
                                   : save_rows_by_owner)(state, err, set, &ownership, &count);
    return call_end_described(container, err, set, count, -1);
}

static int describe_column(int sid, struct column *it, const char *column, bool is_ragged,
                           size_t stride)
{
    struct container *container;
    struct state *state;
    int err = begin_alone(sid, &container, &state);
    if (!err && !(err = check_column(it, column, is_ragged, stride)))
        err = (is_restoring(state) ? restore_column : save_column)(state, it);
    return end(container, err, it->name.text);
}

int sion_column(int sid, const char *set, const char *column, int type, int width, void *first,
                size_t stride)
{
    return describe_column(sid, &(struct column){set, .type = type, .width = width, .data = first},
                           column, false, stride);
}

int sion_ragged_column(int sid, const char *set, const char *column, int type,
                       const sion_int64 *offsets, void *data)
{
    return describe_column(sid,
                           &(struct column){set, .type = type, .data = data, .offsets = offsets},
                           column, true, 0);
}

sion_int64 sion_ragged_offsets(int sid, const char *set, const char *column, sion_int64 *offsets)
{
    struct container *container;
    struct state *state;
    struct column it = {set, .offsets = offsets};
    int64_t last = -1;
    int err = begin(sid, &container, &state);
    if (!err)
        err = name_column(set, column, &it.name);
    if (state)
        err = (is_restoring(state) ? restore_offsets : save_offsets)(state, err, &it, &last);
    return call_end_described(container, err, it.name.text, last, -1);
}
