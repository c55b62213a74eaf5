/* The checksums of a stream that is being written.
 *
 * Bytes are summed as they pass through the library. The program's own bytes do not, so they are
 * left uncovered, or their piece is marked stale and summed from the file at close. And if the
 * program may have patched summed bytes, close compares every piece with the file and uncovers
 * those that differ: a checksum must never call the program's own bytes bad. */
#ifndef STREAM_SUMS_H
#define STREAM_SUMS_H

#include "stream/stream.h"

/* Bytes at the cursor, which is at the end. */
int sums_add(struct stream *stream, const void *data, int64_t size);

/* The program has taken the current chunk from its fill up to `offset`. */
int sums_add_raw(struct stream *stream, int64_t offset);

/* The stream is about to end at the cursor. */
void sums_cut(struct stream *stream);

/* Before a cut at `length`, sums what will be left of the piece there, if all of it is still good.
 * Adding `shift` to an offset in that chunk of the stream gives its offset in the file. */
int sums_shorten(struct stream *stream, int64_t shift, int64_t length);

/* Reads back what has to be. The channel must be flushed. */
bool sums_need_file(const struct stream *stream);
int sums_finish(struct stream *stream);

#endif
