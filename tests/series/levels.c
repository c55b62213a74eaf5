/* Nodes for the tests, and control over the threads that copy. */
#include "levels.h"

#include <errno.h>
#include <glob.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/fault.h"
#include "../support/waiting.h"

typedef void watcher_function(const char *call);

static _Thread_local bool is_program, is_watching;
static atomic_bool copies_are_held;
static watcher_function *_Atomic copy_watcher, *_Atomic program_watcher;

static void observe(const char *call, int synced)
{
    (void)synced;
    while (!is_program && copies_are_held)
        usleep(500);
    watcher_function *watcher = is_program ? program_watcher : copy_watcher;
    if (watcher && !is_watching) {
        is_watching = true;
        watcher(call);
        is_watching = false;
    }
}

void hold_copies(bool held)
{
    copies_are_held = held;
}

void watch_copies(void (*watcher)(const char *call))
{
    copy_watcher = watcher;
}

void watch_program(void (*watcher)(const char *call))
{
    program_watcher = watcher;
}

void move_to_node(int node)
{
    setenv("SION_NODE", path_of("node%d", node).text, 1);
}

void run_on_nodes(const struct task *task, void (*body)(const struct task *task))
{
    allow_messages();
    move_to_node(task->rank);
    is_program = true;
    fault_observe(observe);
    body(task);
    fault_observe(NULL);
    copy_watcher = program_watcher = NULL;
    unsetenv("SION_NODE");
}

int open_levels(const struct task *task, const char *words)
{
    const char *node = getenv("SION_NODE");
    CHECK(node && (mkdir(node, 0755) == 0 || errno == EEXIST) && chdir(node) == 0);
    int run = open_series(task, "../" FOLDER, path_of("local=.,%s", words).text);
    CHECK_EQ(chdir(".."), 0);
    return run;
}

void run_levels(const struct task *task, const char *words, const char *steps)
{
    int run = open_levels(task, words);
    CHECK(restore(task, run) != NONE_USABLE);
    save_steps(task, run, steps);
    CHECK(sion_series_close(run));
}

int restored_from_levels(const struct task *task, const char *words)
{
    int run = open_levels(task, words), state = restore(task, run);
    CHECK(sion_series_close(run));
    return state;
}

void run_without_last_copy(const struct task *task, const char *words)
{
    enter_new_folder();
    move_to_node(task->rank);
    run_levels(task, words, "1 2");
    BY_HAND(task, CHECK(sion_remove(file_of(2, "").text)));
}

void check_node_holds(const char *steps, const char *file, int line)
{
    struct path held = {""};
    glob_t found = {0};
    long last = -1;
    glob(path_of("%s/sion-*/step-*", getenv("SION_NODE")).text, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        long step = strtol(strrchr(found.gl_pathv[i], '-') + 1, NULL, 10);
        if (step != last)
            held = path_of("%s%s%ld", held.text, i ? " " : "", step);
        last = step;
    }
    globfree(&found);
    check_that(strcmp(held.text, steps) == 0, steps, held.text, file, line);
}

struct path local_file(int node, int step)
{
    glob_t found = {0};
    REQUIRE(glob(path_of("node%d/sion-*", node).text, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    struct path name = path_of("%s/step-%010d.sion", *found.gl_pathv, step);
    globfree(&found);
    return physical_file(name.text, node);
}

void await_only_copy(const struct task *task, int step)
{
    AWAIT(count_files(file_of(step, "").text) == 1);
    AWAIT(count_files(FOLDER "/*") == task->size);
}
