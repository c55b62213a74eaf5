/* The two forms in which sionls prints containers. */
#ifndef TOOLS_MANAGE_LISTING_H
#define TOOLS_MANAGE_LISTING_H

#include "describe.h"

struct listing {
    bool as_json;
    size_t count; /* printed so far */
};

bool listing_add(struct listing *listing, const char *name, const struct container_facts *facts);
void listing_end(const struct listing *listing);

#endif
