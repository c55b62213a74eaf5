/* Gathering the facts of a series. The library says what a restart would do; this adds the times
 * of the checkpoints, and the sizes of what is set aside. */
#include "series.h"

#include <sys/stat.h>

#include "../common/checkpoint.h"
#include "../common/tool.h"
#include "entries.h"
#include "os/path.h"
#include "series/names.h"

bool series_facts_start(struct series_facts *series, const char *folder)
{
    *series = (struct series_facts){.folder = folder};
    return peek_into(&series->peek, folder);
}

static bool has_step(const struct buffer *steps, int64_t step)
{
    for_each_item (const int64_t, each, *steps)
        if (*each == step)
            return true;
    return false;
}

enum role role_in(const struct series_facts *series, const struct container_facts *container)
{
    const struct peek *peek = &series->peek;
    if (container->step < 0)
        return NO_ROLE;
    if (container->step == peek->restart)
        return IS_TAKEN;
    if (has_step(&peek->left, container->step))
        return IS_LEFT;
    if (has_step(&peek->passed_over, container->step))
        return IS_PASSED_OVER;
    return container->state == IS_PENDING ? IS_UNCOMMITTED : NO_ROLE;
}

void series_facts_add(struct series_facts *series, const struct container_facts *container)
{
    struct step_facts step = {container->step, container->written, role_in(series, container)};
    series->has_others |= step.step < 0;
    if (step.step >= 0)
        put(&series->steps, &step, sizeof step);
}

static int by_step(const void *left, const void *right)
{
    const struct step_facts *a = left, *b = right;
    return compare64(a->step, b->step);
}

static void sort_without_repeats(struct buffer *steps)
{
    struct step_facts *items = (void *)steps->data;
    size_t count = steps->size / sizeof *items, kept = 0;
    sort(items, count, sizeof *items, by_step);
    for (size_t i = 0; i < count; i++)
        if (!kept || items[i].step != items[kept - 1].step)
            items[kept++] = items[i];
    steps->size = kept * sizeof *items;
}

struct aside_search {
    struct buffer *found;
    struct aside_facts current;
    bool failed;
};

/* False without a failure if the file is not there. */
static bool examine(struct aside_search *search, const char *path, struct stat *status,
                    int how(const char *, struct stat *))
{
    if (how(path, status) == 0)
        return true;
    if (errno != ENOENT) {
        tool_note("%s: %s", path, strerror(errno));
        search->failed = true;
    }
    return false;
}

/* A link counts with its own size, since removing it frees no more. */
static void add_file(const char *path, void *context)
{
    struct aside_search *search = context;
    struct stat status;
    if (examine(search, path, &status, lstat) && !S_ISDIR(status.st_mode)) {
        search->current.files++;
        search->current.size += status.st_size;
    }
}

static bool is_folder(struct aside_search *search, const char *path)
{
    struct stat status;
    return examine(search, path, &status, stat) && S_ISDIR(status.st_mode);
}

static void add_aside(const char *path, void *context)
{
    struct aside_search *search = context;
    const char *number = path_base(path);
    if (number[strspn(number, "0123456789")] || !is_folder(search, path))
        return;
    search->current = (struct aside_facts){.number = strtoll(number, NULL, 10)};
    if (!visit_entries(path, add_file, search)) {
        search->failed = true;
        return;
    }
    if ((search->current.name = strdup(path)))
        put(search->found, &search->current, sizeof search->current);
    if (!search->current.name || search->found->failed) {
        free(search->current.name);
        search->found->failed = true;
    }
}

static int by_number(const void *left, const void *right)
{
    const struct aside_facts *a = left, *b = right;
    return compare64(a->number, b->number);
}

static bool find_asides(struct series_facts *series)
{
    struct aside_search search = {.found = &series->asides};
    char *path = entry_path(series->folder, SET_ASIDE);
    bool ok = path && (!is_folder(&search, path) || visit_entries(path, add_aside, &search));
    free(path);
    sort(series->asides.data, series->asides.size / sizeof search.current, sizeof search.current,
         by_number);
    return ok && !search.failed;
}

bool series_facts_finish(struct series_facts *series)
{
    sort_without_repeats(&series->steps);
    bool ok = find_asides(series);
    if (series->steps.failed || series->asides.failed)
        return tool_fail("%s: %s", series->folder, strerror(ENOMEM));
    return ok;
}

void series_facts_free(struct series_facts *series)
{
    for_each_item (struct aside_facts, aside, series->asides)
        free(aside->name);
    buffer_free(&series->asides);
    buffer_free(&series->steps);
    peek_free(&series->peek);
}
