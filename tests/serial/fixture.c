/* Implements fixture.h with the public interface alone. */
#include "fixture.h"

#include <malloc.h>

#include <fcntl.h>

enum way way;

int run_every_way(const struct test *tests, int count, int argc, char **argv)
{
    static const char *const names[] = {"the library only", "a FILE *", "a descriptor"};
    int status = EXIT_SUCCESS;
    for (way = 0; way < WAYS; way++) {
        fprintf(stderr, "With %s:\n", names[way]);
        status |= run_tests(tests, count, argc, argv);
    }
    return status;
}

struct mode {
    char text[128];
};

static struct mode in_this_way(const char *words)
{
    struct mode mode;
    snprintf(mode.text, sizeof mode.text, "%s%s", words, way == WITH_DESCRIPTOR ? ",posix" : "");
    return mode;
}

/* Memory that the fault injector neither counts nor refuses. */
static void *allocate(size_t size)
{
    void *memory = memalign(8, size / 8 * 8 + 8);
    if (!memory)
        abort();
    return memory;
}

int try_create(const char *name, const char *mode, int ntasks, int nfiles, sion_int64 request)
{
    sion_int64 *requests = allocate((size_t)ntasks * sizeof *requests);
    int *labels = allocate((size_t)ntasks * sizeof *labels);
    for (int task = 0; task < ntasks; task++) {
        requests[task] = request;
        labels[task] = task;
    }
    FILE *fp;
    int sid = sion_open((char *)name, in_this_way(mode).text, &ntasks, &nfiles, &requests,
                        &(sion_int32){BLOCK}, &labels, way == WITH_STDIO ? &fp : NULL);
    free(requests);
    free(labels);
    return sid;
}

int try_open(const char *name, const char *mode)
{
    FILE *fp;
    return sion_open((char *)name, in_this_way(mode).text, &(int){0}, &(int){0}, NULL,
                     &(sion_int32){0}, NULL, way == WITH_STDIO ? &fp : NULL);
}

int try_open_rank(const char *name, int rank)
{
    FILE *fp;
    return sion_open_rank((char *)name, in_this_way("br").text, &(sion_int64){0}, &(sion_int32){0},
                          &rank, way == WITH_STDIO ? &fp : NULL);
}

static int opened(int sid)
{
    REQUIRE(sid >= 0);
    return sid;
}

int create(const char *mode, int ntasks, int nfiles, sion_int64 request)
{
    return opened(try_create(NAME, mode, ntasks, nfiles, request));
}

int open_test_file(void)
{
    return opened(try_open(NAME, "br"));
}

int open_corpus(const char *container)
{
    return opened(try_open(corpus_path(container).text, "br"));
}

void finish(int sid)
{
    REQUIRE(sion_close(sid) == SION_SUCCESS);
}

int choose(int sid, int task)
{
    return sion_seek(sid, task, SION_CURRENT_BLK, SION_CURRENT_POS);
}

static void *new_payload(int task, int64_t from, size_t size)
{
    void *data = allocate(size);
    payload_fill(data, task, from, size);
    return data;
}

static bool release(void *data, bool result)
{
    free(data);
    return result;
}

bool put(int sid, int task, int64_t from, size_t size)
{
    void *data = new_payload(task, from, size);
    return release(data, sion_fwrite(data, 1, size, sid) == size);
}

bool put_key(int sid, uint64_t key, int task, int64_t from, size_t size)
{
    void *data = new_payload(task, from, size);
    return release(data, sion_fwrite_key(data, key, 1, size, sid) == size);
}

bool raw_put(int sid, int task, int64_t from, size_t size)
{
    void *data = new_payload(task, from, size);
    return release(data, raw_write(sid, data, size));
}

bool get(int sid, int task, int64_t from, size_t size)
{
    void *data = allocate(size);
    bool complete = sion_fread(data, 1, size, sid) == size;
    return release(data, complete && payload_matches(data, task, from, size));
}

