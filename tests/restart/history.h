/* Streams that grow from open to open, and the serial handles that tests of them need. */
#ifndef TESTS_HISTORY_H
#define TESTS_HISTORY_H

#include "../parallel/frame/sample.h"

/* A test that needs no team. */
#define SERIAL_TEST(name)                                                                          \
    static void name##_alone(void);                                                                \
    KIND_TEST(name, ON_GENERIC)                                                                    \
    {                                                                                              \
        (void)kind;                                                                                \
        name##_alone();                                                                            \
    }                                                                                              \
    static void name##_alone(void)

enum { MAX_HISTORY = 1 << 18 };

struct history {
    size_t length;
    unsigned char bytes[MAX_HISTORY];
};

int open_streams(const char *name, const char *mode, int ntasks, int nfiles);

/* Writes to the current stream, and notes it in the history. */
bool extend(int sid, struct history *history, int payload, size_t size);

/* Whether that stream of a serial reader starts with the history; whether it has no more. */
bool starts_with(int sid, int rank, const struct history *history);
bool holds(int sid, int rank, const struct history *history);

bool is_all_covered(int sid);

/* Puts the physical files of that container, without replicas, into the current folder. */
void copy_from_corpus(const char *container);

#endif
