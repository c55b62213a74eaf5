/* Calls a Fortran describing function: once in a save, and in a restore until it has all its data.
 */
#include "passes.h"

static int refuse_change(const char *name)
{
    return refuse(
        "a restore calls the describing function more than once, and it must name the same "
        "entries, in the same order and sizes; %.200s differs",
        name);
}

struct entry *passes_next(struct passes *passes, const struct entry *set, const char *name,
                          int type, int64_t count)
{
    struct entry *it = *passes->next;
    if (it ? it->set != set || it->type != type || it->count != count || strcmp(it->name, name) != 0
           : passes->is_last) {
        (void)refuse_change(name);
        return NULL;
    }
    if (it) {
        it->is_new = false;
    } else if ((it = malloc(sizeof *it + strlen(name) + 1))) {
        *it = (struct entry){.set = set, .type = type, .count = count, .is_new = true};
        memcpy(it->name, name, strlen(name) + 1);
        *passes->next = it;
        if (!type) {
            it->next_set = passes->sets;
            passes->sets = it;
        }
    } else {
        (void)out_of_memory();
        return NULL;
    }
    passes->next = &it->next;
    return it;
}

struct entry *passes_set(const struct passes *passes, const char *name)
{
    for (struct entry *it = passes->sets; it; it = it->next_set)
        if (!strcmp(it->name, name))
            return it;
    (void)refuse("set %.200s has not been named; its rows come before its columns", name);
    return NULL;
}

/* What is saved must be enough for a restore to find the owners. */
static int check_owners(const struct passes *passes)
{
    for (const struct entry *set = passes->sets; set; set = set->next_set)
        if (set->rows > 0 && set->owners.name && !set->owners.is_saved)
            return refuse("the owners of set %.200s go by column %.200s, which is not saved with "
                          "the width %d and a type that the owners' function can take",
                          set->name, set->owners.name, set->owners.width);
    return 0;
}

static int check_pass(const struct passes *passes)
{
    if (!passes->restores)
        return check_owners(passes);
    return passes->is_last && *passes->next ? refuse_change((*passes->next)->name) : 0;
}

/* All ranks make as many passes, since the function may communicate. */
void make_passes(int sid, void *function)
{
    struct passes it = {.restores = sion_restoring(sid)};
    struct io io = {sid, &it};
    for (;;) {
        it.next = &it.first;
        it.waits = 0;
        ((fortran_describe *)function)(&io);
        if (check_pass(&it))
            give_up(&io);
        if (!it.restores || it.is_last || !sion_wait(sid))
            break;
        it.is_last = it.waits <= it.earlier_waits; /* no wait has cut this pass short */
        it.earlier_waits = it.waits;
    }
    /* C keeps its pointers only until a wait, and does not follow them after a failure. */
    for (struct entry *entry = it.first, *next; entry; entry = next) {
        next = entry->next;
        free(entry->data);
        free(entry->offsets);
        free(entry->owners.name);
        free(entry);
    }
}
