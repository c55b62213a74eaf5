/* payload NUMBER SIZE: prints the start of that payload, for a script to compare a stream with. */
#include <stdio.h>
#include <stdlib.h>

#include "../support/payload.h"

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    int number = (int)strtol(argv[1], NULL, 10);
    long size = strtol(argv[2], NULL, 10);
    for (long i = 0; i < size; i++)
        putchar(payload_byte(number, i));
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