bool get_key(int sid, uint64_t key, int task, int64_t from, size_t size)
{
    void *data = allocate(size);
    bool complete = sion_fread_key(data, key, 1, size, sid) == size;
    return release(data, complete && payload_matches(data, task, from, size));
}

bool raw_write(int sid, const void *data, size_t size)
{
    if (way == WITH_DESCRIPTOR)
        return write(sion_get_fd(sid), data, size) == (ssize_t)size;
    FILE *fp = sion_get_fp(sid);
    return fp && fwrite(data, 1, size, fp) == size;
}

bool raw_read(int sid, void *data, size_t size)
{
    if (way == WITH_DESCRIPTOR)
        return read(sion_get_fd(sid), data, size) == (ssize_t)size;
    FILE *fp = sion_get_fp(sid);
    return fp && fread(data, 1, size, fp) == size;
}

bool raw_move(int sid, int64_t distance)
{
    if (way == WITH_DESCRIPTOR)
        return lseek(sion_get_fd(sid), distance, SEEK_CUR) >= 0;
    return fseeko(sion_get_fp(sid), distance, SEEK_CUR) == 0;
}

bool raw_patch(int sid, int64_t back, const void *data, size_t size, int64_t forward)
{
    if (way == WITH_DESCRIPTOR) {
        int fd = sion_get_fd(sid);
        return lseek(fd, -back, SEEK_CUR) >= 0 && write(fd, data, size) == (ssize_t)size &&
               lseek(fd, forward, SEEK_CUR) >= 0;
    }
    FILE *fp = sion_get_fp(sid);
    return fp && fseeko(fp, -back, SEEK_CUR) == 0 && fwrite(data, 1, size, fp) == size &&
           fseeko(fp, forward, SEEK_CUR) == 0;
}

int64_t raw_position(int sid)
{
    return way == WITH_DESCRIPTOR ? lseek(sion_get_fd(sid), 0, SEEK_CUR) : ftello(sion_get_fp(sid));
}

bool holds_payload(const char *name, int task, int64_t length)
{
    int sid = try_open_rank(name, task);
    if (sid < 0)
        return false;
    bool right = get(sid, task, 0, (size_t)length) && sion_fread(&(char){0}, 1, 1, sid) == 0 &&
                 sion_feof(sid) == 1;
    return sion_close(sid) && right;
}

bool cursor_is(int sid, int chunk, sion_int64 offset)
{
    int current, count;
    sion_int64 position, *fills;
    return sion_get_current_location(sid, &current, &position, &count, &fills) &&
           CHECK_EQ(current, chunk) && CHECK_EQ(position, offset);
}

bool fills_are(int sid, int count, const sion_int64 *fills)
{
    int nchunks;
    sion_int64 *found;
    bool same = sion_get_current_location(sid, &(int){0}, &(sion_int64){0}, &nchunks, &found) &&
                CHECK_EQ(nchunks, count);
    for (int chunk = 0; same && chunk < count; chunk++)
        same = CHECK_EQ(found[chunk], fills[chunk]);
    return same;
}

bool error_mentions(const char *text)
{
    return strstr(sion_last_error(), text) != NULL;
}

void copy_from_corpus(const char *name, const char *copy)
{
    size_t size;
    unsigned char *bytes = load_file(corpus_path(name).text, &size);
    FILE *file = fopen(copy, "wb");
    REQUIRE(release(bytes, file && fwrite(bytes, 1, size, file) == size));
    REQUIRE(fclose(file) == 0);
}

void overwrite(const char *name, int64_t offset, int width, int64_t value)
{
    unsigned char bytes[8];
    for (int i = 0; i < width; i++)
        bytes[i] = (unsigned char)((uint64_t)value >> (8 * i));
    int fd = open(name, O_WRONLY);
    REQUIRE(pwrite(fd, bytes, (size_t)width, offset) == width && close(fd) == 0);
}

int64_t file_size(const char *name)
{
    struct stat status;
    return stat(name, &status) == 0 ? status.st_size : -1;
}
