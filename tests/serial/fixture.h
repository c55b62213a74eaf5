/* Short forms of the calls that most serial tests make. */
#ifndef TESTS_SERIAL_FIXTURE_H
#define TESTS_SERIAL_FIXTURE_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/corpus.h"
#include "../support/harness.h"
#include "../support/payload.h"
#include "sion.h"

#define NAME "test.sion"
#define SECOND_FILE NAME ".000001"
enum { BLOCK = 64 };

/* The library takes a different path for each kind of access that a program asks for. */
enum way { LIBRARY_ONLY, WITH_STDIO, WITH_DESCRIPTOR, WAYS };
extern enum way way;

/* Like RUN_TESTS, once for each way. */
#define RUN_TESTS_EVERY_WAY(...)                                                                   \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        static const struct test all[] = {__VA_ARGS__};                                            \
        return run_every_way(all, COUNT(all), argc, argv);                                         \
    }
int run_every_way(const struct test *tests, int count, int argc, char **argv);

/* Opens in the current way. Those that "try" return the library's result; others end the test if
 * it is -1. New containers have blocks of BLOCK bytes and the same request for every stream. */
int try_create(const char *name, const char *mode, int ntasks, int nfiles, sion_int64 request);
int try_open(const char *name, const char *mode);
int try_open_rank(const char *name, int rank);
int create(const char *mode, int ntasks, int nfiles, sion_int64 request);
int open_test_file(void);
int open_corpus(const char *container);
void finish(int sid);

int choose(int sid, int task);

/* Transfer `size` bytes of the task's payload in one call; false if short or, in reading, wrong. */
bool put(int sid, int task, int64_t from, size_t size);
bool get(int sid, int task, int64_t from, size_t size);
bool put_key(int sid, uint64_t key, int task, int64_t from, size_t size);
bool get_key(int sid, uint64_t key, int task, int64_t from, size_t size);

/* The program's own I/O, on the descriptor or the stream. */
bool raw_write(int sid, const void *data, size_t size);
bool raw_read(int sid, void *data, size_t size);
bool raw_put(int sid, int task, int64_t from, size_t size);
bool raw_move(int sid, int64_t distance);
int64_t raw_position(int sid);

/* Goes back, writes and goes forward, with no library call in between. */
bool raw_patch(int sid, int64_t back, const void *data, size_t size, int64_t forward);

/* Whether that stream is exactly the first `length` bytes of the task's payload. */
bool holds_payload(const char *name, int task, int64_t length);

bool cursor_is(int sid, int chunk, sion_int64 offset);
bool fills_are(int sid, int count, const sion_int64 *fills);
#define FILLS_ARE(sid, ...)                                                                        \
    fills_are(sid, COUNT(((sion_int64[]){__VA_ARGS__})), (sion_int64[]){__VA_ARGS__})

bool error_mentions(const char *text);

/* Copies a physical file of the corpus, and changes a little-endian integer in a file. */
void copy_from_corpus(const char *name, const char *copy);
void overwrite(const char *name, int64_t offset, int width, int64_t value);
int64_t file_size(const char *name);

#endif
