/* What sionsplit does alike for plain and for key-value streams. */
#ifndef TOOLS_SPLIT_SPLIT_H
#define TOOLS_SPLIT_SPLIT_H

#include "../common/output.h"
#include "../common/tool.h"

/* Scripts look for this line. */
static inline bool split_create(struct output *out, const char *name, const struct input *in)
{
    if (!output_open(out, name, in))
        return false;
    tool_say("generating file:           %s", name);
    return true;
}

/* Writes the values of each key of the task to STEM_KEY: all of these files, or none. */
bool split_by_key(const struct input *in, int task, const char *stem);

#endif
