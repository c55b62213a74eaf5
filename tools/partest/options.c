/* One table describes the options. Parsing, the help and the echo of the settings all read it. */
#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/console.h"

#define MIB (INT64_C(1) << 20)
#define MAX_SIZE (INT64_C(1) << 60)
#define MAX_NAME_LENGTH (PATH_MAX - 16) /* leaves room for a file number */

enum kind { SWITCH, NUMBER, SIZE, REAL, TEXT };

struct setting {
    char letter; /* 0 if there is only the long form */
    enum kind kind;
    const char *name;
    size_t field;
    int64_t min, max;  /* of the value; of the length of a TEXT */
    const char *label; /* in the echo; NULL to leave it out */
    const char *help;
};

#define FIELD(member) offsetof(struct options, member)

static const struct setting settings[] = {
    {'f', TEXT, "filename", FIELD(filename), 1, MAX_NAME_LENGTH, "datafile",
     "file name (partest_parfile.sion)"},
    {'T', NUMBER, "testtype", FIELD(type), 0, TEST_TYPES - 1, "test type", "see below (0)"},
    {'n', NUMBER, "numfiles", FIELD(files), INT_MIN, INT_MAX, "number of files",
     "physical files; below 1: one per two ranks (1)"},
    {'r', SIZE, "chunksize", FIELD(chunk_size), -MAX_SIZE, MAX_SIZE, "sion chunk size",
     "chunk size; negative: the task's share (20M)"},
    {'q', SIZE, "fsblksize", FIELD(block_size), INT_MIN, INT_MAX, "fs block size",
     "block size; negative: detect it (2M)"},
    {'b', SIZE, "bufsize", FIELD(buffer_size), 1, MAX_SIZE, "local buffer size / task",
     "bytes per call (10M)"},
    {'s', SIZE, "localsize", FIELD(local_size), 0, MAX_SIZE, "total data size / task",
     "share of each task (20M)"},
    {'g', SIZE, "totalsize", FIELD(total_size), 0, MAX_SIZE, "global total data size",
     "sum of the shares; overrides -s"},
    {'F', REAL, "factor", FIELD(factor), 0, 1, "random factor",
     "grow each share by a fraction of at most X (0)"},
    {'W', NUMBER, "write", FIELD(writes), 0, 2, "write phases", "write 0, 1 or 2 times (1)"},
    {'R', NUMBER, "read", FIELD(reads), 0, 1, "read phases", "read 0 or 1 times (1)"},
    {'Z', NUMBER, "taskoffset", FIELD(task_offset), INT_MIN, INT_MAX, "task offset for reading",
     "task t reads the data of task t + N (0)"},
    {'O', SIZE, "byteoffset", FIELD(first_call_size), 0, MAX_SIZE, "size of the first call",
     "the first call moves only this much"},
    {'j', NUMBER, "serialized", FIELD(at_a_time), BY_TRANSACTIONS, INT_MAX, "tasks at a time",
     "tasks per file at a time; -1 all, -2 transactions (-1)"},
    {'C', SWITCH, "nochecksum", FIELD(unverified), 0, 1, "skip verification",
     "do not compare what is read"},
    {'L', SWITCH, "posix", FIELD(posix), 0, 1, "POSIX calls", "POSIX calls instead of stdio"},
    {'M', SWITCH, "collwrite", FIELD(collective_write), 0, 1, "collective write",
     "write with collective calls"},
    {'m', SWITCH, "collread", FIELD(collective_read), 0, 1, "collective read",
     "read with collective calls"},
    {'c', SWITCH, "collmsa", FIELD(collmsa), 0, 1, "collmsa", "add collmsa to the open mode"},
    {'X', SWITCH, "unlinkfiles", FIELD(unlink), 0, 1, "remove files",
     "remove the files after a good run"},
    {'v', SWITCH, "verbose", FIELD(report_all), 0, 1, NULL, "results of every task"},
    {'d', SWITCH, "debugtask", FIELD(report_first), 0, 1, NULL, "results of the first task"},
    {'D', SWITCH, "Debugtask", FIELD(report_last), 0, 1, NULL, "results of the last task"},
    {0, TEXT, "mode", FIELD(mode), 0, MAX_MODE_LENGTH, "extra mode words",
     "words to add to the open mode, with commas"},
    {0, SWITCH, "fileptr", FIELD(fileptr), 0, 1, "FILE * requested",
     "ask the open call for its FILE *"},
    {0, SWITCH, "sync", FIELD(sync), 0, 1, "durable write", "close waits for stable storage"},
    {0, REAL, "compute", FIELD(compute_seconds), 0, 3600, "seconds between writes",
     "compute for X seconds between writes (0)"},
    {0, NUMBER, "repeat", FIELD(repetitions), 1, MAX_REPETITIONS, "repetitions",
     "run N times and report medians (1)"},
    {0, SWITCH, "json", FIELD(json), 0, 1, NULL, "also print the results on stdout, as JSON"},
    {'w', SWITCH, "hintlargeblock", FIELD(hint_large_block), 0, 1, NULL,
     "MPI-IO hint IBM_largeblock_io"},
    {'Q', NUMBER, "hintiobufsize", FIELD(hint_buffer_kb), -1, INT_MAX, NULL,
     "MPI-IO hint IBM_io_buffer_size, in KB"},
    {'x', SWITCH, "hintsparseaccess", FIELD(hint_sparse), 0, 1, NULL,
     "MPI-IO hint IBM_sparse_access"},
    {0, SWITCH, "hintsparseacess", FIELD(hint_sparse), 0, 1, NULL, "the same"},
    {'P', SWITCH, "bgionode", FIELD(ignored_switch), 0, 1, NULL, "ignored (Blue Gene)"},
    {'p', NUMBER, "bgtaskperionode", FIELD(ignored_number), INT_MIN, INT_MAX, NULL, "ignored"},
    {'Y', NUMBER, "bgtasksort", FIELD(ignored_number), INT_MIN, INT_MAX, NULL, "ignored"},
    {'h', SWITCH, "help", FIELD(help), 0, 1, NULL, "print this text"},
    {0, SWITCH, "version", FIELD(version), 0, 1, NULL, "print the version"},
};

