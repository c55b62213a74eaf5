/* The private calls of sionls, sioncp, sionmv and sionrm. They may change in any release.
 *
 * Each is the function of manage/ that it names. It returns 1; or 0, silently, with the cause in
 * sion_last_error. */
#ifndef API_MANAGE_H
#define API_MANAGE_H

#include "manage/describe.h"
#include "manage/transfer.h"

int manage_find_owner(const char *path, size_t *length) SHARED(manage_find_owner);
int manage_find_present_owner(const char *path, size_t *length) SHARED(manage_find_present_owner);
int manage_describe(const char *name, const char *witness, struct container_facts *facts)
    SHARED(manage_describe);
int manage_transfer_whole(const char *from, const char *to, const struct transfer_options *options,
                          bool *done) SHARED(manage_transfer_whole);
int manage_remove_whole(const char *name, bool forces, bool *done) SHARED(manage_remove_whole);

#endif
