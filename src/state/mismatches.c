/* The list of mismatches: for each name that has one, that name and a text. */
#include "state/state.h"

enum { MOST_MISMATCHES = 1000, MOST_TEXT = 800 };

/* The message has room for the checkpoint's name before these bytes, and for advice after them. */
enum { ROOM_FOR_MISMATCHES = 2800, ROOM_FOR_ALL = 3700 };

static bool is_listed(const struct buffer *list, const char *name, const char *text)
{
    for (struct reader rest = reader_of(list); rest.left;) {
        bool has_name = !strcmp(take_text(&rest), name);
        if (!strcmp(take_text(&rest), text) || (has_name && *name))
            return true;
    }
    return false;
}

static void add(struct buffer *list, int *count, const char *name, const char *text)
{
    if (*count >= MOST_MISMATCHES || is_listed(list, name, text))
        return;
    ++*count;
    put_text(list, name);
    put_text(list, text);
}

void mismatch_note(struct state *state, const char *name)
{
    add(&state->mismatches, &state->nmismatches, name ? name : "", error_pending()->text);
}

int mismatch_pass(struct state *state, const char *name, int err)
{
    if (err == REFUSED)
        mismatch_note(state, name);
    return unless(E_REFUSED, err);
}

/* Collective: gives all members the whole list. As a rule the root has all that the others have, so
 * they send only what it lacks. */
static int pool(struct state *state, struct buffer *all, int *count)
{
    struct team *team = state_team(state);
    struct buffer further = {0};
    put(all, state->mismatches.data, state->mismatches.size);
    int err = team_spread(team, buffer_status(&state->mismatches), all);
    for (struct reader rest = reader_of(&state->mismatches); !err && rest.left;) {
        const char *name = take_text(&rest), *text = take_text(&rest);
        if (!is_listed(all, name, text))
            add(&further, &(int){0}, name, text);
    }
    err = team_gather(team, err, &further);
    *count = state->nmismatches;
    for (struct reader rest = reader_of(&further); !err && rest.left;) {
        const char *name = take_text(&rest);
        add(all, count, name, take_text(&rest));
    }
    buffer_free(&further);
    return team_spread(team, err, all);
}

static bool has_room(const char *text, size_t room)
{
    return strlen(error_pending()->text) + strnlen(text, MOST_TEXT) < room;
}

static void tell_mismatches(const struct buffer *list)
{
    int told = 0, untold = 0;
    for (struct reader rest = reader_of(list); rest.left;) {
        take_text(&rest);
        const char *text = take_text(&rest);
        if (!untold && has_room(text, ROOM_FOR_MISMATCHES))
            error_append("%s%.*s", told++ ? "; " : "", MOST_TEXT, text);
        else
            untold++;
    }
    if (untold)
        error_append("; and %s%d more", told + untold < MOST_MISMATCHES ? "" : "at least ", untold);
}

static void tell_names(const struct catalog *catalog)
{
    const struct listed_attribute *values;
    size_t nvalues = attributes_of(catalog, "", false, &values), count = nvalues + catalog->narrays;
    error_append("; the checkpoint holds %s", count ? "" : "no names");
    for (size_t i = 0; i < count; i++) {
        const char *name = i < nvalues ? values[i].it.name : catalog->arrays[i - nvalues].name;
        if (!has_room(name, ROOM_FOR_ALL)) {
            error_append(" and %zu more", count - i);
            break;
        }
        error_append("%s%.*s", i ? ", " : "", MOST_TEXT, name);
    }
}

int mismatches_report(struct state *state)
{
    struct buffer all = {0};
    int64_t has_any = state->nmismatches > 0;
    int count, err = team_exchange(state_team(state), 0, NULL, &has_any);
    if (!err && has_any && !(err = pool(state, &all, &count))) {
        err = fail_in(state->container->fileset.name, E_MISMATCH, "cannot restore: ");
        tell_mismatches(&all);
        tell_names(catalog_of(state->container));
    }
    buffer_free(&all);
    return err;
}
