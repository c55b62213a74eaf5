/* OTF2 and Score-P: key-value streams with a key per thread, through the generic interface. */
#include <unistd.h>

#include "frame/callbacks.h"

enum { TASKS = 4, KEYS = 3, RECORDS = 5, RECORD = 700 };

static char *numbered_name(const char *fname, int filenumber)
{
    char *name = malloc(32);
    (void)fname;
    if (name)
        snprintf(name, 32, "%d.evt", filenumber);
    return name;
}

/* One of a task's threads. The writers share a handle and a lock; the readers have neither. */
struct location {
    pthread_t thread;
    int sid, key;
    pthread_mutex_t *lock;
};

static void *write_events(void *argument)
{
    const struct location *l = argument;
    for (int record = 0; record < RECORDS; record++) {
        char data[RECORD];
        payload_fill(data, l->key, (sion_int64)record * RECORD, RECORD);
        pthread_mutex_lock(l->lock);
        CHECK_EQ(sion_fwrite_key(data, (uint64_t)l->key, 1, RECORD, l->sid), RECORD);
        pthread_mutex_unlock(l->lock);
    }
    return NULL;
}

static bool reads_events(int sid, int key, sion_int64 at)
{
    char data[2 * RECORD]; /* more than remains of any record */
    size_t size = sion_fread_key(data, (uint64_t)key, 1, sizeof data, sid);
    return size == RECORD - (size_t)at % RECORD && payload_matches(data, key, at, size);
}

static void *read_events(void *argument)
{
    const struct location *l = argument;
    sion_key_stat_t stat;
    CHECK(sion_key_get_stat(l->sid, (uint64_t)l->key, &stat) && stat.num_blocks == RECORDS &&
          stat.total_size == (sion_int64)RECORDS * RECORD);
    for (sion_int64 record = 0; record < RECORDS; record++)
        CHECK(reads_events(l->sid, l->key, record * RECORD));
    CHECK(sion_seek_key(l->sid, (uint64_t)l->key, SION_ABSOLUTE_POS, 2000) &&
          reads_events(l->sid, l->key, 2000));
    CHECK_EQ(sion_dedup(l->sid), 1);
    return NULL;
}

/* Writes or reads the keys of `stream`. `rank` is what sion_dup is told. */
static void run_locations(int sid, int stream, int rank, void *(*work)(void *))
{
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct location locations[KEYS];
    for (int i = 0; i < KEYS; i++) {
        int key = stream * KEYS + i;
        int own = work == read_events ? sion_dup(sid, SION_DUP_RANK_KEY, rank, (uint64_t)key) : sid;
        locations[i] = (struct location){.sid = own, .key = key, .lock = &lock};
        if (pthread_create(&locations[i].thread, NULL, work, &locations[i]) != 0)
            abort();
    }
    for (int i = 0; i < KEYS; i++)
        CHECK_EQ(pthread_join(locations[i].thread, NULL), 0);
    CHECK_EQ(pthread_mutex_destroy(&lock), 0);
}

static void use_own_stream(const struct task *task, struct opening o, void *(*work)(void *))
{
    char *file = NULL;
    o.file = &file;
    int sid = open_as(task, o);
    CHECK_EQ(sion_get_keyval_mode(sid), SION_KEYVAL_INLINE);
    run_locations(sid, task->rank, -1, work);
    CHECK_CLOSES(task, sid);
    CHECK(file && strcmp(file, task->rank < 2 ? "0.evt" : "1.evt") == 0);
    free(file);
}

static void write_trace(const struct task *task)
{
    if (task->rank == 0)
        CHECK_EQ(sion_generic_register_get_multi_filename_cb(runner_of(task)->api, numbered_name),
                 0);
    team_barrier(task);
    use_own_stream(task, writing(task, "0.evt", "bw,keyval=inline", 2), write_events);
    CHECK(access("1.evt", F_OK) == 0 && access("0.evt.000001", F_OK) != 0);
}

TEAM_TEST(otf2_threads_share_a_writer_and_read_from_duplicates, ON_GENERIC, TASKS)
{
    write_trace(task);
    use_own_stream(task, (struct opening){"0.evt", "br,keyval=unknown", -1, -1, .fsblksize = -1},
                   read_events);
}

/* OTF2 makes a duplicate for every stream, so each must leave out the others. */
static void check_slim_duplicate(int sid, int stream)
{
    int one = sion_dup(sid, SION_DUP_RANK, stream, 0), all = sion_dup(sid, SION_DUP_ALL, stream, 0);
    int one_bytes = 0, all_bytes = 0, descriptors;
    CHECK(sion_get_sizeof(one, &one_bytes, &descriptors));
    CHECK(sion_get_sizeof(all, &all_bytes, &descriptors));
    CHECK(one_bytes < all_bytes);
    CHECK(sion_dedup(one) && sion_dedup(all));
}

/* Task t wants the last t streams. */
TEAM_TEST(otf2_alternates_between_the_streams_of_a_mapped_reader, ON_GENERIC, TASKS)
{
    write_trace(task);
    struct runner *runner = runner_of(task);
    int count = task->rank, nfiles = 0, wanted[] = {3, 2, 1};
    struct claims c = {count, .ranks = malloc(sizeof wanted)};
    sion_int32 fsblksize = 0;
    memcpy(c.ranks, wanted, sizeof wanted);
    int sid = sion_generic_paropen_mapped(runner->api, "0.evt", "br,keyval=unknown", &nfiles,
                                          &runner->global, task->rank, TASKS, &c.count, &c.ranks,
                                          &c.sizes, &c.files, &c.slots, &fsblksize, NULL);
    free(c.ranks);
    free(c.sizes);
    free(c.files);
    free(c.slots);
    CHECK_EQ(sion_get_keyval_mode(sid), SION_KEYVAL_INLINE);
    if (count > 1)
        check_slim_duplicate(sid, wanted[0]);
    CHECK(count == 0 || sion_key_full_scan(sid));

    for (int turn = 0; turn < RECORDS * KEYS * count; turn++) {
        int stream = wanted[turn % count], key = stream * KEYS + turn / count % KEYS;
        CHECK(select_stream(sid, stream) &&
              sion_seek_key(sid, (uint64_t)key, SION_CURRENT_CHUNK, SION_CURRENT_POS) &&
              reads_events(sid, key, (sion_int64)RECORD * (turn / count / KEYS)));
    }
    for (int i = 0; i < count && i < COUNT(wanted); i++)
        run_locations(sid, wanted[i], wanted[i], read_events);
    CHECK_EQ(sion_generic_parclose_mapped(sid), 1);
}
