/* What sion_get_io_info needs to have been worked out at the open. */
#ifndef API_IO_INFO_H
#define API_IO_INFO_H

#include "container/container.h"

/* A client's naming callback may run only in a collective call, so the names are made there. */
int name_buddy_files(struct container *container);

#endif
