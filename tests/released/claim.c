/* Prints the number by which commit ae31f2a claimed a local folder for the series in FOLDER. It is
 * worked out here, so that the library cannot change it unnoticed.
 *
 * usage: claim FOLDER */
#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static const uint64_t ECMA_REFLECTED = 0xC96C5795D7870F42;

static uint64_t crc64(uint64_t crc, const char *text)
{
    for (crc = ~crc; *text; text++) {
        crc ^= (unsigned char)*text;
        for (int bit = 0; bit < CHAR_BIT; bit++)
            crc = (crc >> 1) ^ (crc & 1 ? ECMA_REFLECTED : 0);
    }
    return ~crc;
}

int main(int argc, char **argv)
{
    char folder[PATH_MAX];
    if (argc != 2 || !realpath(argv[1], folder))
        errx(EXIT_FAILURE, "usage: claim FOLDER");
    printf("%016" PRIx64 "\n", (crc64(crc64(0, folder), "/.sion-series") >> 2) + 1);
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
