/* The two forms in which sionls prints a series. */
#ifndef TOOLS_MANAGE_SERIES_REPORT_H
#define TOOLS_MANAGE_SERIES_REPORT_H

#include <stdio.h>

#include "series.h"

void print_series_text(FILE *to, const struct series_facts *series);

/* The members of an object, on stdout. */
bool print_series_json(const struct series_facts *series);

/* As JSON has it; NULL for NO_ROLE. */
const char *role_name(enum role role);

#endif
