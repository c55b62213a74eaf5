/* What the physical files of a container are called. All names come from malloc. */
#ifndef CONTAINER_NAMES_H
#define CONTAINER_NAMES_H

#include "team/team.h"

/* What a file is called while it waits to replace the one of its name. */
#define PENDING ".sion-new"
#define ORIGINAL (-1)

/* File number `file` of the container itself, or of its buddy copy number `copy`. */
int file_name(struct team *team, const char *name, int copy, int file, char **path);

/* Lets the program's router, if it has set one, replace the path. */
int file_route(char **path);
void set_router(int (*route)(const char *name, char *path));
bool has_router(void);

/* Reads `copy`, `file` and `pending` from what follows the container's name. False if that is
 * none of our suffixes. */
bool parse_suffix(const char *suffix, int *copy, int *file, bool *pending);

#endif
