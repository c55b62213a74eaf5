/* The line of `stats` under each kind of open. pairs.c checks its bytes beside every other word. */
#include <unistd.h>

#include "../support/fault.h"
#include "../support/waiting.h"
#include "model.h"

enum { SLOW_TASK = 1, PIECE = 1 << 16, PIECES = 16, LATE_US = 200000 };

/* The slow task waits until all others are about to close, however long the machine takes to get
 * them there. It then keeps them waiting in their close. */
static void let_the_others_go_first(const struct task *task)
{
    if (task->rank != SLOW_TASK) {
        save_file(path_of("closing-%d", task->rank).text, "", 0);
        return;
    }
    AWAIT(count_files("closing-*") == task->size - 1);
    CHECK_EQ(usleep(LATE_US), 0);
}

static _Thread_local const struct task *task_with_slow_disk;

static void hold_first_write(const char *call, int synced)
{
    (void)synced;
    const struct task *task = task_with_slow_disk;
    if (task && strstr(call, "write")) {
        task_with_slow_disk = NULL;
        let_the_others_go_first(task);
    }
}

static void write_unevenly(const struct task *task)
{
    static const char zeros[PIECE];
    int sid =
        open_as(task, (struct opening){NAME, "bw,stats", 1, PIECE, BLOCK, .number = task->rank});
    if (!CHECK(sid >= 0))
        return;
    if (task->rank == SLOW_TASK)
        task_with_slow_disk = task;
    else
        let_the_others_go_first(task);
    for (int piece = 0; task->rank == SLOW_TASK && piece < PIECES; piece++)
        CHECK_EQ(sion_fwrite(zeros, PIECE, 1, sid), 1);
    CHECK(!task_with_slow_disk);
    CHECK(closes(task, sid));

    struct opening opening = reading(NAME);
    opening.mode = "br,stats";
    if (!CHECK((sid = open_as(task, opening)) >= 0))
        return;
    char some[100];
    CHECK_EQ(sion_fread(some, 1, sizeof some, sid), task->rank == SLOW_TASK ? sizeof some : 0);
    CHECK(closes(task, sid));
}

/* All ranks share the file that stderr goes to. */
static int lines_printed(void)
{
    char text[4096];
    int lines = 0;
    for (ssize_t at = pread(STDERR_FILENO, text, sizeof text, 0) - 1; at >= 0; at--)
        lines += text[at] == '\n';
    return lines;
}

KIND_TEST(stats_name_the_slow_task_and_its_node, ON_ALL & ~ON_HYBRID)
{
    bool on_world = kind->id & ON_WORLD;
    allow_messages();
    CHECK_EQ(setenv("SION_NODE", path_of("node%d", world.rank).text, 1), 0);
    fault_observe(hold_first_write);
    run_team(kind, PROCESSES, write_unevenly, NULL);
    fault_observe(NULL);
    CHECK_EQ(unsetenv("SION_NODE"), 0);
    if (world.rank > 0)
        return;
    CHECK_EQ(lines_printed(), 2);
    CHECK(was_printed(path_of("SION_STATS: " NAME ": wrote %d bytes in ", PIECE * PIECES).text));
    CHECK(
        was_printed(path_of("slowest task %d on node node%d\nSION_STATS: " NAME ": read 100 bytes",
                            SLOW_TASK, on_world ? SLOW_TASK : 0)
                        .text));
}

static void come_late(const struct task *task)
{
    int sid = open_as(task, (struct opening){NAME, "bw,stats,collective,collsize=64", 1, PIECE,
                                             BLOCK, .number = task->rank});
    if (!CHECK(sid >= 0))
        return;
    let_the_others_go_first(task);
    CHECK(closes(task, sid));
}

KIND_TEST(stats_name_the_task_that_the_close_waited_for, ON_MPI | ON_OPENMP)
{
    allow_messages();
    run_team(kind, PROCESSES, come_late, NULL);
    if (world.rank == 0)
        CHECK(was_printed(path_of("slowest task %d on", SLOW_TASK).text));
}
