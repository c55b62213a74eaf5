/* A history is all that happens to one series' folder. Its seed decides every choice, and a file
 * has its story, with what the jobs have printed. */
#ifndef TESTS_HISTORY_H
#define TESTS_HISTORY_H

#include <stdbool.h>

/* In the current folder. The end prints the story if it is wanted or a demand was not met, and
 * returns whether all were met. */
void begin_history(unsigned seed);
bool end_history(bool wants_story);

/* From `low` to `high`, with both. */
int draw(int low, int high);

static inline bool one_in(int count)
{
    return draw(1, count) == 1;
}

/* Adds a line to the story. */
void tell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For a job's process: its stdout and stderr go into the story. */
void print_into_story(void);

/* Unless `is_met`, the history has failed, and the text tells how. */
bool demand(bool is_met, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool has_failed(void);

/* What the histories must come upon, lest the soak pass because it has tried nothing. */
enum event {
    A_JOB,
    A_KILL,
    A_FAILED_SAVE,
    A_LATE_WAKING,
    A_REFUSED_RIVAL,
    A_RESTORE,
    A_RESTORE_WITHOUT_CHOICE, /* the model has allowed just one outcome */
    A_LOCAL_RESTORE,
    A_REBUILD,
    A_FALLBACK,
    A_REFUSED_RESTART,
    AN_ADOPTION,
    A_PRUNING,
    A_SPARING,
    A_SETTING_ASIDE,
    EVENTS
};

void count_event(enum event event, bool has_happened);

/* Prints the counts of all histories, and returns whether none is 0. */
bool report_events(void);

#endif
