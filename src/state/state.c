/* What saving and restoring have in common.
 *
 * A describing function may return early on one member, as after an exception, while the others go
 * on to a collective call. So its end is a meeting too. Members that meet in different calls all
 * know so, and from then on their calls fail without communication. */
#include "state/state.h"

#include <stdio.h>

#include "format/crc.h"

int check_name(const char *noun, const char *name)
{
    return name && *name && strnlen(name, MAX_ARRAY_NAME + 1) <= MAX_ARRAY_NAME
               ? 0
               : refuse("the name of a %s has 1 to %d bytes", noun, MAX_ARRAY_NAME);
}

int name_column(const char *set, const char *column, struct list_name *name)
{
    int err = check_name("set", set);
    if (err || (err = check_name("column", column)))
        return err;
    if (strchr(column, '/'))
        return refuse("the name of column %.200s has a slash", column);
    size_t room = MAX_ARRAY_NAME - strlen(LENGTHS);
    return (size_t)snprintf(name->text, sizeof name->text, "%s/%s", set, column) <= room
               ? 0
               : refuse("the name %.200s has more than %zu bytes", name->text, room);
}

struct list_name lengths_name(const char *column)
{
    struct list_name name;
    (void)snprintf(name.text, sizeof name.text, "%.*s" LENGTHS, MAX_ARRAY_NAME, column);
    return name;
}

int check_offsets(const struct column *ragged, int64_t rows)
{
    const sion_int64 *offsets = ragged->offsets;
    if (rows && !offsets)
        return refuse("the offsets of column %.200s are NULL", ragged->name.text);
    for (int64_t row = 0; row < rows; row++)
        if (offsets[row] < 0 || offsets[row + 1] < offsets[row])
            return refuse("the offsets of column %.200s must rise from 0 on, but row %" PRId64
                          " goes from %lld to %lld",
                          ragged->name.text, row, offsets[row], offsets[row + 1]);
    return 0;
}

int refuse_lengths(const char *column)
{
    return damaged(NULL, "damaged column %.200s: the lengths of its rows do not add up", column);
}

int state_check(const struct state *state)
{
    const struct error *fault = &state->container->fault;
    return fault->code ? error_adopt(fault) : 0;
}

int state_meet(struct state *state, int err, enum meeting meeting, const char *name,
               int64_t *maximum)
{
    enum { CALL, NEGATED_CALL, HAS_MISMATCH, NUMBER };
    if (state->is_apart)
        return err ? err : state_follow();
    int64_t call = meeting + (name ? number_of_text(name) : 0);
    struct maxima all = {{call, INT64_MAX - call, state->nmismatches > 0, maximum ? *maximum : 0}};
    state_team(state)->call = IN_DESCRIPTION;
    err = team_exchange_many(state_team(state), err ? err : state_check(state), NULL, &all);
    if (maximum)
        *maximum = all.of[NUMBER];
    state->is_apart = all.of[CALL] != INT64_MAX - all.of[NEGATED_CALL];
    if (err || !state->is_apart)
        return err;
    return all.of[HAS_MISMATCH]
               ? state_follow()
               : refuse("the ranks make different collective calls in the describing function; all "
                        "must name the same sets and offsets, and wait, in the same order");
}

/* Chooses the error of a restore. A failed read comes before the list of mismatches, which it may
 * have caused. The list comes before a refusal or a rejection, which a mismatch may have caused. */
static int finish_restore(struct state *state)
{
    int err = unless(E_FOLLOWS, restore_wait(state, 0, AT_END));
    if (err == REFUSED || err == -E_MISMATCH)
        mismatch_note(state, "");
    struct error failure = error_take();
    if (!err || state->container->fault.code)
        failure = state->container->fault;
    int code = failure.code;
    err = mismatches_report(state);
    if (!code || (err && (code == REFUSED || code == -E_MISMATCH || code == -E_REJECTED)))
        return err;
    error_restore(&failure);
    return code;
}

int state_finish(struct state *state)
{
    return is_restoring(state) ? finish_restore(state) : save_finish(state);
}

void state_free(struct state *state, bool restores)
{
    (restores ? restored_sets_free : saved_sets_free)(state);
    fields_free(state);
    buffer_free(&state->uses);
    buffer_free(&state->names);
    buffer_free(&state->values);
    buffer_free(&state->mismatches);
}
