/* Threads that use separate handles. CUnit is not thread-safe, so they only return verdicts. */
#include <pthread.h>
#include <stdatomic.h>

#include "fixture.h"

enum { THREADS = 6, ROUNDS = 40 };

static pthread_barrier_t together;

/* Returns how many threads came back with a pointer other than NULL. */
static int run_threads(void *work(void *number))
{
    pthread_t threads[THREADS];
    int numbers[THREADS], successes = 0;
    REQUIRE(pthread_barrier_init(&together, NULL, THREADS) == 0);
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        REQUIRE(pthread_create(&threads[i], NULL, work, &numbers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        void *verdict;
        REQUIRE(pthread_join(threads[i], &verdict) == 0);
        successes += verdict != NULL;
    }
    CHECK_EQ(pthread_barrier_destroy(&together), 0);
    return successes;
}

static void *write_and_read_back(void *number)
{
    int task = *(int *)number, readers[ROUNDS];
    char name[32];
    bool right = true;
    pthread_barrier_wait(&together);
    for (int round = 0; round < ROUNDS; round++) {
        snprintf(name, sizeof name, "%d-%d.sion", task, round);
        int sid = try_create(name, round % 2 ? "w" : "w,posix", THREADS, 2, BLOCK);
        right &= choose(sid, task);
        for (int from = 0; from < 500; from += 10)
            right &= put(sid, task, from, 10);
        right &= sion_close(sid);
        readers[round] = try_open_rank(name, task); /* kept, so the table of handles must grow */
    }
    for (int round = 0; round < ROUNDS; round++)
        right &= get(readers[round], task, 0, 500) && sion_close(readers[round]);
    return right ? number : NULL;
}

static void threads_need_no_registered_lock(void)
{
    CHECK_EQ(sion_is_thread_safe(), 1);
    CHECK_EQ(run_threads(write_and_read_back), THREADS);
}

static void *fail_and_ask_why(void *number)
{
    char name[32];
    snprintf(name, sizeof name, "absent-%d", *(int *)number);
    bool right = !*sion_last_error();
    right &= try_open(name, "r") == -1;
    pthread_barrier_wait(&together);
    return right && error_mentions(name) ? number : NULL;
}

static void each_thread_has_its_own_last_error(void)
{
    CHECK_EQ(run_threads(fail_and_ask_why), THREADS);
}

static int shared_handle;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void *write_in_turns(void *number)
{
    int task = *(int *)number;
    bool right = true;
    for (int from = 0; from < 1000; from += 10) {
        pthread_mutex_lock(&turn);
        right &= choose(shared_handle, task) && put(shared_handle, task, from, 10);
        pthread_mutex_unlock(&turn);
    }
    return right ? number : NULL;
}

static void one_handle_can_be_used_in_turns(void)
{
    shared_handle = create("w", THREADS, 1, BLOCK);
    CHECK_EQ(run_threads(write_in_turns), THREADS);
    finish(shared_handle);
    for (int task = 0; task < THREADS; task++)
        CHECK(holds_payload(NAME, task, 1000));
}

static atomic_int locks, unlocks, misuses;
static _Thread_local bool held;

static int count_lock(void *data)
{
    misuses += held || data != &locks;
    held = true;
    return ++locks; /* the library must ignore the result */
}

static int count_unlock(void *data)
{
    misuses += !held || data != &locks;
    held = false;
    return ++unlocks;
}

static void *register_lock(void *number)
{
    pthread_barrier_wait(&together);
    return sion_lock_register_lock_callbacks(count_lock, count_unlock, &locks) ? number : NULL;
}

static void first_registered_lock_is_taken_in_pairs(void)
{
    CHECK_EQ(sion_lock_user_callbacks_defined(), 0);
    CHECK_EQ(run_threads(register_lock), 1);
    CHECK_EQ(sion_lock_register_lock_callbacks(count_unlock, count_lock, NULL), 0);
    CHECK_EQ(sion_lock_user_callbacks_defined(), 1);
    int before = locks;
    int sid = create("w", 1, 1, BLOCK);
    int after_open = locks;
    finish(sid);
    CHECK(before < after_open && after_open < locks);
    CHECK_EQ(run_threads(write_and_read_back), THREADS);
    CHECK(locks == unlocks && misuses == 0);
}

RUN_TESTS(TEST(threads_need_no_registered_lock), TEST(each_thread_has_its_own_last_error),
          TEST(one_handle_can_be_used_in_turns), TEST(first_registered_lock_is_taken_in_pairs))
