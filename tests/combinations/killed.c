/* The writer of each pair that works is killed, just before its close or at a seeded call.
 * A replacing writer leaves a whole container; a repair saves what any other has flushed. */
#include <limits.h>
#include <signal.h>

#include "../resilience/killing.h"
#include "model.h"

enum { FLUSHED = ROUNDS / 2, MAX_CALL = 70 };
enum { FOR_VICTIM = 200, FOR_CALL, FOR_MOMENT };

static bool dies_before_close;

static void write_first(const struct task *task)
{
    const struct trial *trial = task->argument;
    at_case("%s", trial->title);
    int sid = open_writer(task, trial, trial->first_mode);
    CHECK(sid >= 0 && write_rounds(task, trial, sid, 1, 0, ROUNDS) && closes(task, sid));
}

static void write_second(const struct task *task)
{
    const struct trial *trial = task->argument;
    int sid = open_writer(task, trial, trial->mode);
    bool written = sid >= 0 && write_rounds(task, trial, sid, 2, 0, FLUSHED);
    written = written && flush_streams(task, trial, sid);
    if (!written || !write_rounds(task, trial, sid, 2, FLUSHED, ROUNDS))
        abort();
    team_barrier(task);
    if (dies_before_close)
        raise(SIGKILL);
    if (!closes(task, sid))
        abort();
}

/* Counts the streams that hold all of generation 1, all of 2, and as much of 2 as is promised. */
struct findings {
    int old, new, begun, neither;
};

static struct findings examine(const struct trial *trial, int sid)
{
    struct findings found = {0};
    for (int stream = 0; stream < trial->streams; stream++) {
        CHECK(sion_seek(sid, stream, 0, 0));
        struct bytes got = read_stream(sid), old = modelled(trial, stream, 1, ROUNDS);
        struct bytes new = modelled(trial, stream, 2, ROUNDS);
        struct bytes least = modelled(trial, stream, 2, dies_before_close ? FLUSHED : 0);
        bool begun = starts_with(&new, &got) && starts_with(&got, &least);
        found.old += are_equal(&got, &old);
        found.new += are_equal(&got, &new);
        found.begun += begun;
        found.neither += !begun && !are_equal(&got, &old);
    }
    return found;
}

static void check_live_reading(const struct trial *trial)
{
    struct path files = path_of("%s*", stored_file(trial, -1, 0).text);
    uint64_t before = hash_of_files(files.text);
    int sid = open_all_streams(NAME, "br,live");
    if (!CHECK(sid >= 0))
        return;
    CHECK(sion_get_file_info(sid, 0)->unclosed);
    CHECK_EQ(examine(trial, sid).begun, trial->streams);
    CHECK(sion_close(sid));
    CHECK(hash_of_files(files.text) == before);
}

static void check_aftermath(const struct trial *trial)
{
    struct path name = stored_file(trial, -1, 0);
    bool replaces = has(trial, ATOMIC | STAGE);
    if (!replaces) {
        sion_set_router(NULL); /* as for the tool, which is given the file's path */
        sion_repair(name.text, "", NULL, NULL);
    }
    int sid = open_all_streams(replaces ? NAME : name.text, "br");
    /* A writer in place that dies within its open has destroyed one container and made none. */
    bool may_lose_all = !replaces && !has(trial, APPEND) && !dies_before_close;
    if (sid < 0) {
        CHECK(may_lose_all);
        return;
    }
    struct findings found = examine(trial, sid);
    if (replaces)
        CHECK(found.old == trial->streams || (found.new == trial->streams && !dies_before_close));
    else if (may_lose_all)
        CHECK_EQ(found.neither, 0);
    else
        CHECK_EQ(found.begun, trial->streams);
    sion_close(sid);
}

static void kill_writer(const struct trial *trial)
{
    int ntasks = trial->kind == &serial_kind ? 1 : trial->streams;
    struct death death = {.victim = draw(trial, FOR_VICTIM, ntasks),
                          .nth = dies_before_close ? INT_MAX : 1 + draw(trial, FOR_CALL, MAX_CALL)};
    run_tasks(trial, write_first);
    /* This waits for a staged container, whose thread the child would not have. */
    CHECK(sion_close(open_all_streams(NAME, "br")));
    at_case("%s: task %d dies at call %d", trial->title, death.victim, death.nth);
    run_until_death(&death, trial->kind, ntasks, write_second, trial);
    CHECK(death.happened || !dies_before_close);
    if (dies_before_close && !has(trial, STAGE))
        check_live_reading(trial);
    check_aftermath(trial);
}

static void kill_in_trial(const struct trial *trial)
{
    if (may_be_refused(trial))
        return;
    /* Only a death before the close is sure to show that the old container is kept. */
    dies_before_close = has(trial, ATOMIC | STAGE) || draw(trial, FOR_MOMENT, 2);
    kill_writer(trial);
    dies_before_close = false;
    if (has(trial, ATOMIC | STAGE))
        kill_writer(trial);
}

/* The child of a process that has used OpenMP cannot use it. */
KIND_TEST(each_pair_outlasts_a_death, ON_PACKING_GENERIC | ON_MAPPED_GENERIC)
{
    for_each_trial(kind, kill_in_trial);
}

KIND_TEST(each_serial_pair_outlasts_a_death, ON_GENERIC)
{
    (void)kind;
    for_each_trial(&serial_kind, kill_in_trial);
}
