/* Writing an index to its file. */
#ifndef CONTAINER_STORE_H
#define CONTAINER_STORE_H

#include "os/part.h"

/* Replaces what the file held with the header of an unclosed file. */
int store_header(const struct part *part, const struct index *index);

/* Closes the file with the slots' contents. */
int store_tables(const struct part *part, struct index *index);

#endif
