/* Rows that have been read: storing them in the program's columns, and packing them for the member
 * that is to store them. These calls do not communicate. `transits` holds a struct transit for each
 * column. */
#ifndef STATE_TRANSIT_H
#define STATE_TRANSIT_H

#include "state/route.h"

/* One column on its way. */
struct transit {
    const struct array *list;
    const struct wanted_column *wanted; /* NULL if only others want it */
    int64_t width, element;             /* as stored; the second in bytes */
    int64_t *starts; /* if it is ragged: where in the list each row of the share starts, and ends */
    struct buffer room;
    const char *held; /* all rows of the share, if they have been read already; or NULL */

    /* The rows that were read in this round. NULL if they have been read into their place. */
    const char *loaded;

    /* The packed rows that are stored next, and if it is ragged their offsets. */
    const char *next;
    const int64_t *next_starts;
};

/* The rows of the program that are stored: those listed, or else those from `first` on. */
struct targets {
    const uint32_t *rows;
    int64_t first, count;
};

/* Stores each column's `next` rows, unless that is NULL. */
int transits_store(const struct buffer *transits, struct targets targets);

/* Some of the round's moves, which go to one member. */
struct picks {
    const struct move *moves;
    const uint32_t *order;
    int64_t count;
    int64_t row; /* the first of the round */
};

/* Makes a message of `loaded` rows, and stores those of such a message. */
void transits_pack(const struct buffer *transits, struct picks picks, struct buffer *body);
int transits_store_message(const struct buffer *transits, const struct message *message);

#endif