enum { SETTINGS = sizeof settings / sizeof *settings };

static const struct options defaults = {
    .filename = "partest_parfile.sion",
    .mode = "",
    .files = 1,
    .chunk_size = 20 * MIB,
    .block_size = 2 * MIB,
    .buffer_size = 10 * MIB,
    .local_size = 20 * MIB,
    .reads = 1,
    .writes = 1,
    .repetitions = 1,
    .at_a_time = ALL_AT_ONCE,
};

static const struct {
    const char *placeholder, *expected;
} kinds[] = {
    [SWITCH] = {"", "a number"},
    [NUMBER] = {"=N", "a whole number"},
    [SIZE] = {"=SIZE", "a size, such as 64k or 10MB,"},
    [REAL] = {"=X", "a number"},
    [TEXT] = {"=TEXT", "a text with a length"},
};

/* What the suffix of a SIZE multiplies by, or 0 if it is no such suffix. */
static int64_t unit_of(const char *suffix)
{
    static const char prefixes[] = "kmgt";
    if (!*suffix)
        return 1;
    const char *prefix = strchr(prefixes, tolower((unsigned char)*suffix));
    const char *rest = suffix + 1;
    bool decimal = !strcmp(rest, "b") || !strcmp(rest, "B");
    bool binary = !*rest || !strcmp(rest, "i") || !strcmp(rest, "ib") || !strcmp(rest, "iB");
    if (!prefix || !(decimal || binary))
        return 0;
    int64_t unit = 1;
    for (const char *p = prefixes; p <= prefix; p++)
        unit *= decimal ? 1000 : 1024;
    return unit;
}

static bool parse_integer(const struct setting *setting, const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    int64_t unit = setting->kind == SIZE ? unit_of(end) : !*end;
    if (errno || end == text || !unit || number > MAX_SIZE / unit || number < -MAX_SIZE / unit)
        return false;
    *value = number * unit;
    return *value >= setting->min && *value <= setting->max;
}

static bool store(const struct setting *setting, const char *text, struct options *options)
{
    void *field = (char *)options + setting->field;
    switch (setting->kind) {
    case SWITCH:
        *(bool *)field = !strcmp(text, "1");
        return *(bool *)field || !strcmp(text, "0");
    case REAL: {
        char *end;
        double value = *(double *)field = strtod(text, &end);
        return end != text && !*end && value >= (double)setting->min &&
               value <= (double)setting->max;
    }
    case TEXT:
        *(const char **)field = text;
        return strlen(text) >= (size_t)setting->min && strlen(text) <= (size_t)setting->max;
    default:
        return parse_integer(setting, text, field);
    }
}

/* What getopt_long returns for a setting. */
static int code_of(const struct setting *setting)
{
    return setting->letter ? setting->letter : UCHAR_MAX + 1 + (int)(setting - settings);
}

