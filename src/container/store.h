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

/* Writes flag2 and the header's last two fields, in two writes. After a kill between them, a repair
 * must still find the tables. So a close writes flag2 first if the file gets a trailer, and last if
 * not. An append, which reopens the file, takes the opposite order. */
int store_closing_fields(const struct part *part, const struct index *index, bool flag2_first,
                         bool durable);

#endif
