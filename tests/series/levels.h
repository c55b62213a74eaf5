/* Series with two levels. Each task is a node, whose disk is the folder "nodeN". */
#ifndef TESTS_LEVELS_H
#define TESTS_LEVELS_H

#include "simulation.h"

/* A test that may hold or watch copies, and that may print. */
#define LEVELS_TEST(name)                                                                          \
    static void name##_on_nodes(const struct task *task);                                          \
    SERIES_TEST(name)                                                                              \
    {                                                                                              \
        run_on_nodes(task, name##_on_nodes);                                                       \
    }                                                                                              \
    static void name##_on_nodes(const struct task *task)
void run_on_nodes(const struct task *task, void (*body)(const struct task *task));

/* Opens FOLDER with these words. As on a cluster, the local folder has the same name on all nodes,
 * so that none finds the files of another. */
int open_levels(const struct task *task, const char *words);
void move_to_node(int node);

/* From the open to the close: the first saves steps, and the second gives the restored state. */
void run_levels(const struct task *task, const char *words, const char *steps);
int restored_from_levels(const struct task *task, const char *words);

/* A run in a new folder. It leaves step 1 on both levels, and step 2 only on the nodes. */
void run_without_last_copy(const struct task *task, const char *words);

/* This task's node has files of just these steps. */
#define CHECK_NODE_HOLDS(steps) check_node_holds(steps, __FILE__, __LINE__)
void check_node_holds(const char *steps, const char *file, int line);
struct path local_file(int node, int step);

/* While copies are held, their threads stop at their next system call. */
void hold_copies(bool held);

/* Each is called before every system call, the first in the copying threads and the second in the
 * program's. NULL ends that. */
void watch_copies(void (*watcher)(const char *call));
void watch_program(void (*watcher)(const char *call));

/* Waits, without a call of the library, until FOLDER holds this step and nothing else. */
void await_only_copy(const struct task *task, int step);

#endif
