/* A line on stderr that follows a long copy, if stderr is a terminal. */
#ifndef TOOLS_PROGRESS_H
#define TOOLS_PROGRESS_H

/* Until this is called nothing is shown. */
void progress_start(long long total_bytes);

void progress_advance(long long bytes);

/* Makes room for other output. The line comes back as the copy goes on. */
void progress_hide(void);

#endif
