/* Writing an index to its file. */
#ifndef CONTAINER_STORE_H
#define CONTAINER_STORE_H

#include "format/progress.h"
#include "os/part.h"

/* Gives an empty file the header of an unclosed one. */
int store_header(const struct part *part, const struct index *index);

/* Closes the file with the slots' contents. The tables go where SIONlib puts them, and the slots'
 * progress records, if `records` is not NULL, are erased. With `durable`, a loss of power at any
 * point is no worse than a kill. */
int store_tables(const struct part *part, struct index *index, const struct progress_place *records,
                 bool durable);

/* The same, durably, but the tables go behind all that the file holds and nothing is overwritten.
 * With `compact` they then move to their usual place, and what lies beyond it is given up. */
int store_tables_behind(const struct part *part, struct index *index, bool compact);

/* Writes just flag2 and the header's last two fields. In between, the header must still lead to
 * the tables. So a trailer's offset comes first and goes last, and the mark does likewise in a
 * file without a trailer. */
int store_closing_fields(const struct part *part, const struct index *index, bool flag2_first,
                         bool durable);

#endif
