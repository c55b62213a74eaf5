/* The progress line. It is drawn after every STEP bytes, so a short copy never shows it. */
#include "progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { MIB = 1 << 20, STEP = 16 * MIB };

static long long total, done;
static int width; /* of the line now on the screen */

void progress_start(long long total_bytes)
{
    total = isatty(STDERR_FILENO) ? total_bytes : 0;
    done = 0;
}

void progress_advance(long long bytes)
{
    bool due = (done + bytes) / STEP > done / STEP;
    done += bytes;
    /* The cursor is left in the first column, so a message of the library overwrites the line. */
    if (due && total > 0)
        width = fprintf(stderr, "%3.0f%%  %lld of %lld MiB\r", 100.0 * (double)done / (double)total,
                        done / MIB, total / MIB);
}

void progress_hide(void)
{
    if (width > 0)
        fprintf(stderr, "%*s\r", width, "");
    width = 0;
}
