/* The sections of siondump's report. Scripts parse them, so those that SIONlib has keep its labels
 * and widths. */
#ifndef TOOLS_DUMP_REPORT_H
#define TOOLS_DUMP_REPORT_H

#include "../common/input.h"
#include "values.h"

/* What the report calls MB. */
static inline double megabytes(double bytes)
{
    return bytes / (1 << 20);
}

/* summary.c */
void report_header(const struct input *in);
bool report_handle(const struct input *in);
void report_usage(const struct input *in);
void report_checksums(const struct input *in);

/* files.c. The second needs no open container, so that it can point to the copies of a lost file.
 */
void report_closing(const struct input *in);
bool report_file_states(const char *path);

/* listings.c */
bool report_chunks(const struct input *in, bool in_bytes);
bool report_keys(const struct input *in);
bool report_records(const struct input *in);
bool report_files(const struct input *in, bool by_task, bool by_file);

/* arrays.c and picture.c */
bool report_arrays(const struct input *in);
void report_picture(const struct input *in);

#endif
