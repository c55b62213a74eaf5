/* A series for a team of forked processes. Unlike threads, each has its own working folder,
 * environment and file locks, as a rank on a node has. They start far sooner than MPI's. */
#ifndef TESTS_RANKS_OF_SOAK_H
#define TESTS_RANKS_OF_SOAK_H

#include <stdbool.h>

enum { MAX_RANKS = 4 };

/* The memory that the ranks share. It is made before the forks. */
struct meeting *new_meeting(int ranks);
void free_meeting(struct meeting *meeting);

int open_in_processes(struct meeting *meeting, int rank, const char *folder, const char *mode);

/* Waits for the commit, as MPI_Finalize does, and gives whether it has succeeded. */
bool finish_background(void);

#endif
