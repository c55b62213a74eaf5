/* A plain file that a tool writes. It is never a file of the input, and it is not left behind
 * incomplete. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include "copy.h"
#include "input.h"

struct output {
    struct sink sink;
    const char *path; /* NULL for stdout */
    int fd;
};

/* Creates or replaces the file. Without a path the output is stdout. */
bool output_open(struct output *out, const char *path, const struct input *in);

/* Opens a file that output_open has made, to add to its end. */
bool output_reopen(struct output *out, const char *path);

/* True if the file is `complete` and closed well. Otherwise it is discarded. */
bool output_close(struct output *out, bool complete);

/* Removes a regular file. One behind a symbolic link is emptied; devices and pipes stay. */
void output_discard(const char *path);

/* Whether a rename may take over this name: not that of an input file, a device or a pipe. */
bool output_replaceable(const char *path, const struct input *in);

#endif
