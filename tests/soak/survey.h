/* What lies on the disks, found without the library: by the names that doc/format.md gives, and by
 * the cells of a state among a file's bytes. */
#ifndef TESTS_SURVEY_H
#define TESTS_SURVEY_H

#include <stdint.h>

#include "../series/simulation.h"

enum { MAX_FILES = 2048, SHORT_PATH = 160, ANY_NUMBER = -1, NO_NODE = -1 };

/* The first two are the levels from which a job may restart. */
enum level { IN_FOLDER, ON_NODE, LEVELS, SET_ASIDE = LEVELS };

enum role { ORIGINAL, BUDDY_COPY, PARITY_FILE };
enum harm { UNHARMED, PERHAPS_DAMAGED, SURELY_DAMAGED };

/* One with the name of a checkpoint's file. */
struct file {
    char path[SHORT_PATH];
    enum level level;
    int node; /* whose disk has it, or NO_NODE */
    int step, number;
    enum role role;
    bool is_pending; /* its name goes on, as with ".sion-new" */
    int state;       /* NO_STATE for parity, and for a file without data */
    int cell_at;     /* where a cell of that state is */
    enum harm harm;
    uint64_t hash;
};

struct survey {
    uint64_t record; /* its hash, or that of all the nodes' records; or 0 */
    int count;
    struct file files[MAX_FILES];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define for_each_file(each, survey)                                                                \
    for (const struct file *each = (survey)->files; each < (survey)->files + (survey)->count;      \
         each++)
/* NOLINTEND(bugprone-macro-parentheses) */

void take_survey(struct survey *survey);
void tell_survey(const struct survey *survey);

/* The original with this number, or any, under its own name or a pending one. */
const struct file *find_original(const struct survey *survey, enum level level, int state,
                                 int number);

/* Whether the file is still there, with the same bytes. */
bool is_unchanged_in(const struct survey *survey, const struct file *file);

/* Call this after a change to the file. Later surveys know its bytes wherever they turn up. */
void note_harm(const struct file *file, enum harm harm);
void forget_harm(void);

/* A series rebuilds a lost original without verifying the other files first. So one that has come
 * back beside a harmed file may have its damage. */
void note_rebuilt(const struct survey *before, struct survey *after);

#endif
