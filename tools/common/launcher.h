/* Whether a tool is one of the ranks of an MPI job. */
#ifndef TOOLS_LAUNCHER_H
#define TOOLS_LAUNCHER_H

#include <stdbool.h>
#include <stdlib.h>

/* Starting MPI takes longer than most work of a tool, so it is left out where nobody is waiting.
 * These are the variables by which launchers tell an MPI library of its job. */
static inline bool is_launched(void)
{
    static const char *const signs[] = {
        "OMPI_COMM_WORLD_SIZE", "PMIX_RANK",  "PMI_RANK", "PMI_FD", "PMI_PORT",
        "PALS_RANKID",          "ALPS_APP_PE"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (getenv(signs[i]))
            return true;
    return false;
}

#endif
