/* Repair of containers whose writer was killed. */
#include <sys/mman.h>

#include "checkpoint.h"
#include "killing.h"
#include "sampling.h"

enum { KEY = 3, MAX_STREAM = 1 << 14, NEVER = 1 << 20, ONE_IN = 12 };

struct writer {
    const char *mode;
    int kinds, nfiles;
    int how;            /* w: sion_fwrite, f: fwrite, c: collectively, k: by key */
    int writes, size;   /* into chunks of one block */
    int flush_every;    /* so many writes */
    bool over_unclosed; /* of a writer that got further */
};

static const struct writer writers[] = {
    {"bw", ON_GENERIC, 1, 'w', 4, 100, NEVER, false},
    {"bw", ON_GENERIC, 1, 'w', 5, 100, 1, false},
    {"bw", ON_GENERIC, 3, 'w', 5, 120, 2, true},
    {"bw", ON_GENERIC, 1, 'w', 30, BLOCK - TASKS + 1, 11, false},
    {"bw", ON_GENERIC, 2, 'f', 5, 100, 2, false},
    {"bw,nochecksum", ON_GENERIC, 2, 'w', 5, 100, 2, true},
    {"bw,keyval", ON_GENERIC, 2, 'k', 5, 150, 2, false},
    {"bw,collective,collsize=2", ON_PACKING_GENERIC, 2, 'c', 5, 100, 2, false},
    {"bw", ON_MAPPED_GENERIC, 2, 'w', 5, 100, 2, false},
};

/* What a writer had been told when it died, in memory that outlives it. */
static struct progress {
    _Atomic bool opened;
    sion_int64 begun[TASKS], flushed[TASKS];
} * progress;

AT_START(progress)
{
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED)
        abort();
}

static bool put(char how, const void *data, size_t size, int sid, FILE *fp)
{
    if (how == 'f')
        return sion_ensure_free_space(sid, (sion_int64)size) && fwrite(data, 1, size, fp) == size;
    if (how == 'k')
        return sion_fwrite_key(data, KEY, 1, size, sid) == size;
    return (how == 'c' ? sion_coll_fwrite : sion_fwrite)(data, 1, size, sid) == size;
}

static int write_streams(const struct task *task, const struct writer *w, int payload)
{
    FILE *fp = NULL;
    use_client(task->rank);
    int sid =
        open_as(task, (struct opening){CHECKPOINT, w->mode, w->nfiles, BLOCK, BLOCK,
                                       .fp = w->how == 'f' ? &fp : NULL, .number = task->rank});
    REQUIRE(sid >= 0);
    progress->opened = true;
    sion_int64 *begun = &progress->begun[task->rank];
    for (int i = 1; i <= w->writes; i++) {
        char data[BLOCK];
        int size = w->size + task->rank;
        payload_fill(data, payload, *begun, (size_t)size);
        *begun += size;
        bool flushes = i % w->flush_every == 0;
        if (!CHECK(put(w->how, data, (size_t)size, sid, fp) && (!flushes || sion_flush(sid))))
            abort();
        if (flushes)
            progress->flushed[task->rank] = *begun;
    }
    return sid;
}

static void write_and_close(const struct task *task)
{
    if (!CHECK_CLOSES(task, write_streams(task, task->argument, task->rank)))
        abort();
    progress->flushed[task->rank] = progress->begun[task->rank];
}

static void write_other_data_and_leave(const struct task *task)
{
    write_streams(task, task->argument, payload_of(FIRST, task->rank));
    team_barrier(task);
    _Exit(EXIT_SUCCESS);
}

static void begin_case(void)
{
    enter_new_folder();
    *progress = (struct progress){0};
}

static void kill_writer(const struct kind *kind, const struct writer *w, struct death *death)
{
    begin_case();
    if (w->over_unclosed) {
        struct writer earlier = *w;
        earlier.writes *= 2;
        run_until_death(&(struct death){.victim = -1}, kind, TASKS, write_other_data_and_leave,
                        &earlier);
        *progress = (struct progress){0};
    }
    run_until_death(death, kind, TASKS, write_and_close, w);
}

struct report {
    int files, calls;
    sion_int64 saved[TASKS];
};

static void note(void *context, int task, sion_int64 bytes)
{
    struct report *report = context;
    report->calls++;
    if (CHECK(task >= 0 && task < TASKS))
        report->saved[task] = bytes;
}

static struct report repair(const char *mode)
{
    struct report report = {0};
    report.files = sion_repair(CHECKPOINT, mode, note, &report);
    return report;
}

static size_t read_values(int sid, char data[MAX_STREAM])
{
    size_t length = 0;
    for (size_t step; (step = sion_fread_key(data + length, KEY, 1, MAX_STREAM - length, sid));)
        length += step;
    return length;
}

static void check_prefix(int sid, const struct writer *w, int rank, sion_int64 saved)
{
    char data[MAX_STREAM];
    CHECK(select_stream(sid, rank) && sion_verify(sid, NULL, NULL));
    size_t length = sion_fread(data, 1, sizeof data, sid);
    CHECK_EQ(length, saved);
    if (w->how == 'k')
        length = read_values(sid, data);
    CHECK(payload_matches(data, rank, 0, length));
    CHECK((sion_int64)length >= progress->flushed[rank]);
    CHECK((sion_int64)length <= progress->begun[rank]);
}

