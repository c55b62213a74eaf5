/* The checksums of a stream that is being written.
 *
 * Bytes are summed as they pass through the library. The program's own bytes do not pass, so they
 * are left uncovered, or their piece is marked stale and summed from the file at the close.
 *
 * Once a channel is exposed, the program could change any byte unseen. So all pieces are then
 * summed again at the close, or its changes would look like damage. After an append that would hide
 * real damage in the old pieces. So those are verified when the channel is exposed, and only the
 * sound ones are summed again. */
#ifndef STREAM_SUMS_H
#define STREAM_SUMS_H

#include "stream/stream.h"

/* The current chunk grows by bytes that the library writes, or that the program has written. */
int sums_add(struct stream *stream, const void *data, int64_t size);
int sums_add_raw(struct stream *stream, int64_t size);

/* The stream is about to end at `length`. Sums what will be left of the piece there, and refuses if
 * that is damaged. Adding `shift` to an offset in that chunk of the stream gives its offset in the
 * file. This and the following need a flushed channel. */
int sums_cut(struct stream *stream, int64_t shift, int64_t length);

/* The channel is being exposed. */
int sums_expose(struct stream *stream);

/* The program has used the exported file, and may have changed bytes from before the append. Marks
 * the pieces that sums_expose found sound as stale. Returns whether there were any. */
bool sums_doubt_inherited(struct stream *stream);

/* At the close: reads back what has to be. */
bool sums_need_file(const struct stream *stream);
int sums_finish(struct stream *stream);

#endif
