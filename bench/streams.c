/* Prints the seconds that one process takes to store many small streams, from the first open to
 * the last close: in a container, or in a plain file each. */
#include <limits.h>
#include <sion.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STREAM_SIZE = 4096 };

static char data[STREAM_SIZE];

static bool write_container(int count, sion_int32 block_size)
{
    sion_int64 *sizes = calloc((size_t)count, sizeof *sizes);
    int *labels = calloc((size_t)count, sizeof *labels);
    int files = 1;
    int sid = -1;
    if (sizes && labels) {
        for (int i = 0; i < count; i++) {
            sizes[i] = STREAM_SIZE;
            labels[i] = i;
        }
        sid = sion_open("streams.sion", "bw", &count, &files, &sizes, &block_size, &labels, NULL);
    }
    free(sizes);
    free(labels);

    bool ok = sid >= 0;
    for (int i = 0; ok && i < count; i++)
        ok = sion_seek(sid, i, SION_CURRENT_BLK, SION_CURRENT_POS) &&
             sion_fwrite(data, sizeof data, 1, sid);
    return sid >= 0 && sion_close(sid) && ok;
}

static bool write_files(int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "stream.%06d", i);
        FILE *file = fopen(name, "wb");
        bool written = file && fwrite(data, sizeof data, 1, file);
        if (!file || fclose(file) || !written) {
            perror(name);
            return false;
        }
    }
    return true;
}

/* -1 unless the text is a number from 0 to INT_MAX. */
static int number(const char *text)
{
    char *end;
    long value = strtol(text, &end, 10);
    return end != text && !*end && value >= 0 && value <= INT_MAX ? (int)value : -1;
}

int main(int argc, char **argv)
{
    bool container = argc == 3;
    if (argc < 2 || argc > 3 || number(argv[1]) < 1 || (container && number(argv[2]) < 0)) {
        fputs("Usage: streams COUNT             plain files, in the current folder\n"
              "       streams COUNT BLOCKSIZE   a container; block size 0 is automatic\n",
              stderr);
        return EXIT_FAILURE;
    }
    memset(data, 's', sizeof data);

    struct timespec start, end;
    int count = number(argv[1]);
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (!(container ? write_container(count, number(argv[2])) : write_files(count)))
        return EXIT_FAILURE;
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%.9f\n",
           (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9);
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