static void check_prefixes(const struct writer *w, const struct report *report)
{
    use_client(1);
    int sid = open_serially(CHECKPOINT);
    use_client(0);
    if (!CHECK(sid >= 0))
        return;
    CHECK_EQ(report->calls, TASKS);
    for (int rank = 0; rank < TASKS; rank++)
        check_prefix(sid, w, rank, report->saved[rank]);
    CHECK_EQ(sion_close(sid), 1);
}

/* Returns what the dry run foretold, having checked that it changed nothing. */
static struct report look_before_repair(void)
{
    uint64_t before = hash_of_stored_files();
    struct report foretold = repair("dryrun");
    CHECK_EQ(hash_of_stored_files(), before);
    if (foretold.files > 0)
        CHECK_REFUSED_WITH(open_serially(CHECKPOINT), -1, CHECKPOINT, "sionrepair");
    return foretold;
}

static void check_nothing_left_to_repair(const struct report *report)
{
    uint64_t before = hash_of_stored_files();
    struct report again = repair("");
    CHECK_EQ(again.files, 0);
    CHECK(memcmp(again.saved, report->saved, sizeof again.saved) == 0);
    CHECK_EQ(hash_of_stored_files(), before);
}

static void repair_after(const struct kind *kind, const struct writer *w, struct death *death)
{
    kill_writer(kind, w, death);
    /* Until an open has returned, the name may hold anything that was there, or a part of it. */
    if (!progress->opened && w->over_unclosed)
        return;
    struct report foretold = look_before_repair(), report = repair("");
    CHECK(memcmp(&foretold, &report, sizeof report) == 0);
    CHECK(death->happened || report.files == 0);
    if (report.files < 0 && CHECK(!progress->opened)) {
        check_message(CHECKPOINT, "", __FILE__, __LINE__);
        return;
    }
    check_prefixes(w, &report);
    check_nothing_left_to_repair(&report);
}

KIND_TEST(repair_saves_a_prefix_with_all_that_was_flushed, ON_ALL & ~ON_WORLD)
{
    for (int i = 0; i < COUNT(writers); i += on_glusterfs() ? sample_stride(4) : 1) {
        const struct writer *w = &writers[i];
        for (struct death death = {.one_in = ONE_IN, .seed = i};
             w->kinds & kind->id && next_death(&death, TASKS);) {
            at_case("writer %d, call %d of task %d", i, death.nth, death.victim);
            repair_after(kind, w, &death);
        }
    }
}

static void repair_or_abort(const struct task *task)
{
    (void)task;
    if (!CHECK(repair("").files >= 0))
        abort();
}

KIND_TEST(a_killed_repair_can_be_run_again, ON_GENERIC)
{
    const struct writer w = {"bw", ON_GENERIC, 2, 'w', 5, 120, 2, false};
    /* The first task of the second file dies early and late in writing, and in close. */
    for (struct death first = {.victim = 2, .nth = 1, .happened = true}; first.happened;
         first.nth += 4)
        for (struct death second = {.one_in = ONE_IN, .seed = first.nth}; next_death(&second, 1);) {
            at_case("call %d of the writer, call %d of repair", first.nth, second.nth);
            kill_writer(kind, &w, &first);
            CHECK(first.happened || first.nth > 1);
            if (!progress->opened)
                break;
            run_until_death(&second, kind, 1, repair_or_abort, NULL);
            struct report report = repair("");
            CHECK(report.files >= 0);
            check_prefixes(&w, &report);
        }
}

KIND_TEST(flushed_data_keeps_its_checksums_through_repair, ON_GENERIC)
{
    const struct writer w = {"bw", ON_GENERIC, 1, 'w', 6, 100, 3, false};
    begin_case();
    run_until_death(&(struct death){.victim = -1}, kind, TASKS, write_other_data_and_leave, &w);
    CHECK_EQ(repair("").files, 1);

    int sid = open_serially(CHECKPOINT);
    const sion_file_info_t *info = sion_get_file_info(sid, 0);
    CHECK(info && info->data_bytes > 0 && info->covered_bytes == info->data_bytes);
    flip_bit(CHECKPOINT, sion_get_position(sid));
    allow_messages();
    CHECK_EQ(sion_verify(sid, NULL, NULL), 0);
    CHECK_EQ(sion_close(sid), 1);
}

/* All but the trailer, whose identity is new each time. */
static unsigned char *bytes_after_close(const struct kind *kind, const struct writer *w,
                                        int64_t *length)
{
    size_t size;
    begin_case();
    run_team(kind, TASKS, write_and_close, w);
    CHECK_EQ(count_files("*"), w->nfiles);
    struct path last = physical_file(CHECKPOINT, w->nfiles - 1);
    struct landmarks marks = landmarks_of(last.text);
    *length = marks.trailer ? marks.trailer : marks.end;
    return load_file(last.text, &size);
}

KIND_TEST(flushing_leaves_no_trace_in_a_closed_container, ON_ALL & ~ON_WORLD)
{
    for (int i = 0; i < COUNT(writers); i++) {
        struct writer w = writers[i];
        if (!(w.kinds & kind->id))
            continue;
        at_case("writer %d", i);
        int64_t length, flushed_length;
        w.flush_every = NEVER;
        unsigned char *plain = bytes_after_close(kind, &w, &length);
        w.flush_every = 1;
        unsigned char *flushed = bytes_after_close(kind, &w, &flushed_length);
        CHECK(flushed_length == length && memcmp(flushed, plain, (size_t)length) == 0);
        free(plain);
        free(flushed);
    }
}
