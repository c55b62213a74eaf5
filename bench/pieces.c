/* Usage: pieces KIND sion|plain COUNT
 *
 * Prints the seconds that one process takes to write many small pieces to the working folder, and
 * to read them back, with libsion or with plain files:
 *
 *   list     COUNT records of 32 bytes, written ten at a time and read at once
 *   keys     COUNT values of 64 bytes under rising keys; the plain file has key, size and value
 *   thin     an array of COUNT x 256 x 32 doubles in boxes whose last axis is 2 wide; the plain way
 *            packs and unpacks them by hand
 *   commits  COUNT synced checkpoints of 1 KiB, of which two are kept; the last one is read */
#include <err.h>
#include <fcntl.h>
#include <sion.h>
#include <sion_series.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : errx(EXIT_FAILURE, "not true: %s", #condition))

enum { RECORD = 32, AT_A_TIME = 10, VALUE = 64, ROWS = 256, WIDTH = 32, THIN = 2, STATE = 1024 };

static long count;
static char *data;

static int open_container(bool writes)
{
    int sid = writes ? sion_open("pieces", "bw,keyval", &(int){1}, &(int){1},
                                 &(sion_int64 *){&(sion_int64){1 << 20}}, &(sion_int32){0},
                                 &(int *){&(int){0}}, NULL)
                     : sion_open("pieces", "br,keyval", NULL, NULL, NULL, NULL, NULL, NULL);
    MUST(sid >= 0);
    return sid;
}

static FILE *open_plain(bool writes)
{
    FILE *file = fopen("pieces", writes ? "wb" : "rb");
    MUST(file);
    return file;
}

static void transfer(FILE *file, void *bytes, size_t size, bool writes)
{
    MUST(writes ? fwrite(bytes, size, 1, file) : fread(bytes, size, 1, file));
}

static void list_with_sion(bool writes)
{
    int sid = open_container(writes), type = SION_TYPE_RECORD(RECORD);
    for (long i = 0; writes && i < count; i += AT_A_TIME)
        MUST(sion_list_write(sid, "list", type, AT_A_TIME, data + i * RECORD));
    MUST(writes ||
         sion_box_read(sid, "list", type, &(sion_box){1, {count}, .count = {count}}, data));
    MUST(sion_close(sid));
}

static void plain_list(bool writes)
{
    FILE *file = open_plain(writes);
    for (long i = 0, step = writes ? AT_A_TIME : count; i < count; i += step)
        transfer(file, data + i * RECORD, step * RECORD, writes);
    MUST(!fclose(file));
}

static void keys_with_sion(bool writes)
{
    int sid = open_container(writes);
    for (long key = 0; key < count; key++)
        MUST(writes ? sion_fwrite_key(data + key * VALUE, key, VALUE, 1, sid)
                    : sion_fread_key(data + key * VALUE, key, VALUE, 1, sid));
    MUST(sion_close(sid));
}

static void plain_keys(bool writes)
{
    FILE *file = open_plain(writes);
    for (long key = 0; key < count; key++) {
        long head[] = {key, VALUE};
        transfer(file, head, sizeof head, writes);
        transfer(file, data + *head * VALUE, head[1], writes);
    }
    MUST(!fclose(file));
}

static void thin_with_sion(bool writes)
{
    int sid = open_container(writes);
    sion_box box = {3,
                    {count, ROWS, WIDTH},
                    .count = {count, ROWS, writes ? THIN : WIDTH},
                    .memory_shape = {count, ROWS, WIDTH}};
    for (; writes && box.start[2] < WIDTH; box.memory_start[2] = box.start[2] += THIN)
        MUST(sion_box_write(sid, "thin", SION_TYPE_FLOAT64, &box, data));
    MUST(writes || sion_box_read(sid, "thin", SION_TYPE_FLOAT64, &box, data));
    MUST(sion_close(sid));
}

static void plain_thin(bool writes)
{
    enum { ROW = THIN * sizeof(double), PITCH = WIDTH * sizeof(double) };
    FILE *file = open_plain(writes);
    char *packed = malloc(count * ROWS * ROW);
    MUST(packed);
    for (char *box = data; box < data + PITCH; box += ROW) {
        for (long row = 0; writes && row < count * ROWS; row++)
            memcpy(packed + row * ROW, box + row * PITCH, ROW);
        transfer(file, packed, count * ROWS * ROW, writes);
        for (long row = 0; !writes && row < count * ROWS; row++)
            memcpy(box + row * PITCH, packed + row * ROW, ROW);
    }
    free(packed);
    MUST(!fclose(file));
}

static void commits_with_sion(bool writes)
{
    int series = sion_series_open("series", "keep=2"), sid;
    for (long step = 0; writes && step < count; step++)
        MUST(sion_fwrite_key(data, 0, STATE, 1, sid = sion_series_begin(series, step)) &&
             sion_series_end(series, sid));
    MUST(writes || (sion_fread_key(data, 0, STATE, 1, sid = sion_series_restart(series, NULL)) &&
                    sion_series_end(series, sid)));
    MUST(sion_series_close(series));
}

static void plain_commits(bool writes)
{
    char name[32];
    for (long step = writes ? 0 : count - 1; step < count; step++) {
        (void)snprintf(name, sizeof name, "%ld", step);
        int fd = open(name, writes ? O_WRONLY | O_CREAT : O_RDONLY, 0666);
        MUST(writes ? write(fd, data, STATE) == STATE && !fsync(fd)
                    : read(fd, data, STATE) == STATE);
        (void)snprintf(name, sizeof name, "%ld", step - 2);
        MUST(!close(fd) && (!writes || step < 2 || !unlink(name)));
    }
}

static const struct kind {
    const char *name;
    void (*with_sion)(bool writes), (*plain)(bool writes);
    long each, fixed; /* the bytes of the data */
} kinds[] = {{"list", list_with_sion, plain_list, RECORD, 0},
             {"keys", keys_with_sion, plain_keys, VALUE, 0},
             {"thin", thin_with_sion, plain_thin, sizeof(double) * ROWS *WIDTH, 0},
             {"commits", commits_with_sion, plain_commits, 0, STATE}};

static double time_of(void (*run)(bool writes), bool writes)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run(writes);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9;
}

int main(int argc, char **argv)
{
    const struct kind *kind = kinds;
    MUST(argc == 4 && (count = strtol(argv[3], NULL, 10)) > 0);
    while (strcmp(kind->name, argv[1]) != 0)
        MUST(++kind < kinds + sizeof kinds / sizeof *kinds);
    void (*run)(bool writes) = strcmp(argv[2], "sion") ? kind->plain : kind->with_sion;
    size_t size = count * kind->each + kind->fixed;
    MUST((data = malloc(size)));
    for (size_t i = 0; i < size; i++)
        data[i] = (char)(i % 251);
    double written = time_of(run, true);
    memset(data, 0, size);
    double read = time_of(run, false);
    for (size_t i = 0; i < size; i++)
        MUST(data[i] == (char)(i % 251));
    printf("%.9f %.9f\n", written, read);
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
