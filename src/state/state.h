/* One call of a program's describing function, which saves or restores its state through the open
 * checkpoint of a series. doc/state.md has what the program sees, and doc/format.md what is stored.
 *
 *   state.c         how the members meet in the collective calls, and the end of the function
 *   save.c          fields, values and per-rank entries, in a save
 *   save_rows.c     sets of rows, in a save
 *   uses.c          the check that each name stands for one thing
 *   restore.c       fields and per-rank entries, in a restore; restore_values.c has the values
 *   restore_rows.c  sets of rows, in a restore; route.h tells how the rows find their ranks
 *   mismatches.c    the list of what a restore cannot give
 *
 * The calls take what the edge has checked. Those with an `err` are collective. In a restore, a
 * refusal is a *mismatch*: it is noted, and the function goes on, so that one message has all. */
#ifndef STATE_STATE_H
#define STATE_STATE_H

#include "array/matching.h"
#include "array/view.h"
#include "sion_state.h"

/* The attributes that mark a list as a column, and as a per-rank entry. */
#define WIDTH "width"
#define RANKS "ranks"

/* The column of a set's ids; and after a ragged column's name, the list of its rows' lengths. */
#define ID_COLUMN "id"
#define LENGTHS "/lengths"

#define RAGGED 0            /* in place of a width */
#define MOST_ROWS INT32_MAX /* of a set, on one rank */

struct state {
    struct container *container;

    /* The members have been in different collective calls, so they meet again only at the end. */
    bool is_apart;
    struct buffer sets; /* of struct saved_set, or struct restored_set */

    /* In a save. */
    struct buffer uses, names;  /* see uses.c */
    struct buffer values;       /* as attributes, each after its size */
    struct buffer *checked_ids; /* see ids.h; it lasts as long as the series */

    /* In a restore. */
    struct buffer fields; /* that are yet to be filled */
    struct buffer mismatches;
    int nmismatches;
};

static inline bool is_restoring(const struct state *state)
{
    return state->container->mode.reads;
}

static inline struct team *state_team(const struct state *state)
{
    return state->container->team;
}

/* The name of a column's list, SET/COLUMN. */
struct list_name {
    char text[MAX_ARRAY_NAME + sizeof LENGTHS];
};

/* A column in the program's memory. */
struct column {
    const char *set;
    struct list_name name;
    int type;
    int64_t width, stride; /* the second in bytes */
    char *data;
    const sion_int64 *offsets; /* of a ragged one */
};

/* The arguments of a set by owner. Without an `owner`, the column means nothing. */
struct ownership {
    struct column column;
    sion_owner *owner;
    void *context;
};

/* state.c */

/* Refuses a name that is NULL, empty or too long. */
int check_name(const char *noun, const char *name);
int name_column(const char *set, const char *column, struct list_name *name);
struct list_name lengths_name(const char *column);

/* Refuses offsets that are negative or fall. Without rows there need be none. */
int check_offsets(const struct column *ragged, int64_t rows);

static inline int refuse_unnamed_set(const char *set)
{
    return refuse("set %.200s has not been named; its rows come before its columns", set);
}

int refuse_lengths(const char *column);

/* Each collective call starts with this. It fails on all members if one has failed before, or if
 * they are in different calls. `name` may be NULL. *maximum is as in team_exchange. */
enum meeting { TO_WAIT, FOR_ROWS_BY_ID, FOR_ROWS_BY_OWNER, FOR_EVEN_ROWS, FOR_OFFSETS, AT_END };
int state_meet(struct state *state, int err, enum meeting meeting, const char *name,
               int64_t *maximum);

/* Fails if the checkpoint's handle has a fault. */
int state_check(const struct state *state);

/* Fails with E_FOLLOWS, which prints nothing, since the first failure has been noted. */
static inline int state_follow(void)
{
    return fail(E_FOLLOWS, "an earlier call of the describing function has failed");
}

/* Collective, once the function has returned. The result is the checkpoint's. */
int state_finish(struct state *state);

/* Does not use the container, which may be gone. */
void state_free(struct state *state, bool restores);

/* save.c */
int save_field(struct state *state, const struct description *description, const struct view *view);
int save_value(struct state *state, const struct attribute *value);
int save_per_rank(struct state *state, const struct description *list, const struct view *view);
int save_wait(struct state *state, int err);
int save_finish(struct state *state);

/* Writes one of the attributes that mark a list. */
int save_mark(struct state *state, const char *list, const char *mark, int64_t number);

/* save_rows.c */
int save_rows_by_id(struct state *state, int err, const char *set, int64_t owned, int64_t rows,
                    const sion_int64 *ids);
int save_rows_by_owner(struct state *state, int err, const char *set,
                       const struct ownership *ownership, int64_t *rows);
int save_column(struct state *state, const struct column *column);
int save_offsets(struct state *state, int err, const struct column *column, int64_t *last);

/* The two parts of the end. The second is collective. */
int saved_sets_end(struct state *state);
int saved_sets_check_ids(struct state *state, int err);
void saved_sets_free(struct state *state);

/* uses.c */

enum use_kind { AS_FIELD, AS_VALUE, AS_PER_RANK, AS_SET, AS_COLUMN };

/* Notes a use of a name, for uses_check. `meaning` is a checksum of its type, shape or value, which
 * must be equal on all members; 0 matches any. On one member only a field's name may be used again,
 * and only for another box. `box` is a checksum of that, or 0 for an empty one. */
int use_name(struct state *state, enum use_kind kind, const char *name, uint64_t meaning,
             uint64_t box);
int uses_check(struct state *state, int err);

/* restore.c */
int restore_field(struct state *state, const struct description *wanted, const struct view *view);
int restore_value(struct state *state, const struct attribute *value);
int restore_expect(struct state *state, const struct attribute *value);
int restore_per_rank(struct state *state, const struct description *list, const struct view *view);
int restore_wait(struct state *state, int err, enum meeting meeting);
bool can_restore(const struct container *container, const char *name);
void fields_free(struct state *state);

/* Collective: each member gives an array or NULL in *array. All get the one that comes first in the
 * catalog, or NULL if none has given one. */
int first_array_of_all(const struct state *state, int err, const struct array **array);

/* restore_rows.c */
int restore_rows_by_id(struct state *state, int err, const char *set, int64_t owned, int64_t rows,
                       const sion_int64 *ids);
int restore_rows_by_owner(struct state *state, int err, const char *set,
                          const struct ownership *ownership, int64_t *rows);
int restore_column(struct state *state, const struct column *column);
int restore_offsets(struct state *state, int err, const struct column *column, int64_t *last);

/* The two parts of a wait. The second is collective, and forgets the columns even after an error.
 */
int restored_sets_match(struct state *state);
int restored_sets_fill(struct state *state, int err);
void restored_sets_free(struct state *state);

/* mismatches.c */

/* Notes the pending refusal as the mismatch of that name, unless it has one. It stays pending. */
void mismatch_note(struct state *state, const char *name);

/* Notes and forgets a refusal; gives any other error back. */
int mismatch_pass(struct state *state, const char *name, int err);

/* Collective: fails with the list of all members' mismatches, if there are any. */
int mismatches_report(struct state *state);

#endif
