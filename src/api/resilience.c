/* The public calls for verifying, repairing and placing checkpoints. */
#include "api/call.h"

#include "container/names.h"
#include "mode/words.h"
#include "survival/repair.h"
#include "survival/stage.h"

int sion_verify(int sid, void (*on_damage)(void *context, sion_int64 first, sion_int64 count),
                void *context)
{
    struct container *container;
    int err = call_begin(sid, A_READER, &container);
    /* Nothing was delivered, so the handle has nothing to answer for at close. */
    if (!err && stream_verify(container->current, on_damage, context))
        err = REFUSED;
    return call_status(container, err);
}

static int parse_repair_words(const char *text, bool *dry_run, char stage[PATH_MAX])
{
    int err = 0;
    for (struct word word; !err && next_word(&text, &word);)
        if (is(word.name, "dryrun"))
            err = word_as_switch(&word, dry_run);
        else if (is(word.name, "stage"))
            err = word_as_path(&word, stage);
        else if (word.name.length)
            err = refuse("%.*s is not a word of sion_repair", word.name.length, word.name.text);
    return err;
}

int sion_repair(const char *fname, const char *mode,
                void (*saved)(void *context, int task, sion_int64 bytes), void *context)
{
    struct repair repair = {.name = fname, .saved = saved, .context = context};
    char stage[PATH_MAX] = "";
    bool arrived = true;
    int err =
        fname ? parse_repair_words(mode, &repair.dry_run, stage) : refuse("the file name is NULL");
    if (!err && *stage)
        err = stage_resume(fname, stage, repair.dry_run, &repair.repaired, &arrived);
    if (!err && arrived)
        err = repair_container(&repair);
    return err ? call_report(NULL, fname, -1, false) : repair.repaired;
}

int sion_set_router(int (*route)(const char *name, char *path))
{
    set_router(route);
    return SION_SUCCESS;
}
