/* Reaching the names below one folder, without ever following a symbolic link. */
#ifndef PACK_TREE_H
#define PACK_TREE_H

#include "layout.h"

struct tree {
    const char *name; /* of the top folder, as the user gave it */
    int top;
    int folder; /* the one used last, or -1. Most names lie beside the one before. */
    size_t folder_length;
    char folder_path[MAX_PATH_LENGTH + 1];
};

/* What the system calls that end in "at" take. It lasts until the tree's next use. */
struct tree_place {
    int folder;
    const char *name;
};

bool tree_open(struct tree *tree, const char *name);
void tree_close(struct tree *tree);

/* `path` is relative and has no "..". The empty one is the top. Failure only sets errno. */
bool tree_locate(struct tree *tree, const char *path, struct tree_place *place);

/* Says "cannot VERB PATH" with errno's cause, and returns false. */
bool tree_fail(const struct tree *tree, const char *verb, const char *path);

#endif
