/* Writers and readers of a checkpoint that a test can hold open while something else happens. */
#ifndef TESTS_JOBS_H
#define TESTS_JOBS_H

#include "../resilience/checkpoint.h"

#define FIRST_COPY CHECKPOINT "_BUDDY_00"
#define PENDING_FILES "*.sion-new"

/* A serial writer that has written all streams and not yet closed, or -1 if its open is refused. */
int begin_writing(const char *name, struct checkpoint checkpoint);

/* The generation in a handle that has all streams, which must be whole. Closes the handle. */
enum generation read_and_close(int sid, int close_handle(int));

/* The same through a serial open, which waits for a staged container to arrive. */
enum generation generation_in(const char *name);

/* Enters a new folder that has an empty stage, "local". */
void enter_folder_with_stage(void);

#endif
