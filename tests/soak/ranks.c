/* No public call opens a series for such ranks, so this is a team of the library's own kind. No
 * other file of the soak sees the library's private headers. */
#include "ranks.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "api/parallel.h"

enum { MAX_POSTED = 16 << 20 };

struct meeting {
    int ranks;
    pthread_barrier_t barrier;
    struct post {
        struct error error;
        struct maxima maxima;
        size_t size;
        char messages[MAX_POSTED];
    } posts[MAX_RANKS];
};

static struct meeting *own_meeting;

struct meeting *new_meeting(int ranks)
{
    pthread_barrierattr_t shared;
    struct meeting *meeting = mmap(NULL, sizeof *meeting, PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (meeting == MAP_FAILED || pthread_barrierattr_init(&shared) ||
        pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED) ||
        pthread_barrier_init(&meeting->barrier, &shared, ranks))
        abort();
    meeting->ranks = ranks;
    return meeting;
}

/* The barrier is not destroyed: that would wait for ranks that were killed in it. */
void free_meeting(struct meeting *meeting)
{
    munmap(meeting, sizeof *meeting);
}

static void send_all(struct post *post, const struct messages *messages)
{
    post->size = messages ? messages->bytes.size : 0;
    if (post->size > MAX_POSTED)
        abort();
    if (post->size)
        memcpy(post->messages, messages->bytes.data, post->size);
}

static void receive_own(struct post *post, int rank, struct messages *incoming)
{
    const struct messages posted = {.bytes = {.data = post->messages, .size = post->size}};
    for_each_message (message, &posted) {
        if (message->to == rank)
            put(&incoming->bytes, message, message_span(message));
    }
}

static int exchange(struct team *team, int err, struct messages *messages, struct maxima *maxima)
{
    struct post *posts = own_meeting->posts, *own = &posts[team->rank];
    own->error = err ? *error_pending() : (struct error){0};
    own->maxima = *maxima;
    send_all(own, messages);
    pthread_barrier_wait(&own_meeting->barrier);

    for (int rank = 0; rank < team->size; rank++) {
        raise_maxima(maxima, &posts[rank].maxima);
        if (!err && posts[rank].error.code)
            err = error_adopt(&posts[rank].error);
    }
    if (messages)
        messages_free(messages);
    for (int rank = 0; !err && messages && rank < team->size; rank++)
        receive_own(&posts[rank], team->rank, messages);
    pthread_barrier_wait(&own_meeting->barrier);
    return err;
}

static struct maxima own_values;
static bool has_started_maxima;

static int start_maxima(struct team *team, struct maxima values)
{
    (void)team;
    own_values = values;
    has_started_maxima = true;
    return 0;
}

static int finish_maxima(struct team *team, struct maxima *maxima)
{
    *maxima = own_values;
    has_started_maxima = false;
    return exchange(team, 0, NULL, maxima);
}

int open_in_processes(struct meeting *meeting, int rank, const char *folder, const char *mode)
{
    static const struct team_ops ops = {.size = sizeof(struct team),
                                        .exchange = exchange,
                                        .start_maxima = start_maxima,
                                        .finish_maxima = finish_maxima};
    own_meeting = meeting;
    return team_series_open(&(struct team){&ops, rank, meeting->ranks, 1, IN_OPEN}, folder, mode);
}

bool finish_background(void)
{
    bool has_committed = finish_open_series();
    /* A rank that does not finish them leaves waiting those that do. */
    if (has_started_maxima)
        abort();
    return has_committed;
}
