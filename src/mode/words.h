/* The table of all words: those of an open, of a series and of a repair. To add one, give it a
 * number in mode.h, a field to hold its value, and a row in words.c. */
#ifndef MODE_WORDS_H
#define MODE_WORDS_H

#include "mode/mode.h"
#include "mode/syntax.h"

enum value_type { A_SWITCH, A_CHOICE, A_NUMBER, A_SIZE, A_DURATION, A_PATH, A_SIGNAL };

/* The opens on which a word has an effect. It is harmless on the others. */
enum reach {
    PARALLEL_WRITER = 1,
    SERIAL_WRITER = 2,
    MAPPED_WRITER = 4,
    WRITER = PARALLEL_WRITER | SERIAL_WRITER | MAPPED_WRITER,
    PARALLEL_READER = 8,
    OTHER_READER = 16, /* serial, one-rank and mapped */
    READER = PARALLEL_READER | OTHER_READER,
    EVERY_OPEN = WRITER | READER,
    ANY_SIZE_WRITER = 32, /* a parallel one, too */
};

struct named_value {
    const char *name;
    int64_t value;
};

struct word_row {
    const char *names[4]; /* messages use the first */
    enum value_type type;
    int field_at, field_size; /* in struct words */
    int reach, site_reach;    /* sets of enum reach: for the program's word, and for the site's */
    bool must_agree;          /* all members of a team need the same value */
    uint8_t speakers;         /* who may give it; 0: all but a repair */
    bool stays_on;            /* "no" does not turn it off */
    bool is_lenient;          /* as in SIONlib, a program may give it any value */

    int64_t least, most; /* of a number or a size */
    int64_t multiple_of;
    struct named_value named[6];
    int64_t alone; /* the value if it stands alone; 0: it needs one, or for a switch, it is off */
    int64_t otherwise; /* the value if it is off, or not given */
    const char *takes; /* for a refusal, where the type does not say it all */
};

extern const struct word_row word_table[WORDS];

/* WORDS if the word is unknown, or not for this speaker. */
enum word_id word_find(const struct word *word, enum speaker speaker);

/* Stores the word's value in its field, and sets *on to whether the word is in force. */
int word_read(enum word_id id, const struct word *word, enum speaker speaker, struct words *words,
              bool *on);

/* Of a path, these get and set only whether it is there. For a word of an open, the first may be
 * given a struct mode, with which struct words starts. */
int64_t word_get(const void *words, enum word_id id);
void word_set(struct words *words, enum word_id id, int64_t value);

#endif
