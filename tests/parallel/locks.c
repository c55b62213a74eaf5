/* The client's lock callbacks. They cannot be taken back, so this test has a program of its own. */
#include "frame/callbacks.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int depth, uses;

static int lock(void *data)
{
    if (!CHECK(data == &mutex && depth++ == 0))
        abort();
    pthread_mutex_lock(&mutex);
    uses++;
    return 1; /* results are ignored */
}

static int unlock(void *data)
{
    CHECK(data == &mutex && --depth == 0);
    pthread_mutex_unlock(&mutex);
    return -1;
}

/* A library that held the lock while waiting for another task would hang here. */
TEAM_TEST(one_registration_wins_and_its_lock_is_used_in_pairs, ON_PACKING_GENERIC, 6)
{
    CHECK(sion_is_thread_safe() && !sion_lock_user_callbacks_defined());
    team_barrier(task);
    CHECK_EQ(team_sum(task, sion_lock_register_lock_callbacks(lock, unlock, &mutex)), 1);
    CHECK_EQ(sion_lock_user_callbacks_defined(), 1);
    CHECK_EQ(sion_lock_register_lock_callbacks(lock, unlock, NULL), 0);
    allow_messages();

    for (int round = 0; round < 10; round++) {
        uses = 0;
        int sid = open_as(task, writing(task, "locked", "bw,collective", 2));
        CHECK(uses > 0 && depth == 0);
        CHECK(put_sample(sid, task->rank, NULL));
        uses = 0;
        CHECK_CLOSES(task, sid);
        CHECK(uses > 0 && depth == 0);
        check_sample(task, "locked");
        CHECK_EQ(open_as(task, reading("absent")), -1);
        CHECK_EQ(depth, 0);
    }
}
