/* Mapped handles: any streams on any task. */
#include "frame/sample.h"

enum { TASKS = 3, STREAMS = 8, FILES = 3 };

/* Task 1 holds nothing. The others hold streams of several files, in no order. */
static const struct holding {
    int count, ranks[STREAMS];
} holdings[TASKS] = {{5, {4, 0, 7, 2, 6}}, {0, {0}}, {3, {5, 3, 1}}};
static const int file_of[STREAMS] = {2, 1, 0, 1, 1, 2, 0, 0};
static const int slot_of[STREAMS] = {1, 2, 2, 0, 1, 0, 0, 1};

struct arrays {
    int ranks[STREAMS], files[STREAMS], slots[STREAMS];
    sion_int64 sizes[STREAMS];
};

static struct claims claims_of(const struct task *task, struct arrays *a)
{
    const struct holding *holding = &holdings[task->rank];
    memset(a, 0, sizeof *a);
    for (int i = 0; i < holding->count; i++) {
        int rank = a->ranks[i] = holding->ranks[i];
        a->sizes[i] = sample_request(rank);
        a->files[i] = file_of[rank];
        a->slots[i] = slot_of[rank];
    }
    return (struct claims){holding->count, a->ranks, a->sizes, a->files, a->slots};
}

static void write_streams(const struct task *task, const char *mode)
{
    struct arrays arrays, before;
    struct claims claims = claims_of(task, &arrays);
    struct opening o = writing(task, "mapped", mode, FILES);
    before = arrays;
    int sid = task->kind->open_mapped(task, &o, &claims);
    CHECK(sid >= 0 && memcmp(&arrays, &before, sizeof arrays) == 0);
    for (int i = 0; i < claims.count; i++)
        CHECK(select_stream(sid, claims.ranks[i]) && put_sample(sid, claims.ranks[i], NULL));
    CHECK_CLOSES(task, sid);
}

static int open_streams(const struct task *task, struct claims *claims, FILE **fp)
{
    struct opening o = reading("mapped");
    o.fp = fp;
    int sid = task->kind->open_mapped(task, &o, claims);
    if (sid >= 0) {
        CHECK_EQ(o.nfiles, FILES);
        CHECK_EQ(o.fsblksize, reading("").fsblksize);
    }
    return sid;
}

static void check_streams(int sid, const struct claims *claims)
{
    for (int i = 0; sid >= 0 && i < claims->count; i++) {
        int rank = claims->ranks[i];
        CHECK_EQ(claims->sizes[i], rounded_up(sample_request(rank)));
        CHECK_EQ(claims->files[i], file_of[rank]);
        CHECK_EQ(claims->slots[i], slot_of[rank]);
        CHECK(select_stream(sid, rank) && holds_sample(sid, rank));
        CHECK_EQ(sion_get_filenumber(sid), file_of[rank]);
    }
}

static void free_outputs(struct claims *claims)
{
    free(claims->sizes);
    free(claims->files);
    free(claims->slots);
}

TEAM_TEST(readers_may_overlap_skip_streams_and_want_none, ON_MAPPED, TASKS)
{
    const char *modes[] = {"bw", "bw,posix", "bw,keyval=inline"};
    for (int m = 0; m < COUNT(modes); m++) {
        at_case("%s", modes[m]);
        write_streams(task, modes[m]);
        int wanted[TASKS][4] = {{0}, {6, 1, 0, 2}, {0, 5, 6, 7}};
        struct claims claims = {.count = task->rank ? 4 : 0};
        claims.ranks = task->rank ? wanted[task->rank] : NULL;
        FILE *fp = stdin;
        int sid = open_streams(task, &claims, &fp);
        CHECK_EQ(fp != NULL, claims.count > 0);
        check_streams(sid, &claims);
        free_outputs(&claims);
        CHECK_CLOSES(task, sid);
    }
}

