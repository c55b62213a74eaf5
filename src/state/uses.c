/* Each name must stand for one thing: on each member, and among them.
 *
 * As a rule all members use the same names, which one checksum shows. Otherwise each name has a
 * clerk, who hears from all that use it. */
#include "state/state.h"

#include "format/crc.h"

struct use {
    union {
        size_t name_at; /* in the state's names, as long as those may move */
        const char *name;
    };
    uint64_t meaning, box;
    int32_t kind, member;
};

static const char *const nouns[] = {[AS_FIELD] = "a field",
                                    [AS_VALUE] = "a value",
                                    [AS_PER_RANK] = "a per-rank entry",
                                    [AS_SET] = "a set",
                                    [AS_COLUMN] = "a column"};

static struct use *uses_in(const struct buffer *uses, size_t *count)
{
    *count = uses->size / sizeof(struct use);
    return (void *)uses->data;
}

int use_name(struct state *state, enum use_kind kind, const char *name, uint64_t meaning,
             uint64_t box)
{
    size_t count;
    const struct use *uses = uses_in(&state->uses, &count);
    struct use use = {{state->names.size}, meaning, box, kind, state_team(state)->rank};
    if (count && !strcmp(name, state->names.data + uses[count - 1].name_at))
        use.name_at = uses[count - 1].name_at;
    else
        put_text(&state->names, name);
    if (!state->names.failed)
        put(&state->uses, &use, sizeof use);
    return first_error(buffer_status(&state->names), buffer_status(&state->uses));
}

static int by_name(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    int order = a->name == b->name ? 0 : strcmp(a->name, b->name);
    return order                    ? order
           : a->member != b->member ? compare64(a->member, b->member)
                                    : (a->box > b->box) - (a->box < b->box);
}

static int check_on_one_member(const struct use *a, const struct use *b)
{
    if (a->kind != AS_FIELD || b->kind != AS_FIELD)
        return refuse("the name %.200s is given to %s, and again to %s", a->name, nouns[a->kind],
                      nouns[b->kind]);
    if (a->meaning != b->meaning)
        return refuse("the name %.200s is given to fields of different types or shapes", a->name);
    return a->box && a->box == b->box
               ? refuse("field %.200s is given the same box twice; is it the name of two fields?",
                        a->name)
               : 0;
}

static int check_on_two_members(const struct use *a, const struct use *b)
{
    static const char *const differences[] = {[AS_FIELD] = "types or shapes for field",
                                              [AS_VALUE] = "values for",
                                              [AS_PER_RANK] = "types for",
                                              [AS_SET] = "columns for set",
                                              [AS_COLUMN] = "types or widths for column"};
    if (a->kind != b->kind)
        return refuse("the name %.200s is given to %s on rank %d, and to %s on rank %d", a->name,
                      nouns[a->kind], a->member, nouns[b->kind], b->member);
    if (!a->meaning || !b->meaning || a->meaning == b->meaning)
        return 0;
    return refuse(
        "ranks %d and %d give different %s %.200s%s", a->member, b->member, differences[a->kind],
        a->name,
        a->kind == AS_VALUE
            ? "; what differs belongs in a per-rank entry, and the padding of a record counts too"
            : "");
}

/* Leaves one use of each name. */
static int check_list(struct buffer *list)
{
    size_t count, kept = 0;
    struct use *uses = uses_in(list, &count);
    int err = buffer_status(list);
    sort(uses, count, sizeof *uses, by_name);
    for (const struct use *it = uses; !err && it < uses + count; it++) {
        struct use *last = kept ? &uses[kept - 1] : NULL;
        if (!last || strcmp(last->name, it->name) != 0) {
            uses[kept++] = *it;
            continue;
        }
        err = (last->member == it->member ? check_on_one_member : check_on_two_members)(last, it);
        if (it->meaning)
            *last = *it;
    }
    list->size = kept * sizeof *uses;
    return err;
}

static int check_at_clerks(struct state *state, int err)
{
    struct team *team = state_team(state);
    struct messages messages = {0};
    struct buffer heard = {0};
    if (!err)
        for_each_item (const struct use, it, state->uses) {
            struct buffer *message =
                message_more_to(&messages, (int)(crc_of_text(it->name) % team->size));
            put(message, it, sizeof *it);
            put_text(message, it->name);
        }
    messages_join(&messages);
    err = team_exchange(team, err, &messages, NULL);
    for_each_message (message, &messages) {
        for (struct reader rest = message_body(message); rest.left;) {
            struct use use;
            take(&rest, &use, sizeof use);
            use.name = take_text(&rest);
            put(&heard, &use, sizeof use);
        }
    }
    if (!err)
        err = check_list(&heard);
    buffer_free(&heard);
    messages_free(&messages);
    return team_agree(team, err);
}

int uses_check(struct state *state, int err)
{
    uint64_t sum = 1;
    bool same;
    for_each_item (struct use, it, state->uses)
        it->name = state->names.data + it->name_at;
    if (!err && !(err = check_list(&state->uses)))
        for_each_item (const struct use, it, state->uses)
            sum = crc64(crc64(sum + it->kind, it->name, strlen(it->name) + 1), &it->meaning,
                        sizeof it->meaning);
    err = team_compare(state_team(state), err, (int64_t)(sum >> 1), &same);
    return same ? err : check_at_clerks(state, err);
}
