/* The job of steps.h as one process. */
#include <stdlib.h>

#include "sion_series.h"
#include "steps.h"

int main(int argc, char **argv)
{
    return argc < 3 ? EXIT_FAILURE : run_steps(sion_series_open(argv[1], argv[2]), 0, 1, argv + 3);
}
