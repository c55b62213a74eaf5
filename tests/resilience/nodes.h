/* Checkpoints on nodes that each have a folder of their own. The processes of a team are dealt out
 * to the nodes in turn, so node n has file n. */
#ifndef TESTS_NODES_H
#define TESTS_NODES_H

#include "checkpoint.h"

enum { ON_BUDDIES = ON_MPI | ON_HYBRID | ON_PACKING_GENERIC };

struct cluster {
    const struct kind *kind;
    int ntasks, nodes, copies;
    const char *words; /* for the writer's mode, each after a comma */
    enum generation generation;
    const char *steps; /* a letter for each piece of the sample: w, f or c, as in a recipe */
};

/* Enters a new folder with empty nodes. This and the next three are for all processes. */
struct cluster new_cluster(const struct kind *kind, int nodes, int copies);
void write_on_nodes(const struct cluster *cluster);

/* Checks that all tasks read one generation, whole, or all are refused. */
enum generation restart(const struct cluster *cluster);

/* The same after the loss of the nodes in a bit set. They are back afterwards. */
enum generation restart_without(const struct cluster *cluster, unsigned lost);

/* The body of a team whose argument is a cluster. It aborts if anything fails. */
void write_as_node(const struct task *task);

/* For a team whose argument is a cluster. */
int node_of(const struct task *task, int rank);

/* Copy -1 is the original. */
enum { ORIGINAL = -1 };
int host_of(const struct cluster *cluster, int file, int copy);
struct path name_of_copy(int file, int copy);
struct path path_of_copy(const struct cluster *cluster, int file, int copy);

#endif
