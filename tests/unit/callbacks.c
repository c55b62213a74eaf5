/* The exchange through callbacks, among many threads and with messages of very uneven sizes. */
#include "team/callbacks.h"

#include <pthread.h>

#include "../support/harness.h"
#include "../support/payload.h"
#include "sion_const.h"

enum { MEMBERS = 300, ROUNDS = 6, LEADERS_ROUND = 5 };

static pthread_barrier_t barrier;
static void *roots_bytes;
static int ranks[MEMBERS], steps[ROUNDS], round_at_root;

/* Each member copies its own share. A broadcast is a scatter whose shares coincide. */
static int copy_share(const int *rank, int root, void *all, void *mine, size_t size, size_t stride,
                      bool to_root)
{
    if (*rank == root)
        roots_bytes = all;
    if (*rank == ROOT)
        steps[round_at_root]++;
    pthread_barrier_wait(&barrier);
    char *share = (char *)roots_bytes + *rank * stride;
    if (share != mine)
        memcpy(to_root ? share : mine, to_root ? mine : share, size);
    return pthread_barrier_wait(&barrier);
}

static size_t bytes_of(int type, int n)
{
    return (size_t)n * (type == _SION_INT64 ? 8 : 4);
}

static int bcast(void *data, void *rank, int type, int n, int root)
{
    return copy_share(rank, root, data, data, bytes_of(type, n), 0, false);
}

static int gather(void *mine, void *all, void *rank, int type, int n, int root)
{
    return copy_share(rank, root, all, mine, bytes_of(type, n), bytes_of(type, n), true);
}

static int scatter(void *all, void *mine, void *rank, int type, int n, int root)
{
    return copy_share(rank, root, all, mine, bytes_of(type, n), bytes_of(type, n), false);
}

/* Small for all; large for all; then huge from the root, from one other member, from two,
 * and from every tenth, as from the leaders of files. */
static size_t size_from(int from, int round)
{
    bool huge = (round == 2 && from == ROOT) || (round >= 3 && from == 7) ||
                (round == 4 && from == MEMBERS - 1) || (round == LEADERS_ROUND && from % 10 == 0);
    return huge ? 200001 : (round == 1 ? 3000 : 0) + (size_t)from;
}

static bool exchanges_rightly(struct team *team, int round)
{
    struct messages messages = {0};
    int from = (team->rank + MEMBERS - 1) % MEMBERS;
    size_t size = size_from(team->rank, round);
    int64_t maximum = team->rank;
    if (team->rank == ROOT)
        round_at_root = round;
    payload_fill(buffer_extend(message_to(&messages, (team->rank + 1) % MEMBERS), size), team->rank,
                 0, size);
    bool right = !team_exchange(team, 0, &messages, &maximum);
    const struct message *first = message_after(&messages, NULL);
    right &= first && !message_after(&messages, first);
    for_each_message (message, &messages)
        right &= message->from == from && (size_t)message->size == size_from(from, round) &&
                 payload_matches(message + 1, from, 0, message->size);
    messages_free(&messages);
    return right && maximum == MEMBERS - 1;
}

static void *take_part(void *rank)
{
    static const struct callbacks call = {.bcastr = bcast, .gatherr = gather, .scatterr = scatter};
    struct callback_team team;
    bool right = !callback_team_init(&team, &call, rank, *(int *)rank, MEMBERS, &(bool){false});
    for (int round = 0; round < ROUNDS; round++)
        right &= exchanges_rightly(&team.team, round);
    return !team_release(&team.team) && right ? rank : NULL;
}

static void messages_of_any_size_arrive(void)
{
    pthread_t threads[MEMBERS];
    REQUIRE(!pthread_barrier_init(&barrier, NULL, MEMBERS));
    for (int rank = 0; rank < MEMBERS; rank++) {
        ranks[rank] = rank;
        REQUIRE(!pthread_create(&threads[rank], NULL, take_part, &ranks[rank]));
    }
    for (int rank = 0; rank < MEMBERS; rank++) {
        void *result = NULL;
        at_case("member %d", rank);
        CHECK(!pthread_join(threads[rank], &result) && result);
    }
    CHECK(steps[LEADERS_ROUND] < MEMBERS / 10);
}

RUN_TESTS(TEST(messages_of_any_size_arrive))
