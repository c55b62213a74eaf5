/* Adopting a folder without a record. Earlier releases left the higher steps in place when a run
 * went back, and told them from the run's own by the generations that containers store. */
#include "series/run.h"

struct dated {
    int64_t step, generation, is_local;
};

/* Only a generation that has passed a checksum counts. One that cannot be read just now might be
 * the highest, so that is an error. */
static int read_generation(const struct folder *folder, const struct step_file *file,
                           int64_t *generation)
{
    char *path;
    struct part part = {0};
    struct index index = {0};
    int err = folder_path_of(folder, file->name, &path);
    if (!err && !path_is_archived(path) && !(err = load_closed(&part, path, &index, true)))
        *generation = index.stamp.generation;
    unload_closed(&part, &index);
    free(path);
    return is_absent_or_unsound(err) ? unless(-err, err) : err;
}

static int date_steps(const struct folder *folder, bool is_local, struct buffer *dates)
{
    int64_t last = -1;
    int err = 0;
    for_each_file_in (file, folder, ((struct range){0, folder->horizon})) {
        struct dated it = {file->parsed.step, 0, is_local};
        if (!err && is_committed(file) && it.step != last &&
            !(err = read_generation(folder, file, &it.generation)) && it.generation) {
            put(dates, &it, sizeof it);
            last = it.step;
        }
    }
    return err;
}

static int by_step_and_date(const void *left, const void *right)
{
    const struct dated *a = left, *b = right;
    return a->step != b->step               ? compare64(a->step, b->step)
           : a->generation != b->generation ? compare64(a->generation, b->generation)
                                            : compare64(a->is_local, b->is_local);
}

static void forget_steps(struct folder *folder, struct range steps)
{
    for (size_t i = 0; i < folder->count; i++)
        folder->checkpoints[i].is_superseded |= is_within(steps, folder->checkpoints[i].step);
    folder_forget_superseded(folder, 0);
}

int run_adopt(struct run *run, struct team *team, struct folder *local)
{
    struct buffer dates = {0};
    int err = date_steps(&run->folder, false, &dates);
    if (!err && local)
        err = date_steps(local, true, &dates);
    err = team_pool(team, err, &dates);
    struct dated *all = (void *)dates.data, last = {-1, 0, false};
    size_t count = err ? 0 : dates.size / sizeof *all;
    sort(all, count, sizeof *all, by_step_and_date);
    for (size_t i = 0; i < count; i++) {
        last = all[i].generation >= last.generation ? all[i] : last;
        /* A job on other nodes may have written the step again. */
        bool is_latest = i + 1 == count || all[i + 1].step != all[i].step;
        if (local && is_latest && !all[i].is_local && i && all[i - 1].step == all[i].step &&
            all[i - 1].is_local)
            folder_find(local, all[i].step)->is_superseded = true;
    }
    last.step = max64(last.step, run->wanted);
    if (count && last.step < all[count - 1].step)
        run->record.aside = (struct range){last.step + 1, all[count - 1].step};
    forget_steps(&run->folder, run->record.aside);
    if (local)
        forget_steps(local, run->record.aside);
    buffer_free(&dates);
    return err;
}
