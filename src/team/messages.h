/* Messages between the members of a team, packed one after another in a single buffer. */
#ifndef TEAM_MESSAGES_H
#define TEAM_MESSAGES_H

#include "base/buffer.h"

/* Followed by its text, padded to a multiple of 8 bytes. */
struct message {
    int32_t from, to;
    int64_t size;
};

struct messages {
    struct buffer bytes;
    size_t unsealed;   /* where the text of the message being written starts, or 0 */
    bool none_has_any; /* every member knows that this exchange carries no messages */
};

/* Starts a message. What is put in the result, up to the next message, is its text. */
struct buffer *message_to(struct messages *messages, int to);

/* The same, but it goes on with the message being written if that is to this member. */
struct buffer *message_more_to(struct messages *messages, int to);

/* Joins the messages to each member into one, with their texts in the order of writing. */
void messages_join(struct messages *messages);

/* Replaces `bytes` with the texts of all the messages, and frees those. */
void messages_take_texts(struct messages *messages, struct buffer *bytes);

void messages_seal(struct messages *messages, int from);

static inline size_t message_span(const struct message *message)
{
    return sizeof *message + round_up(message->size, 8);
}

static inline struct reader message_body(const struct message *message)
{
    return (struct reader){.next = (const char *)(message + 1), .left = message->size};
}

static inline struct message *message_after(const struct messages *messages,
                                            const struct message *message)
{
    size_t at = message ? (const char *)message - messages->bytes.data + message_span(message) : 0;
    return at < messages->bytes.size ? (void *)(messages->bytes.data + at) : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared */
#define for_each_message(each, messages)                                                           \
    for (struct message *each = message_after(messages, NULL); each;                               \
         (each) = message_after(messages, each))

/* NOLINTEND(bugprone-macro-parentheses) */

static inline void messages_free(struct messages *messages)
{
    buffer_free(&messages->bytes);
    messages->unsealed = 0;
}

#endif