static const struct setting *setting_with(int code)
{
    for (int i = 0; i < SETTINGS; i++)
        if (code_of(&settings[i]) == code)
            return &settings[i];
    return NULL;
}

static void describe_to_getopt(char *letters, struct option *names)
{
    for (int i = 0; i < SETTINGS; i++) {
        const struct setting *setting = &settings[i];
        bool has_value = setting->kind != SWITCH;
        names[i] = (struct option){setting->name, has_value ? required_argument : optional_argument,
                                   NULL, code_of(setting)};
        if (setting->letter)
            *letters++ = setting->letter;
        if (setting->letter && has_value)
            *letters++ = ':';
    }
}

/* A switch stands alone, or takes the next word if that is 0 or 1. */
static const char *value_of_switch(char **argv)
{
    const char *next = argv[optind];
    return next && (!strcmp(next, "0") || !strcmp(next, "1")) ? argv[optind++] : "1";
}

#define REFUSE(options, ...) snprintf((options)->error, sizeof(options)->error, __VA_ARGS__)

void options_parse(struct options *options, int argc, char **argv)
{
    char letters[2 * SETTINGS + 3] = "+:";
    struct option names[SETTINGS + 1] = {0};
    describe_to_getopt(letters + 2, names);

    *options = defaults;
    while (!*options->error && optind < argc) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, letters, names, NULL);
        const struct setting *setting = setting_with(code);
        if (code == ':') {
            REFUSE(options, "%s needs a value", word);
        } else if (!setting) {
            REFUSE(options, "'%s' is not an option", word);
        } else {
            const char *value = optarg ? optarg : value_of_switch(argv);
            if (!store(setting, value, options))
                REFUSE(options, "--%s takes %s from %lld to %lld, not '%s'", setting->name,
                       kinds[setting->kind].expected, (long long)setting->min,
                       (long long)setting->max, value);
        }
    }
    if (!*options->error && options->at_a_time == 0)
        REFUSE(options, "--serialized=0 would let no task work");
}

void options_print_help(const char *program)
{
    printf("Usage: mpirun -n RANKS %s [OPTION]...\n"
           "Times how fast all tasks write their data, read it back, and verify it.\n\n",
           program);
    for (const struct setting *setting = settings; setting < settings + SETTINGS; setting++) {
        char letter[] = {'-', setting->letter, ',', '\0'};
        char name[32];
        snprintf(name, sizeof name, "%s%s", setting->name, kinds[setting->kind].placeholder);
        printf("  %3s --%-17s %s\n", setting->letter ? letter : "", name, setting->help);
    }
    puts("\nTest types:\n"
         "  0  a container\n"
         "  1  a container, read by each task on its own\n"
         "  2  MPI-IO (partest only)\n"
         "  3  a file per task\n"
         "  4  parallel HDF5 (partest only, if built with it)\n"
         "\nAn option shown without a value may be given 0 or 1. A SIZE may end in k, M, G or T\n"
         "(powers of 1024, as are KiB, MiB, ...) or in kB, MB, GB or TB (powers of 1000).\n"
         "Results go to stderr. The exit status is 0 only if everything worked.");
}

static void echo_value(const struct setting *setting, const void *field)
{
    switch (setting->kind) {
    case SWITCH:
        fprintf(stderr, "%d\n", *(const bool *)field);
        break;
    case NUMBER:
        fprintf(stderr, "%lld\n", (long long)*(const int64_t *)field);
        break;
    case SIZE: {
        long long bytes = *(const int64_t *)field;
        fprintf(stderr, "%15lld bytes %10.3f MB\n", bytes, (double)bytes / MIB);
        break;
    }
    case REAL:
        fprintf(stderr, "%f\n", *(const double *)field);
        break;
    case TEXT:
        console_line(stderr, "%s", *(const char *const *)field);
        break;
    }
}

void options_echo(const struct options *options)
{
    for (const struct setting *setting = settings; setting < settings + SETTINGS; setting++) {
        if (!setting->label)
            continue;
        char letter[] = {'(', '-', setting->letter, ')', '\0'};
        /* Scripts know SIONlib's line for -s, which names an option that is long gone. */
        const char *flag = setting->letter == 's' ? "(-s/-S)" : setting->letter ? letter : "";
        fprintf(stderr, "partest parameter:   %-7s %-24s = ", flag, setting->label);
        echo_value(setting, (const char *)options + setting->field);
    }
}
