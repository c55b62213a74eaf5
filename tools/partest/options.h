/* The command line of partest and ompi_partest. */
#ifndef PARTEST_OPTIONS_H
#define PARTEST_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum { TEST_TYPES = 5, MAX_MODE_LENGTH = 4096, MAX_REPETITIONS = 1000 };

/* The values of -j that are not a number of tasks. */
enum { ALL_AT_ONCE = -1, BY_TRANSACTIONS = -2 };

struct options {
    const char *filename;
    const char *mode;
    int64_t type, files, chunk_size, block_size;
    int64_t buffer_size, local_size, total_size, first_call_size;
    int64_t reads, writes, repetitions, task_offset, at_a_time, hint_buffer_kb;
    double factor, compute_seconds;
    bool report_all, report_first, report_last, json, help, version;
    bool unverified, posix, fileptr, sync, unlink;
    bool collective_write, collective_read, collmsa;
    bool hint_large_block, hint_sparse;
    bool ignored_switch;
    int64_t ignored_number;
    char error[256]; /* what is wrong with the command line; empty if nothing is */
};

void options_parse(struct options *options, int argc, char **argv);
void options_print_help(const char *program);
void options_echo(const struct options *options);

#endif
