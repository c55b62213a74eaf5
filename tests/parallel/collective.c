/* Packed and merged containers, and the collective calls. */
#include "frame/sample.h"

enum { ON_FREE_COLLECTORS = ON_MPI | ON_PACKING_GENERIC, TASKS = 6 };

struct packing {
    const char *mode, *collsize, *collnum;
    sion_int64 capacities[TASKS];
};

static void check_capacities(const struct task *task)
{
    static const sion_int64 requests[TASKS] = {100, 200, 300, 150, 250, 120};
    const struct packing *p = task->argument;
    at_case("%s, SION_COLLSIZE %s", p->mode, p->collsize ? p->collsize : "unset");
    struct opening o = {"packed", p->mode, 1, requests[task->rank], .fsblksize = 512};
    int sid = open_as(task, o);
    CHECK_EQ(sion_bytes_avail_in_chunk(sid), p->capacities[task->rank]);
    CHECK_CLOSES(task, sid);

    o = reading("packed");
    sid = task->kind->open(task, &o);
    CHECK_EQ(o.chunksize, p->capacities[task->rank]);
    CHECK_CLOSES(task, sid);
}

static void set_variable(const char *name, const char *value)
{
    CHECK_EQ(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

static void try_packing(const struct kind *kind, const struct packing *packing)
{
    set_variable("SION_COLLSIZE", packing->collsize);
    set_variable("SION_COLLNUM", packing->collnum);
    run_team(kind, TASKS, check_capacities, packing);
    set_variable("SION_COLLSIZE", NULL);
    set_variable("SION_COLLNUM", NULL);
}

KIND_TEST(variables_and_mode_decide_the_capacities, ON_FREE_COLLECTORS)
{
    static const struct packing packings[] = {
        {"bw,collective,collsize=3", NULL, NULL, {100, 200, 300, 150, 274, 512}},
        {"bw,collective,collsize=99", NULL, NULL, {100, 200, 300, 150, 250, 536}},
        {"bw,collective", NULL, NULL, {100, 412, 300, 212, 250, 262}},
        {"bw,collective,collsize=0", NULL, NULL, {100, 412, 300, 212, 250, 262}},
        {"bw,collective,collectivemerge,collsize=3", NULL, NULL, {1024, 512, 512, 512, 512, 512}},
        {"bw,collsize=3,cmerge", NULL, NULL, {512, 512, 512, 512, 512, 512}},
        {"bw,collective,collsize=3", "0", "2", {512, 512, 512, 512, 512, 512}},
        {"bw,collective,collsize=6", "3", "1", {100, 200, 300, 150, 274, 512}},
        {"bw", "-1", NULL, {100, 412, 300, 212, 250, 262}},
        {"bw,collective,collsize=6", NULL, "2", {100, 200, 300, 150, 274, 512}},
        {"bw", NULL, "0", {512, 512, 512, 512, 512, 512}},
    };
    for (int i = 0; i < COUNT(packings); i++)
        try_packing(kind, &packings[i]);
}

KIND_TEST(only_thread_0_collects, ON_HYBRID | ON_OPENMP)
{
    try_packing(kind, &(struct packing){"bw,collective,collsize=3",
                                        .capacities = {100, 200, 300, 150, 250, 536}});
}

KIND_TEST(mapped_opens_never_pack, ON_MAPPED)
{
    try_packing(kind, &(struct packing){"bw,collective", "3", "2",
                                        .capacities = {512, 512, 512, 512, 512, 512}});
}

static void check_same_cursor(int sid, int twin)
{
    CHECK_EQ(sion_get_position(sid), sion_get_position(twin));
    CHECK_EQ(sion_get_bytes_written(sid), sion_get_bytes_written(twin));
}

TEAM_TEST(collective_writes_do_what_plain_ones_would, ON_PACKING, TASKS)
{
    const char *modes[] = {"bw,collective,collsize=3", "bw,collective,posix,continuous"};
    unsigned seed = (unsigned)task->rank;
    allow_messages();
    for (int i = 0; i < 2 * COUNT(modes); i++) {
        at_case("%s, %d files", modes[i / 2], 1 + i % 2);
        int sid = open_as(task, writing(task, "together", modes[i / 2], 1 + i % 2));
        int twin = open_as(task, writing(task, "apart", modes[i / 2], 1 + i % 2));
        sion_int64 length = 0;
        for (int step = 0; step < 40; step++) {
            char data[1000]; /* more than some capacities */
            size_t size = 1 + (size_t)rand_r(&seed) % 4;
            size_t items = rand_r(&seed) % 5 ? (size_t)rand_r(&seed) % 250 : 0;
            payload_fill(data, task->rank, length, size * items);
            size_t written = sion_fwrite(data, size, items, twin);
            CHECK_EQ(sion_coll_fwrite(data, size, items, sid), written);
            check_same_cursor(sid, twin);
            length += (sion_int64)(size * written);
        }
        CHECK_CLOSES(task, sid);
        CHECK_CLOSES(task, twin);
        check_payload(task, "together", length);
    }
}

TEAM_TEST(plain_and_raw_writes_mix_with_collective_ones, ON_PACKING, 4)
{
    int sid = open_as(task, writing(task, "mixed", "bw,collective,collsize=4", 1));
    CHECK(run_steps("c200 e250 c250 f100 c200 f10 w200 c100 c200", task->rank, sid,
                    sion_get_fp(sid), sion_coll_fwrite));
    CHECK_CLOSES(task, sid);
    check_payload(task, "mixed", 1260);
}

TEAM_TEST(one_bad_piece_does_not_stop_the_others, ON_PACKING, 4)
{
    char data[4000] = "";
    int sid = open_as(task, writing(task, "partly", "bw,collective,collsize=4", 1));
    for (int culprit = 0; culprit < task->size; culprit++)
        if (task->rank == culprit) {
            CHECK_REFUSED_WITH(sion_coll_fwrite(data, 1, sizeof data, sid), 0, "partly", "chunk");
            CHECK_REFUSED_WITH(sion_coll_fwrite(data, SIZE_MAX / 2 + 2, 2, sid), 0, "partly", "");
            CHECK_REFUSED_WITH(sion_coll_fwrite(NULL, 1, 10, sid), 0, "partly", "NULL");
        } else {
            for (int i = 0; i < 3; i++) {
                payload_fill(data, task->rank, sion_get_bytes_written(sid), 100);
                CHECK_EQ(sion_coll_fwrite(data, 4, 25, sid), 25);
            }
        }
    CHECK_CLOSES(task, sid);
    check_payload(task, "partly", 900);
}

TEAM_TEST(a_packed_container_may_have_no_room_at_all, ON_PACKING, 4)
{
    int sid = open_as(task, (struct opening){"nothing", "bw,collective", 1, .fsblksize = BLOCK});
    CHECK_EQ(sion_coll_fwrite("", 1, 0, sid), 0);
    CHECK_CLOSES(task, sid);
    check_payload(task, "nothing", 0);
}

TEAM_TEST(without_packing_collective_calls_wait_for_nobody, ON_ALL, 4)
{
    char data[100];
    int sid = open_as(task, writing(task, "alone", "bw", 1));
    if (task->rank == 1)
        CHECK(run_steps("c100", 1, sid, NULL, sion_coll_fwrite));
    team_barrier(task);
    CHECK_CLOSES(task, sid);

    struct opening o = reading("alone");
    o.mode = task->kind->id == ON_GENERIC ? "br" : "br,collective";
    sid = open_as(task, o);
    if (task->rank == 1)
        CHECK(sion_coll_fread(data, 10, 10, sid) == 10 && payload_matches(data, 1, 0, 100));
    team_barrier(task);
    CHECK_CLOSES(task, sid);
}

static void read_collectively(const struct task *task)
{
    write_sample(task, "read", "bw", 2);
    int sid = open_as(task, reading("read")), done = 0;
    for (int step = 0; step < 6; step++) {
        char data[600];
        int left = sample_length(task->rank) - done, wanted = left < 600 ? left : 600;
        CHECK_EQ((step == 1 ? sion_fread : sion_coll_fread)(data, 4, 150, sid), wanted / 4);
        CHECK(payload_matches(data, task->rank, done, (size_t)wanted));
        done += wanted;
    }
    CHECK(is_at_end(sid));
    CHECK_CLOSES(task, sid);
}

KIND_TEST(collective_reads_cross_chunks_and_end_short, ON_PACKING)
{
    set_variable("SION_COLLSIZE", "3");
    run_team(kind, TASKS, read_collectively, NULL);
    set_variable("SION_COLLSIZE", NULL);
}

static int open_merged(const struct task *task)
{
    const char *mode = "bw,collective,cmerge,collsize=4";
    return open_as(task, (struct opening){"merged", mode, 1, 300, .fsblksize = BLOCK});
}

TEAM_TEST(merging_appends_all_pieces_to_the_collector, ON_PACKING, 4)
{
    enum { PIECE = 280, ROUNDS = 3, OWN = 10 };
    char data[PIECE];
    int sid = open_merged(task);
    CHECK(run_steps("w10", task->rank, sid, NULL, NULL));
    for (int round = 0; round < ROUNDS; round++) {
        payload_fill(data, task->rank, round, PIECE);
        CHECK_EQ(sion_coll_fwrite(data, 4, PIECE / 4, sid), PIECE / 4);
    }
    int pieces = task->rank == 0 ? ROUNDS * task->size : 0;
    CHECK_EQ(sion_get_bytes_written(sid), OWN + pieces * PIECE);
    CHECK_CLOSES(task, sid);

    sid = open_as(task, reading("merged"));
    CHECK(reads_payload(sid, task->rank, 0, OWN));
    for (int i = 0; i < pieces; i++)
        CHECK(reads_payload(sid, i % task->size, i / task->size, PIECE));
    CHECK(is_at_end(sid));
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(oversized_piece_of_a_merging_thread_fails_alone, ON_OPENMP, 4)
{
    static const char oversized[5000];
    int sid = open_merged(task);
    if (task->rank == 1)
        CHECK_REFUSED_WITH(sion_coll_fwrite(oversized, 1, sizeof oversized, sid), 0, "merged",
                           "fit");
    else
        CHECK_EQ(sion_coll_fwrite(oversized, 1, 0, sid), 0);
    CHECK(run_steps("c100", task->rank, sid, NULL, sion_coll_fwrite));
    CHECK_EQ(sion_get_bytes_written(sid), task->rank == 0 ? 100 * task->size : 0);
    CHECK_CLOSES(task, sid);
}

/* The collector's chunk of 1280 bytes holds 1000 when 300 more arrive. */
TEAM_TEST(merging_cuts_only_the_data_of_other_processes_into_blocks, ON_PACKING, 4)
{
    for (int sender = 1; sender < task->size; sender++) {
        at_case("from task %d", sender);
        const char *steps = task->rank == 0 ? "c1000" : task->rank == sender ? "c300" : "c0";
        int sid = open_merged(task);
        CHECK(run_steps(steps, task->rank, sid, NULL, sion_coll_fwrite));
        CHECK_CLOSES(task, sid);

        sid = open_as(task, reading("merged"));
        if (task->rank == 0) {
            CHECK_EQ(sion_bytes_avail_in_chunk(sid), sender < task->kind->threads ? 1000 : 1256);
            CHECK(reads_payload(sid, 0, 0, 1000) && holds_payload(sid, sender, 300));
        }
        CHECK_CLOSES(task, sid);
    }
}

TEAM_TEST(collmsa_is_only_for_mpi, ON_PACKING & ~ON_MPI, 4)
{
    struct opening o = writing(task, "msa", "bw,collective,collsize=2,collmsa", 1);
    CHECK_REFUSED_WITH(open_as(task, o), -1, "msa", "collmsa");
}

/* Whoever has written on its own is not waited for, even if it makes no collective call again. */
TEAM_TEST(a_plain_write_by_one_task_keeps_nobody_waiting, ON_PACKING, 4)
{
    char data[200];
    payload_fill(data, task->rank, 0, sizeof data);
    for (int alone = 0; alone < task->size; alone++) {
        int sid = open_as(task, writing(task, "header", "bw,collective,collsize=4", 1));
        if (task->rank == alone)
            CHECK_EQ(sion_fwrite(data, 100, 1, sid), 1);
        else
            CHECK_EQ(sion_coll_fwrite(data, 100, 1, sid), 1);
        team_barrier(task);
        CHECK_EQ(sion_coll_fwrite(data + 100, 100, 1, sid), 1);
        CHECK_CLOSES(task, sid);
        check_payload(task, "header", sizeof data);
    }
}

static int writes_of_this_thread(void)
{
    char text[256] = "";
    FILE *file = fopen("/proc/thread-self/io", "r");
    CHECK(file && fread(text, 1, sizeof text - 1, file) && !fclose(file));
    const char *count = strstr(text, "syscw:");
    return CHECK(count) && count ? (int)strtol(count + strlen("syscw:"), NULL, 10) : 0;
}

TEAM_TEST(small_records_reach_the_file_in_a_few_writes_of_the_collector, ON_PACKING, 4)
{
    enum { RECORD = 64, RECORDS = 1000, CHUNK = RECORD * RECORDS / 4 };
    struct opening opening = {"small", "bw,collective,collsize=4", 1, CHUNK, .fsblksize = BLOCK};
    int sid = open_as(task, opening), before = writes_of_this_thread();
    for (int i = 0; i < RECORDS; i++) {
        char record[RECORD];
        payload_fill(record, task->rank, (int64_t)i * RECORD, RECORD);
        CHECK_EQ(sion_coll_fwrite(record, RECORD, 1, sid), 1);
    }
    CHECK_CLOSES(task, sid);
    int writes = writes_of_this_thread() - before;
    CHECK(task->rank == 0 ? writes > 0 && writes <= 12 : writes == 0);
    check_payload(task, "small", (sion_int64)RECORD * RECORDS);
}
