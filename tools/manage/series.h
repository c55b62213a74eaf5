/* What sionls knows of the folder of a series. */
#ifndef TOOLS_MANAGE_SERIES_H
#define TOOLS_MANAGE_SERIES_H

#include "describe.h"
#include "series/peek.h"

/* What a checkpoint is to the next restart. */
enum role { NO_ROLE, IS_TAKEN, IS_PASSED_OVER, IS_LEFT, IS_UNCOMMITTED };

struct step_facts {
    int64_t step, written;
    enum role role;
};

/* One FOLDER/set-aside/N. */
struct aside_facts {
    char *name;
    int64_t number, files, size;
};

struct series_facts {
    const char *folder;
    struct peek peek;
    struct buffer steps;  /* struct step_facts */
    struct buffer asides; /* struct aside_facts */
    bool has_others;      /* containers that are no checkpoints */
};

/* The facts must be freed, even after a failure. */
bool series_facts_start(struct series_facts *series, const char *folder);

enum role role_in(const struct series_facts *series, const struct container_facts *container);

/* For each container in the folder, any number of times. */
void series_facts_add(struct series_facts *series, const struct container_facts *container);

/* Adds what is set aside, and puts both lists in ascending order. After a failure they lack what
 * could not be read. */
bool series_facts_finish(struct series_facts *series);

void series_facts_free(struct series_facts *series);

#endif
