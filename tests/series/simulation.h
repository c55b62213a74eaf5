/* A small program that keeps its state in a series, and what the tests ask about its folder. All
 * functions that take a task are collective. */
#ifndef TESTS_SIMULATION_H
#define TESTS_SIMULATION_H

#include <time.h>

#include "../resilience/folder.h"
#include "sion_series.h"

#define FOLDER "ckpt"
#define RECORD FOLDER "/.sion-run"

enum { CELLS = 24, NONE_USABLE = -1 };

/* A test that has all processes as its team: one in the serial program, and three under MPI. */
#define SERIES_TEST(name)                                                                          \
    static void name##_of(const struct task *task);                                                \
    KIND_TEST(name, ON_MPI | ON_GENERIC)                                                           \
    {                                                                                              \
        run_team(kind, world.size, name##_of, NULL);                                               \
    }                                                                                              \
    static void name##_of(const struct task *task)

/* The call gave `result`, with this SION_CAUSE_ and an error that contains `text`. */
#define CHECK_FAILS(call, result, cause, text)                                                     \
    (CHECK_EQ(call, result), check_cause(SION_CAUSE_##cause, text, __FILE__, __LINE__))
void check_cause(int cause, const char *text, const char *file, int line);

/* The folder has the checkpoints of just these steps, as in "10 20". */
#define CHECK_HOLDS(task, steps) CHECK_HOLDS_IN(task, FOLDER, steps)
#define CHECK_SET_ASIDE(task, number, steps)                                                       \
    CHECK_HOLDS_IN(task, FOLDER "/set-aside/" #number, steps)
#define CHECK_HOLDS_IN(task, folder, steps) check_holds(task, folder, steps, __FILE__, __LINE__)
void check_holds(const struct task *task, const char *folder, const char *steps, const char *file,
                 int line);

/* The first task has printed this. */
#define CHECK_WARNED(task, text) (allow_messages(), team_barrier(task), CHECK(was_printed(text)))

/* The first task does this while the others wait. */
#define BY_HAND(task, action)                                                                      \
    (team_barrier(task), (task)->rank == 0 ? (void)(action) : (void)0, team_barrier(task))

/* killed.c or ranks.c. */
int open_in_team(const struct task *task, const char *folder, const char *mode);
int open_series(const struct task *task, const char *folder, const char *mode);

static inline bool is_last(const struct task *task)
{
    return task->rank == task->size - 1;
}

/* Sweeps take a sample of their points, unless SION_TEST_FULL is set. */
bool is_full_run(void);

/* The state is the array "u". All its cells follow from one number. */
sion_box box_of(const struct task *task);
bool write_state(const struct task *task, int sid, int state);
int read_state(const struct task *task, int sid); /* -1 if this task cannot */

/* From begin to end. */
bool save_state(const struct task *task, int run, sion_int64 step, int state);

/* Saves steps such as "10 20", each with its number as the state. The second opens, restores
 * what it can, and closes. */
void save_steps(const struct task *task, int run, const char *steps);
void run_job(const struct task *task, const char *words, const char *steps);

/* The loop of a restart. Both give the state, SION_SERIES_EMPTY or NONE_USABLE. The second opens
 * and closes. */
int restore(const struct task *task, int run);
int restored_with(const struct task *task, const char *mode);

struct path file_of(int step, const char *suffix);
void copy_file(const char *from, const char *to);

/* Changes a cell of this state, in the first file of that step. */
void damage_cell(int step, int state);
bool damage_cell_in(const char *path, int index, int state); /* false if it is not there */

/* A process of its own that has restored, has begun this step, and has stopped itself. Woken, it
 * gives whether it could commit that step or the next. None of these is collective. */
int start_writer(const char *mode, int step);
bool wake_writer(int writer);
void kill_writer(int writer);

#endif
