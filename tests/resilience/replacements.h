/* The ways in which an atomic writer can meet its predecessor. */
#ifndef TESTS_REPLACEMENTS_H
#define TESTS_REPLACEMENTS_H

#include "checkpoint.h"

/* With nochecksum there is no trailer, which makes the container one that SIONlib would write. */
static const struct replacement {
    struct checkpoint previous, next;
} replacements[] = {
    {{"bw", 1, FIRST, false}, {"bw,atomic", 1, SECOND, false}},
    {{"bw", 3, FIRST, false}, {"bw,atomic", 3, SECOND, true}},
    {{"bw", 1, FIRST, false}, {"bw,atomic", 3, SECOND, false}},
    {{"bw", 4, FIRST, false}, {"bw,atomic", 2, SECOND, false}},
    {{"bw", 2, FIRST, false}, {"bw,atomic", 1, SECOND, false}},
    {{NULL, 0, NO_GENERATION, false}, {"bw,atomic", 2, SECOND, false}},
    {{"bw,nochecksum", 3, FIRST, false}, {"bw,atomic", 2, SECOND, false}},
    {{"bw,nochecksum", 2, FIRST, false}, {"bw,atomic,nochecksum", 2, SECOND, false}},
};

/* Checks that the name holds one of the two, and the new one if its close has returned. */
static inline enum generation check_either(const struct kind *kind, const char *name,
                                           const struct replacement *r, bool closed)
{
    enum generation found = generation_at(kind, name);
    if (found != r->next.generation)
        CHECK_EQ(found, closed ? r->next.generation : r->previous.generation);
    return found;
}

#endif
