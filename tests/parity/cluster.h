/* Checkpoints with parity, on nodes that have a folder each or share one.
 *
 * The nodes of a job are a text with a digit for each rank: in "0011", two nodes have two ranks
 * each. Every rank of a writer has a file of its own, unless its words include nodefiles. */
#ifndef TESTS_CLUSTER_H
#define TESTS_CLUSTER_H

#include "../resilience/checkpoint.h"

enum folders { FOLDER_PER_NODE, SHARED_FOLDER };

struct cluster {
    const struct kind *kind;
    const char *nodes, *words; /* of the writer */
    enum folders folders;
    enum generation generation;
    const int *lengths; /* of the streams */
};

/* Opens for reading, and tells which streams this task is to read. */
struct reading {
    int sid, first, step;
    int (*close)(int sid);
};
typedef struct reading opener(const struct task *task, const char *name, int streams);
opener open_parallel, open_mapped, open_serial;

/* The argument of a team. */
struct job {
    const struct cluster *cluster;
    const char *nodes;
    opener *open;        /* NULL for a writer */
    int victim, fault;   /* that task's call of this number fails, unless it is 0 */
    const char *refusal; /* a failed open must say this, if it is not NULL */
    struct outcome *outcome;
};

struct outcome {
    bool met_fault;
    enum generation generation; /* that all tasks wrote or read, whole */
};

void perform_job(const struct task *task);

/* Sets SION_NODE for this thread. */
void enter_node(int node);

/* The rest is for all processes, outside a team. */

/* Enters a new folder with empty nodes. The streams differ in length, and one is empty. */
struct cluster new_cluster(const struct kind *kind, const char *nodes, const char *words,
                           enum folders folders);

struct outcome run_job(struct job job);
void write_cluster(const struct cluster *cluster);

/* These check that all tasks read one generation, or that all are refused. */
enum generation restart_on(const struct cluster *cluster, const char *nodes, opener *open);
enum generation restart(const struct cluster *cluster);

/* Harms every file that is stored on the nodes in a bit set. */
typedef void harm(const char *path);
harm lose, cut_short;
void harm_nodes(const struct cluster *cluster, unsigned nodes, harm *how);

/* Checks that this generation is read after the loss of that node. */
void check_protected(const struct cluster *cluster, enum generation generation, int node);

/* Three nodes that have the first generation, and are to replace it atomically. */
struct cluster before_replacement(const struct kind *kind);

/* The number of files whose names match, on all nodes. */
int count_stored(const char *pattern);

/* Sweeps take every so many of their cases, unless SION_TEST_FULL is set. */
static inline int stride(int sample)
{
    return getenv("SION_TEST_FULL") ? 1 : sample;
}

#endif
