/* An exact copy of one closed file. Unlike file_copy, it keeps every byte: padding, and tables as
 * another library or byte order has written them. */
#ifndef MANAGE_COPY_H
#define MANAGE_COPY_H

#include "fileset/members.h"

/* Fills `to`, which is open and empty, and syncs it. Fails unless the copy reads back equal to the
 * file, and the file fits its checksums and has not changed since it was listed. `advance` is told
 * of bytes that add up to the file's data. */
int copy_exactly(const struct member_file *file, struct part *to, void advance(long long bytes));

#endif
