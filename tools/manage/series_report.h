/* The two forms in which sionls prints a series. */
#ifndef TOOLS_MANAGE_SERIES_REPORT_H
#define TOOLS_MANAGE_SERIES_REPORT_H

#include "series.h"

/* Both print to stdout. The second gives the members of an object. */
void print_series_text(const struct series_facts *series);
bool print_series_json(const struct series_facts *series);

/* As JSON has it; NULL for NO_ROLE. */
const char *role_name(enum role role);

#endif
