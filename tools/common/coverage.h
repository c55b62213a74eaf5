/* How much of a container's data has a checksum, in words. */
#ifndef TOOLS_COVERAGE_H
#define TOOLS_COVERAGE_H

#include "input.h"

struct coverage {
    char text[80]; /* "cover 1 of 4 bytes (25%)" */
};

struct coverage coverage_of_file(const sion_file_info_t *file);
struct coverage coverage_of_input(const struct input *in);

#endif