TEAM_TEST(the_library_deals_out_streams_when_asked, ON_MAPPED, TASKS)
{
    write_streams(task, "bw");
    struct claims claims = {.count = -1};
    int sid = open_streams(task, &claims, NULL);
    CHECK_EQ(claims.count, task->rank < 2 ? 2 : 4);
    for (int i = 0; i < claims.count; i++)
        CHECK_EQ(claims.ranks[i], 2 * task->rank + i);
    check_streams(sid, &claims);
    free(claims.ranks);
    free_outputs(&claims);
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(the_first_current_stream_is_in_the_lowest_file, ON_MAPPED, TASKS)
{
    const int first_written[TASKS] = {7, -1, 3}, first_read[TASKS] = {6, -1, 3};
    struct arrays arrays;
    struct claims claims = claims_of(task, &arrays);
    struct opening o = writing(task, "mapped", "bw", FILES);
    int sid = task->kind->open_mapped(task, &o, &claims);
    if (claims.count > 0)
        CHECK(put_sample(sid, first_written[task->rank], NULL));
    CHECK_CLOSES(task, sid);
    sid = open_streams(task, &claims, NULL);
    if (claims.count > 0)
        CHECK(select_stream(sid, first_written[task->rank]) &&
              holds_sample(sid, first_written[task->rank]));
    CHECK_CLOSES(task, sid);

    write_streams(task, "bw");
    sid = open_streams(task, &claims, NULL);
    if (claims.count > 0)
        CHECK(holds_sample(sid, first_read[task->rank]));
    CHECK_CLOSES(task, sid);
}

/* More than 100 chunks each, written in turns through the stream that each seek gives. */
TEAM_TEST(streams_keep_their_cursors_while_others_are_used, ON_MAPPED, TASKS)
{
    enum { PIECE = 300, ROUNDS = 330 };
    struct arrays arrays;
    struct claims claims = claims_of(task, &arrays);
    struct opening o = writing(task, "mapped", "bw", FILES);
    int sid = task->kind->open_mapped(task, &o, &claims);
    for (int i = 0; i < ROUNDS * claims.count; i++) {
        char data[PIECE];
        FILE *fp = NULL;
        int rank = claims.ranks[i % claims.count];
        payload_fill(data, rank, (sion_int64)PIECE * (i / claims.count), PIECE);
        CHECK(sion_seek_fp(sid, rank, SION_CURRENT_BLK, SION_CURRENT_POS, &fp) &&
              sion_ensure_free_space(sid, PIECE) && fwrite(data, PIECE, 1, fp) == 1);
    }
    CHECK_CLOSES(task, sid);

    sid = open_streams(task, &claims, NULL);
    for (int i = 0; i < ROUNDS * claims.count; i++) {
        int rank = claims.ranks[i % claims.count];
        CHECK(select_stream(sid, rank) &&
              reads_payload(sid, rank, (sion_int64)PIECE * (i / claims.count), PIECE));
    }
    for (int i = 0; i < claims.count; i++)
        CHECK(select_stream(sid, claims.ranks[i]) && is_at_end(sid));
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(only_claimed_streams_and_existing_chunks_can_be_reached, ON_MAPPED, TASKS)
{
    write_streams(task, "bw");
    struct arrays arrays;
    struct claims claims = claims_of(task, &arrays);
    int sid = open_streams(task, &claims, NULL);
    char byte;
    CHECK_REFUSED_WITH(select_stream(sid, task->rank ? 0 : 1), 0, "mapped", "");
    if (claims.count > 0)
        CHECK_REFUSED_WITH(sion_seek(sid, claims.ranks[0], 99, 0), 0, "mapped", "chunk");
    else
        CHECK_EQ(sion_fread(&byte, 1, 1, sid), 0);
    check_streams(sid, &claims);
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(claims_that_do_not_add_up_are_refused_on_all_tasks, ON_MAPPED, TASKS)
{
    struct arrays arrays;
    struct claims claims;
    const struct {
        int *field, value;
    } flaws[] = {
        {&arrays.ranks[0], 4},  {&arrays.ranks[0], STREAMS}, {&arrays.ranks[0], -1},
        {&arrays.files[0], -1}, {&arrays.files[0], FILES},   {&arrays.slots[0], 1},
        {&arrays.slots[0], 2},  {&arrays.slots[0], -1},      {&claims.count, 2},
        {&claims.count, -1},
    };
    for (int i = 0; i < COUNT(flaws); i++) {
        at_case("flaw %d", i);
        struct opening o = writing(task, "flawed", "bw", FILES);
        claims = claims_of(task, &arrays);
        if (task->rank == 2)
            *flaws[i].field = flaws[i].value;
        CHECK_REFUSED_WITH(task->kind->open_mapped(task, &o, &claims), -1, "flawed", "");
    }
    at_case("no files, no array, and a stream that is not there");
    claims = claims_of(task, &arrays);
    struct opening o = writing(task, "none", "bw", 0);
    CHECK_REFUSED_WITH(task->kind->open_mapped(task, &o, &claims), -1, "none", "numFiles");
    o = writing(task, "null", "bw", FILES);
    claims.slots = task->rank == 2 ? NULL : claims.slots;
    CHECK_REFUSED_WITH(task->kind->open_mapped(task, &o, &claims), -1, "null", "NULL");

    write_streams(task, "bw");
    claims = claims_of(task, &arrays);
    arrays.ranks[0] += task->rank == 2 ? STREAMS : 0;
    CHECK_REFUSED_WITH(open_streams(task, &claims, NULL), -1, "mapped", "13");
}

TEAM_TEST(a_duplicate_starts_on_the_stream_it_names, ON_MAPPED, TASKS)
{
    const int modes[] = {SION_DUP_ALL, SION_DUP_RANK, SION_DUP_RANK_KEY};
    write_streams(task, "bw");
    struct arrays arrays;
    struct claims claims = claims_of(task, &arrays);
    int sid = open_streams(task, &claims, NULL);
    for (int i = 0; i < claims.count; i++) {
        int copy = sion_dup(sid, modes[i % COUNT(modes)], claims.ranks[i], 0);
        CHECK(holds_sample(copy, claims.ranks[i]) && sion_dedup(copy));
    }
    if (task->rank == 2) { /* which does not hold stream 0 */
        CHECK(select_stream(sid, 5));
        int copy = sion_dup(sid, SION_DUP_ALL, 0, 0);
        CHECK(holds_sample(copy, 5) && select_stream(copy, 1) && holds_sample(copy, 1));
        CHECK_EQ(sion_dedup(copy), 1);
    }
    check_streams(sid, &claims);
    CHECK_CLOSES(task, sid);
}
