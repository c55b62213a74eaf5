/* Keeps each figure as a column of samples, one per phase. */
#include "history.h"

#include <stdlib.h>
#include <string.h>

#include "../common/console.h"
#include "backend.h"

enum { TOTAL_COLUMN, STANDSTILL_COLUMN, OPEN_COLUMN, TRANSFER_COLUMN, CLOSE_COLUMN, COLUMNS };

static const char *const column_names[COLUMNS] = {"total", "standstill", "open", "transfer",
                                                  "close"};
static const char *const direction_names[DIRECTIONS] = {"write", "read"};

struct history {
    int count[DIRECTIONS];
    char *mode[DIRECTIONS]; /* NULL without a container */
    double bytes[DIRECTIONS], calls[DIRECTIONS];
    double seconds[][DIRECTIONS][COLUMNS];
};

struct history *history_new(const struct options *options)
{
    size_t most_phases = 2 * (size_t)options->repetitions;
    return calloc(1, sizeof(struct history) + most_phases * sizeof(double[DIRECTIONS][COLUMNS]));
}

void history_free(struct history *history)
{
    for (int direction = 0; history && direction < DIRECTIONS; direction++)
        free(history->mode[direction]);
    free(history);
}

bool history_adopt_mode(struct history *history, enum direction direction, char *mode)
{
    bool is_news = !history->mode[direction] || strcmp(history->mode[direction], mode) != 0;
    free(history->mode[direction]);
    history->mode[direction] = mode;
    return is_news;
}

void history_add(struct history *history, enum direction direction, const struct result *total)
{
    double *row = history->seconds[history->count[direction]++][direction];
    row[TOTAL_COLUMN] = total->seconds[TOTAL];
    row[STANDSTILL_COLUMN] = total->seconds[STANDSTILL];
    row[OPEN_COLUMN] = total->work[CREATE] + total->work[CREATE_CLOSE] + total->work[OPEN];
    row[TRANSFER_COLUMN] = total->work[TRANSFER];
    row[CLOSE_COLUMN] = total->work[CLOSE];
    history->bytes[direction] = total->bytes;
    history->calls[direction] = total->calls;
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(const struct history *history, int direction, int column)
{
    double sorted[2 * MAX_REPETITIONS];
    int count = history->count[direction];
    for (int i = 0; i < count; i++)
        sorted[i] = history->seconds[i][direction][column];
    qsort(sorted, (size_t)count, sizeof *sorted, ascending);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

void history_print_medians(const struct history *history)
{
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        if (!history->count[direction])
            continue;
        double seconds = median(history, direction, TOTAL_COLUMN);
        fprintf(stderr, "partest median: %-5s runs=%d t=%10.6fs bw=%10.4f MB/s\n",
                direction_names[direction], history->count[direction], seconds,
                history->bytes[direction] / seconds / 1e6);
    }
}

/* A mode may name a folder. Once it is escaped, only two characters still trouble JSON. */
static bool print_json_text(const char *text)
{
    char *escaped = text ? console_escape(text) : NULL;
    if (!escaped) {
        printf("null");
        return !text;
    }
    putchar('"');
    for (const char *at = escaped; *at; at++)
        printf("%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
    putchar('"');
    free(escaped);
    return true;
}

static bool print_json_phase(const struct history *history, int direction)
{
    printf(",\n  \"%s\": {\n    \"bytes\": %.0f,\n    \"calls\": %.0f", direction_names[direction],
           history->bytes[direction], history->calls[direction]);
    printf(",\n    \"mode\": ");
    bool ok = print_json_text(history->mode[direction]);
    for (int column = 0; column < COLUMNS; column++) {
        printf(",\n    \"%s\": {\"median\": %.9f, \"runs\": [", column_names[column],
               median(history, direction, column));
        for (int i = 0; i < history->count[direction]; i++)
            printf("%s%.9f", i ? ", " : "", history->seconds[i][direction][column]);
        printf("]}");
    }
    printf("\n  }");
    return ok;
}

bool history_print_json(const struct history *history, const struct job *job)
{
    printf("{\n  \"backend\": \"%s\",\n  \"tasks\": %d,\n  \"bufsize\": %lld",
           job->seatings[WRITING].backend->name, job->tasks, (long long)job->options->buffer_size);
    bool ok = true;
    for (int direction = 0; direction < DIRECTIONS; direction++)
        if (history->count[direction])
            ok &= print_json_phase(history, direction);
    printf("\n}\n");
    return fflush(stdout) == 0 && !ferror(stdout) && ok;
}
