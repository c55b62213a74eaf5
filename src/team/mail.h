/* Letters between the members of a team, packed one after another in a single buffer. */
#ifndef TEAM_MAIL_H
#define TEAM_MAIL_H

#include "base/buffer.h"

/* Followed by its text, padded to a multiple of 8 bytes. */
struct letter {
    int32_t from, to;
    int64_t size;
};

struct mail {
    struct buffer bytes;
    size_t unsealed;   /* where the text of the letter being written starts, or 0 */
    bool none_has_any; /* every member knows that this exchange carries no mail */
};

/* Starts a letter. What is put in the result, up to the next letter, is its text. */
struct buffer *mail_to(struct mail *mail, int to);
void mail_seal(struct mail *mail, int from);

static inline size_t letter_span(const struct letter *letter)
{
    return sizeof *letter + round_up(letter->size, 8);
}

static inline struct reader letter_text(const struct letter *letter)
{
    return (struct reader){.next = (const char *)(letter + 1), .left = letter->size};
}

static inline struct letter *letter_after(const struct mail *mail, const struct letter *letter)
{
    size_t at = letter ? (const char *)letter - mail->bytes.data + letter_span(letter) : 0;
    return at < mail->bytes.size ? (void *)(mail->bytes.data + at) : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define for_each_letter(each, mail)                                                                \
    for (struct letter *each = letter_after(mail, NULL); each; (each) = letter_after(mail, each))

/* NOLINTEND(bugprone-macro-parentheses) */

static inline size_t mail_count(const struct mail *mail)
{
    size_t count = 0;
    for_each_letter (letter, mail)
        count++;
    return count;
}

static inline void mail_free(struct mail *mail)
{
    buffer_free(&mail->bytes);
    mail->unsealed = 0;
}

#endif
