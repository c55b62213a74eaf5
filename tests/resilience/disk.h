/* What a power cut could leave of the current folder.
 *
 * A file's bytes are safe once that file is synced, and its name once the folder is. Of all the
 * rest, any sector and any single creation, rename or removal may have reached the disk. */
#ifndef TESTS_DISK_H
#define TESTS_DISK_H

#include "folder.h"

/* Outcomes for one moment. In the first of them, nothing survives that was not synced. */
enum { CUTS_PER_MOMENT = 24 };

/* Takes all that is here now as safe, and follows the library's calls. Just before each sync, when
 * most is at stake, it stores outcomes of a power cut in hidden subfolders. */
void disk_watch(void);

/* Adds the outcomes for this last moment, and returns the number of all. */
int disk_stop(void);

struct path folder_after_cut(int cut);

#endif
