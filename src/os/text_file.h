/* Small files of text, which are read and written whole. */
#ifndef OS_TEXT_FILE_H
#define OS_TEXT_FILE_H

#include "base/buffer.h"

/* Leaves the text in an empty buffer, with a NUL after it. Fails with EFBIG for a file of more than
 * `most` bytes, and with EILSEQ for one that has a NUL. */
int text_load(const char *path, int64_t most, struct buffer *text);

/* Fails with EEXIST if there is such a file. */
int text_create(const char *path, const char *text, bool sync);

/* Writes over the start of a file that exists. */
int text_overwrite(const char *path, const char *text);

/* Atomically and durably, by way of a file with the name `temporary`. */
int text_replace(const char *path, const char *temporary, const char *text);

#endif
