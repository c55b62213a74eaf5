/* No public call opens a series for threads, so this is a team of the library's own kind. Its
 * headers and the frame's have names in common, and cannot meet in one file. */
#include "threads.h"

#include "api/parallel.h"

enum { MAX_THREADS = 8 };

static struct post {
    struct error error;
    const struct messages *messages;
    struct maxima maxima;
} posts[MAX_THREADS];

static _Thread_local struct thread self;

static int exchange(struct team *team, int err, struct messages *messages, struct maxima *maxima)
{
    struct messages incoming = {0};
    posts[team->rank] =
        (struct post){err ? *error_pending() : (struct error){0}, messages, *maxima};
    self.barrier(self.task);
    for (const struct post *post = posts; post < posts + team->size; post++) {
        raise_maxima(maxima, &post->maxima);
        if (!err && post->error.code)
            err = error_adopt(&post->error);
    }
    for (int rank = 0; !err && messages && rank < team->size; rank++)
        for_each_message (message, posts[rank].messages) {
            if (message->to == team->rank)
                put(&incoming.bytes, message, message_span(message));
        }
    self.barrier(self.task);
    if (messages) {
        messages_free(messages);
        messages->bytes = incoming.bytes;
    }
    return err;
}

int open_in_threads(struct thread thread, const char *folder, const char *mode)
{
    static const struct team_ops ops = {.size = sizeof(struct team), .exchange = exchange};
    self = thread;
    return team_series_open(&(struct team){&ops, self.rank, self.size, 1, IN_OPEN}, folder, mode);
}
