/* A program that shares a FILE, descriptors or a lock with the library, at awkward moments. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "fixture.h"

/* Sets a soft limit, and returns the previous one. */
static rlim_t set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    REQUIRE(getrlimit(resource, &limit) == 0);
    rlim_t previous = limit.rlim_cur;
    limit.rlim_cur = value;
    REQUIRE(setrlimit(resource, &limit) == 0);
    return previous;
}

static void descriptor_and_then_stream_lose_nothing(void)
{
    unsigned char data[12];
    payload_fill(data, 0, 0, sizeof data);
    int sid = create("w", 1, 1, BLOCK);
    FILE *fp = sion_get_fp(sid);
    CHECK(write(fileno(fp), data, 4) == 4 && fwrite(data + 4, 1, 8, fp) == 8);
    finish(sid);
    CHECK(holds_payload(NAME, 0, 12));
}

static void query_does_not_move_a_patch_of_an_earlier_chunk(void)
{
    unsigned char data[4];
    payload_fill(data, 0, 0, sizeof data);
    int sid = create("w", 2, 1, BLOCK);
    FILE *fp = sion_get_fp(sid);
    long start = ftell(fp);
    CHECK(sion_fwrite("????", 1, 4, sid) == 4 && put(sid, 0, 4, 56) && put(sid, 0, 60, 20));
    long end = ftell(fp);
    CHECK(fseek(fp, start, SEEK_SET) == 0 && fwrite(data, 1, 4, sion_get_fp(sid)) == 4);
    CHECK(fseek(fp, end, SEEK_SET) == 0);
    finish(sid);
    CHECK(holds_payload(NAME, 0, 80));
}

static void descriptor_follows_a_short_hop_to_the_next_chunk(void)
{
    unsigned char data[60];
    int sid = create("w", 2, 1, BLOCK);
    CHECK(put(sid, 0, 0, 60) && put(sid, 0, 60, 60));
    finish(sid);
    sid = open_test_file();
    FILE *fp = sion_get_fp(sid);
    CHECK(fflush(fp) == 0);
    for (int from = 0; from < 120; from += 60)
        CHECK(!sion_feof(sid) && read(fileno(fp), data, 60) == 60 &&
              payload_matches(data, 0, from, 60));
    CHECK_EQ(sion_feof(sid), 1);
    finish(sid);
}

static void close_fails_after_the_stream_dropped_a_buffer(void)
{
    static const char record[64];
    REQUIRE(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    int sid = create("w", 1, 1, 1 << 20);
    FILE *fp = sion_get_fp(sid);
    CHECK(put(sid, 0, 0, sizeof record));
    rlim_t usual = set_limit(RLIMIT_FSIZE, (rlim_t)ftell(fp) - sizeof record);
    size_t written = 0;
    for (int i = 0; i < 4097; i++)
        written += fwrite(record, sizeof record, 1, fp);
    set_limit(RLIMIT_FSIZE, usual);
    CHECK(written < 4097);
    CHECK_REFUSED(sion_close(sid), 0);
}

/* Before and after the fseek, the buffer ends with the file and is read to the same place. */
static void read_follows_an_fseek_near_the_end_of_the_file(void)
{
    int sid = create("w", 1, 1, 120000);
    CHECK(put(sid, 0, 0, 120000));
    finish(sid);
    sid = open_test_file();
    FILE *fp = sion_get_fp(sid);
    long start = ftell(fp);
    CHECK(sion_seek(sid, 0, SION_ABSOLUTE_POS, 100400) && get(sid, 0, 100400, 4));
    CHECK(fseek(fp, 65540, SEEK_SET) == 0 && get(sid, 0, 65540 - start, 4));
    finish(sid);
}

static void running_out_of_descriptors_spoils_nothing(void)
{
    FILE *fp;
    int sid = create("w", 2, 2, BLOCK);
    CHECK(put(sid, 0, 0, 10));
    rlim_t usual = set_limit(RLIMIT_NOFILE, STDERR_FILENO + 2);
    int moved = sion_seek_fp(sid, 1, SION_CURRENT_BLK, SION_CURRENT_POS, &fp);
    set_limit(RLIMIT_NOFILE, usual);
    CHECK(!moved && error_mentions(strerror(EMFILE)));
    CHECK(choose(sid, 1) && put(sid, 1, 0, 20));
    finish(sid);
    CHECK(holds_payload(NAME, 0, 10) && holds_payload(NAME, 1, 20));
}

static void first_stream_returns_when_the_second_is_closed(void)
{
    int before = open_descriptors(), sid = create("w", 1, 1, BLOCK);
    FILE *first = sion_get_fp(sid), *second = fdopen(dup(fileno(first)), "w");
    REQUIRE(second && sion_set_second_fp(sid, second));
    CHECK(put(sid, 0, 0, 2) && fclose(second) == 0 && sion_set_fp_closed(sid));
    CHECK(sion_get_fp(sid) == first);
    finish(sid);
    CHECK_EQ(open_descriptors(), before);
}

static pthread_mutex_t program_lock;
static atomic_int attempts;

static int lock(void *mutex)
{
    attempts++;
    return pthread_mutex_lock(mutex);
}

static int unlock(void *mutex)
{
    return pthread_mutex_unlock(mutex);
}

static void *open_and_close(void *closed)
{
    *(int *)closed = sion_close(try_open(NAME, "r"));
    return NULL;
}

static void holder_of_the_registered_lock_can_open_while_another_waits(void)
{
    pthread_mutexattr_t recursive;
    pthread_t other;
    int closed = 0;
    finish(create("w", 1, 1, BLOCK));
    REQUIRE(!pthread_mutexattr_init(&recursive) &&
            !pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE) &&
            !pthread_mutex_init(&program_lock, &recursive));
    REQUIRE(sion_lock_register_lock_callbacks(lock, unlock, &program_lock));
    alarm(60); /* ends a deadlock */
    REQUIRE(pthread_mutex_lock(&program_lock) == 0);
    attempts = 0;
    REQUIRE(pthread_create(&other, NULL, open_and_close, &closed) == 0);
    while (!attempts)
        sched_yield();
    finish(open_test_file());
    CHECK(!unlock(&program_lock) && !pthread_join(other, NULL) && closed == 1);
    alarm(0);
}

RUN_TESTS(TEST(descriptor_and_then_stream_lose_nothing),
          TEST(query_does_not_move_a_patch_of_an_earlier_chunk),
          TEST(descriptor_follows_a_short_hop_to_the_next_chunk),
          TEST(close_fails_after_the_stream_dropped_a_buffer),
          TEST(read_follows_an_fseek_near_the_end_of_the_file),
          TEST(running_out_of_descriptors_spoils_nothing),
          TEST(first_stream_returns_when_the_second_is_closed),
          TEST(holder_of_the_registered_lock_can_open_while_another_waits))
