/* The edge for the tools that act on whole containers. */
#include "api/manage.h"

#include "api/call.h"

static int status_of(const char *name, int err)
{
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, true) : SION_SUCCESS;
}

int manage_find_owner(const char *path, size_t *length)
{
    return status_of(path, find_owner(path, length));
}

int manage_find_present_owner(const char *path, size_t *length)
{
    return status_of(path, find_present_owner(path, length));
}

int manage_describe(const char *name, const char *witness, struct container_facts *facts)
{
    return status_of(name, describe(name, witness, facts));
}

int manage_transfer_whole(const char *from, const char *to, const struct transfer_options *options,
                          bool *done)
{
    return status_of(from, transfer_whole(from, to, options, done));
}

int manage_remove_whole(const char *name, bool forces, bool *done)
{
    return status_of(name, remove_whole(name, forces, done));
}
