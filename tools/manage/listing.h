/* The two forms in which sionls prints containers and series. */
#ifndef TOOLS_MANAGE_LISTING_H
#define TOOLS_MANAGE_LISTING_H

#include "series.h"

struct listing {
    bool as_json;
    bool only_series;
    size_t count; /* printed so far */
};

bool listing_add(struct listing *listing, const char *name, const struct container_facts *facts,
                 enum role role);
bool listing_add_series(struct listing *listing, const struct series_facts *series);
void listing_end(const struct listing *listing);

#endif
