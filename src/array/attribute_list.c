/* The attributes of a catalog: of all the values that tasks have written, the ones that count. */
#include "array/catalog.h"

/* Within a task, the last value comes first. */
static int by_name_and_rank(const void *left, const void *right)
{
    const struct listed_attribute *a = left, *b = right;
    int order = attribute_order(&a->it, &b->it);
    return order                ? order
           : a->rank != b->rank ? compare64(a->rank, b->rank)
                                : compare64(b->entry.at, a->entry.at);
}

static int list_all(const struct container *container, struct catalog *catalog)
{
    size_t room = 0;
    for (struct reader rest = reader_of(&catalog->entries); rest.left;) {
        struct listed_attribute listed = {.entry = entry_take(&rest)};
        struct reader body = listed.entry.body;
        if (!listed.entry.is_attribute)
            continue;
        int err = attribute_take(&body, &listed.it);
        if (err ||
            (err = grow(&catalog->attributes, &room, catalog->nattributes + 1, sizeof listed)))
            return err;
        listed.rank = rank_of_task(container, catalog, listed.entry.task);
        catalog->attributes[catalog->nattributes++] = listed;
    }
    sort(catalog->attributes, catalog->nattributes, sizeof *catalog->attributes, by_name_and_rank);
    return 0;
}

/* Keeps the first of each name. Puts its entry in `telling`, unless that is NULL, and also the
 * entry of the first task that disagrees. */
static void keep_first(struct catalog *catalog, struct buffer *telling)
{
    struct listed_attribute *kept = NULL;
    size_t count = 0;
    int64_t rank = 0;
    for (size_t i = 0; i < catalog->nattributes; rank = catalog->attributes[i++].rank) {
        const struct listed_attribute *it = &catalog->attributes[i];
        if (!kept || attribute_order(&kept->it, &it->it))
            *(kept = &catalog->attributes[count++]) = *it;
        else if (it->rank != rank && !kept->flaw.text && !attributes_agree(&kept->it, &it->it))
            kept->flaw = (struct flaw){"disagree on it", {kept->entry.task, it->entry.task}};
        else
            continue;
        if (telling)
            entry_put(telling, &it->entry);
    }
    catalog->nattributes = count;
}

int attributes_list(const struct container *container, struct catalog *catalog)
{
    int err = list_all(container, catalog);
    if (!err)
        keep_first(catalog, NULL);
    return err;
}

int attributes_drop_repeated(const struct container *container, struct catalog *catalog)
{
    struct buffer telling = {0};
    int err = list_all(container, catalog);
    if (err || !catalog->nattributes)
        return err;
    keep_first(catalog, &telling);
    for (struct reader rest = reader_of(&catalog->entries); rest.left;) {
        struct entry entry = entry_take(&rest);
        if (!entry.is_attribute)
            entry_put(&telling, &entry);
    }
    free(catalog->attributes);
    catalog->attributes = NULL;
    catalog->nattributes = 0;
    buffer_free(&catalog->entries);
    catalog->entries = telling;
    return buffer_status(&telling);
}

static bool comes_before(struct attribute it, const struct attribute *wanted, bool to_end)
{
    it.name = to_end ? wanted->name : it.name;
    return attribute_order(&it, wanted) < to_end;
}

/* The number of attributes that come before this one, or with `to_end` before the next group. */
static size_t position_of(const struct catalog *catalog, const struct attribute *wanted,
                          bool to_end)
{
    int64_t at;
    bisect(at, catalog->nattributes, comes_before(catalog->attributes[at].it, wanted, to_end));
    return at;
}

size_t attributes_of(const struct catalog *catalog, const char *array, bool members,
                     const struct listed_attribute **first)
{
    struct attribute group = {.array = array, .name = "", .is_member = members};
    size_t start = position_of(catalog, &group, false);
    *first = catalog->nattributes ? catalog->attributes + start : NULL;
    return position_of(catalog, &group, true) - start;
}

struct listed_attribute *attribute_find(const struct catalog *catalog,
                                        const struct attribute *wanted)
{
    size_t at = position_of(catalog, wanted, false);
    bool found = at < catalog->nattributes && !attribute_order(&catalog->attributes[at].it, wanted);
    return found ? &catalog->attributes[at] : NULL;
}

const struct attribute *attribute_named(const struct catalog *catalog, const char *array,
                                        const char *name)
{
    const struct listed_attribute *found =
        attribute_find(catalog, &(struct attribute){array, .name = name});
    return found ? &found->it : NULL;
}
