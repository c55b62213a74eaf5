/* sion_dup: further cursors on what a read handle has open. */
#include <pthread.h>

#include "frame/sample.h"

enum { COPIES = 3, SKIPPED = 150 };

struct reader {
    pthread_t thread;
    int sid, rank;
};

static bool holds_the_rest(int sid, int rank)
{
    return reads_payload(sid, rank, SKIPPED, sample_length(rank) - SKIPPED) && is_at_end(sid);
}

static void *read_on(void *argument)
{
    const struct reader *reader = argument;
    CHECK(holds_the_rest(reader->sid, reader->rank));
    CHECK_EQ(sion_dedup(reader->sid), 1);
    return NULL;
}

TEAM_TEST(duplicates_read_side_by_side_from_where_the_original_stood, ON_ALL, 2)
{
    write_sample(task, "shared", "bw", 1);
    int sid = open_as(task, reading("shared"));
    CHECK(reads_payload(sid, task->rank, 0, SKIPPED));
    struct reader readers[COPIES];
    for (struct reader *r = readers; r < readers + COPIES; r++) {
        *r = (struct reader){.sid = sion_dup(sid, SION_DUP_ALL, -1, 0), .rank = task->rank};
        if (pthread_create(&r->thread, NULL, read_on, r) != 0)
            abort();
    }
    CHECK(holds_the_rest(sid, task->rank));
    for (int i = 0; i < COPIES; i++)
        CHECK_EQ(pthread_join(readers[i].thread, NULL), 0);
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(a_duplicate_has_its_own_file_and_fresh_key_cursors, ON_ALL, 2)
{
    write_sample(task, "keyed", "bw,keyval=inline", 1);
    int sid = open_as(task, reading("keyed"));
    CHECK(holds_sample(sid, task->rank));
    int copy = sion_dup(sid, SION_DUP_RANK, task->rank, 0);
    CHECK(sion_get_fp(copy) && sion_get_fp(copy) != sion_get_fp(sid));
    CHECK(holds_sample(copy, task->rank));
    CHECK_CLOSES(task, sid);
    CHECK_EQ(sion_dedup(copy), 1);
}

TEAM_TEST(writers_are_not_duplicated_and_originals_not_released, ON_ALL, 2)
{
    int sid = open_as(task, writing(task, "original", "bw", 1));
    CHECK_REFUSED_WITH(sion_dup(sid, SION_DUP_ALL, 0, 0), -1, "original", "");
    CHECK_EQ(sion_dedup(sid), 0);
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);
    check_sample(task, "original");
}
