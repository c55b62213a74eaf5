/* sionversion: prints the release of SIONlib whose interface and format the library provides. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sion.h>

#include "common/console.h"

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--help") == 0) {
        puts("Usage: sionversion\n"
             "Print the version of the SIONlib interface and of the file format.");
    } else {
        int major, minor, patch, format;
        sion_get_version(&major, &minor, &patch, &format);
        console_line(stdout, "SIONlib Version %d.%d.%d (git_rev %s), fileformat version %d (%s)",
                     major, minor, patch, SION_GIT_VERSION, format, argv[0]);
    }
    if (ferror(stdout) || fclose(stdout) != 0) {
        perror("sionversion: cannot write to standard output");
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
