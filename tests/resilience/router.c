/* Node-local storage, and routing through a stand-in for SCR_Route_file that keeps SCR's rules:
 * it changes only the directory, fills at most 1024 bytes, takes only names below its prefix, lets
 * one rank alone write a file, and in a restart gives a rank only the files that it wrote. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checkpoint.h"

#define PREFIX "prefix/"

enum { SCR_MAX_FILENAME = 1024 };

static _Thread_local struct {
    int rank;
    bool restarting, broken;
} scr;

/* The register is a folder of links, so that it is common to all processes. */
static bool register_file(const char *base)
{
    char known[16] = "";
    struct path entry = path_of("register/%s", base), rank = path_of("%d", scr.rank);
    return symlink(rank.text, entry.text) == 0 ||
           (readlink(entry.text, known, sizeof known - 1) > 0 && strcmp(known, rank.text) == 0);
}

static int route(const char *name, char *path)
{
    if (scr.broken || !CHECK(strncmp(name, PREFIX, strlen(PREFIX)) == 0))
        return 1;
    const char *base = name + strlen(PREFIX);
    snprintf(path, SCR_MAX_FILENAME, "cache%d/%s", scr.rank, base);
    return scr.restarting ? access(path, R_OK) != 0 : !CHECK(register_file(base));
}

static void run_routed(const struct kind *kind, void (*body)(const struct task *),
                       const void *argument)
{
    enter_new_folder();
    if (world.rank == 0)
        CHECK(mkdir(PREFIX, 0755) == 0 && mkdir("register", 0755) == 0);
    for (int rank = 0; world.rank == 0 && rank < TASKS; rank++)
        CHECK_EQ(mkdir(path_of("cache%d", rank).text, 0755), 0);
    world_sum(0);
    CHECK_EQ(sion_set_router(route), 1);
    run_team(kind, TASKS, body, argument);
    CHECK_EQ(sion_set_router(NULL), 1);
}

static void start_phase(const struct task *task, bool restarting)
{
    scr.rank = task->rank;
    scr.restarting = restarting;
    scr.broken = false;
}

struct dataset {
    const char *mode;
    int kinds, nfiles, routed;
};

static void write_and_restart(const struct task *task)
{
    const struct dataset *dataset = task->argument;
    at_case("%s, %d files", dataset->mode, dataset->nfiles);
    start_phase(task, false);
    write_sample(task, PREFIX CHECKPOINT, dataset->mode, dataset->nfiles);

    /* SCR would not protect a file that it has not heard of, and would miss one that it has. */
    CHECK_EQ(count_files("register/*"), dataset->routed);
    CHECK_EQ(count_files("cache*/*"), dataset->routed);
    CHECK_EQ(count_files(PREFIX "*"), 0);
    for (int file = 0; file < dataset->nfiles; file++) {
        struct path name = physical_file(CHECKPOINT, file);
        CHECK_EQ(count_files(path_of("register/%s", name.text).text), 1);
        CHECK_EQ(count_files(path_of("cache*/%s", name.text).text), 1);
    }

    start_phase(task, true);
    check_sample(task, PREFIX CHECKPOINT);
}

KIND_TEST(each_file_is_routed_by_one_rank_under_its_final_name, ON_SEVERAL_FILES)
{
    static const struct dataset datasets[] = {
        {"bw", ON_ALL, 1, 1},           {"bw", ON_ALL, 2, 2},
        {"bw,atomic", ON_ALL, 2, 2},    {"bw,collective,collsize=2", ON_PACKING, 2, 2},
        {"bw,buddy", ON_PACKING, 2, 4},
    };
    for (int i = 0; i < COUNT(datasets); i++)
        if (datasets[i].kinds & kind->id)
            run_routed(kind, write_and_restart, &datasets[i]);
}

static void restart_from_routed_copies(const struct task *task)
{
    static const int nodes[TASKS] = {0, 0, 1, 1};
    start_phase(task, false);
    write_sample(task, PREFIX CHECKPOINT, "bw,buddy", 2);
    if (task->rank == 0)
        CHECK_EQ(unlink("cache0/" CHECKPOINT), 0);
    team_barrier(task);

    start_phase(task, true);
    int sid = open_as(
        task, (struct opening){PREFIX CHECKPOINT, "br,buddy", .colours = nodes, .keys = nodes});
    CHECK(holds_sample(sid, task->rank));
    CHECK_CLOSES(task, sid);
}

KIND_TEST(a_file_that_cannot_be_routed_is_read_from_its_copy, ON_PACKING &ON_SEVERAL_FILES)
{
    run_routed(kind, restart_from_routed_copies, NULL);
}

static void meet_refusals(const struct task *task)
{
    struct opening opening = writing(task, PREFIX CHECKPOINT, "bw", 2);
    start_phase(task, false);
    write_sample(task, opening.name, "bw", 2);

    start_phase(task, true);
    scr.broken = task->rank >= 2;
    CHECK_REFUSED_WITH(open_as(task, reading(opening.name)), -1, CHECKPOINT ".000001", "route");
    scr.restarting = false;
    CHECK_REFUSED_WITH(open_as(task, opening), -1, CHECKPOINT ".000001", "route");
    CHECK_EQ(count_files(PREFIX "*"), 0);
}

KIND_TEST(a_refusal_of_the_router_fails_the_open_on_all_tasks, ON_SEVERAL_FILES)
{
    run_routed(kind, meet_refusals, NULL);
}

static void read_serially_then_without_router(const struct task *task)
{
    start_phase(task, false);
    write_sample(task, PREFIX CHECKPOINT, "bw", 1);
    if (task->rank != 0)
        return;
    start_phase(task, true);
    int sid = open_serially(PREFIX CHECKPOINT);
    CHECK(holds_sample(sid, 0) && sion_close(sid));
    CHECK_EQ(sion_set_router(NULL), 1);
    CHECK_REFUSED_WITH(open_serially(PREFIX CHECKPOINT), -1, PREFIX CHECKPOINT, strerror(ENOENT));
}

KIND_TEST(serial_opens_are_routed_until_the_router_is_removed, ON_GENERIC)
{
    run_routed(kind, read_serially_then_without_router, NULL);
}

/* hosts.sh has several nodes. */
TEAM_TEST(nodefiles_makes_one_file_on_one_machine, ON_MPI | ON_HYBRID, TASKS)
{
    struct opening opening = writing(task, "c", "bw,nodefiles", 2);
    int sid = task->kind->open(task, &opening);
    CHECK_EQ(opening.nfiles, 1);
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);
    CHECK_EQ(count_files("*"), 1);
    check_sample(task, "c");
}
