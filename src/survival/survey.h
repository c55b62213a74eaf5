/* A restart's knowledge of which files survive, and where. One task of each node is its scout. */
#ifndef SURVIVAL_SURVEY_H
#define SURVIVAL_SURVEY_H

#include "container/protocol.h"

/* The original or a copy of a file, under its name or its pending name, as one scout sees it. */
struct instance {
    int64_t identity, created;
    int32_t file, copy, pending;
    int32_t files;       /* in its container */
    int32_t named_alike; /* it was written under the name that is being opened */
    int32_t scout, node;
    int32_t nth; /* among the scout's findings */
    int32_t state, unused;
};

enum { UNCHECKED, SOUND, UNSOUND };

/* What the root asks of a scout, and the scout's answer starts with the same word. */
enum errand {
    LOOK_NEAR, /* node, nodes: for the files that this node should have */
    LOOK_WIDE, /* node, nodes: for all the others */
    CHECK,     /* nth: verify its data; the answer has the outline and the labels */
};

struct scout {
    struct finding *findings;
    size_t count, room;
};

/* Does what the messages ask, and writes the answers. */
int scout_run(struct container *container, struct scout *scout, const struct messages *errands,
              struct messages *answers);

/* Hands over a finding that was checked. */
void scout_give(struct scout *scout, int nth, struct lead *lead);
void scout_free(struct scout *scout);

#endif
