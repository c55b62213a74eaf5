/* Repair of containers whose writer was killed. */
#include <sys/mman.h>

#include "checkpoint.h"
#include "killing.h"

enum { KEY = 3, MAX_STREAM = 1 << 14, NEVER = 1 << 20 };

struct writer {
    const char *mode;
    int kinds, nfiles;
    int how;           /* w: sion_fwrite, f: fwrite, c: collectively, k: by key */
    int writes, size;  /* into chunks of one block */
    int flush_every;   /* so many writes */
    bool over_a_wreck; /* of a writer that got further */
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
static struct ledger {
    _Atomic bool opened;
    sion_int64 begun[TASKS], flushed[TASKS];
} * ledger;

AT_START(ledger)
{
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (ledger == MAP_FAILED)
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
    ledger->opened = true;
    sion_int64 *begun = &ledger->begun[task->rank];
    for (int i = 1; i <= w->writes; i++) {
        char data[BLOCK];
        int size = w->size + task->rank;
        payload_fill(data, payload, *begun, (size_t)size);
        *begun += size;
        bool flushes = i % w->flush_every == 0;
        if (!EXPECT(put(w->how, data, (size_t)size, sid, fp) && (!flushes || sion_flush(sid))))
            abort();
        if (flushes)
            ledger->flushed[task->rank] = *begun;
    }
    return sid;
}

static void write_and_close(const struct task *task)
{
    if (!EXPECT_CLOSES(task, write_streams(task, task->argument, task->rank)))
        abort();
    ledger->flushed[task->rank] = ledger->begun[task->rank];
}

static void write_other_data_and_leave(const struct task *task)
{
    write_streams(task, task->argument, payload_of(FIRST, task->rank));
    crew_wait(task);
    _Exit(EXIT_SUCCESS);
}

static void begin_case(void)
{
    enter_new_folder();
    *ledger = (struct ledger){0};
}

static void kill_writer(const struct kind *kind, const struct writer *w, struct death *death)
{
    begin_case();
    if (w->over_a_wreck) {
        struct writer earlier = *w;
        earlier.writes *= 2;
        run_until_death(&(struct death){.victim = -1}, kind, TASKS, write_other_data_and_leave,
                        &earlier);
        *ledger = (struct ledger){0};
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
    if (EXPECT(task >= 0 && task < TASKS))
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

static void expect_prefix(int sid, const struct writer *w, int rank, sion_int64 saved)
{
    char data[MAX_STREAM];
    EXPECT(select_stream(sid, rank) && sion_verify(sid, NULL, NULL));
    size_t length = sion_fread(data, 1, sizeof data, sid);
    EXPECT_EQ(length, saved);
    if (w->how == 'k')
        length = read_values(sid, data);
    EXPECT(payload_matches(data, rank, 0, length));
    EXPECT((sion_int64)length >= ledger->flushed[rank]);
    EXPECT((sion_int64)length <= ledger->begun[rank]);
}

static void expect_prefixes(const struct writer *w, const struct report *report)
{
    use_client(1);
    int sid = open_serially(CHECKPOINT);
    use_client(0);
    if (!EXPECT(sid >= 0))
        return;
    EXPECT_EQ(report->calls, TASKS);
    for (int rank = 0; rank < TASKS; rank++)
        expect_prefix(sid, w, rank, report->saved[rank]);
    EXPECT_EQ(sion_close(sid), 1);
}

/* Returns what the dry run foretold, having checked that it changed nothing. */
static struct report look_before_repair(void)
{
    uint64_t before = hash_of_files("*");
    struct report foretold = repair("dryrun");
    EXPECT_EQ(hash_of_files("*"), before);
    if (foretold.files > 0)
        EXPECT_REFUSED(open_serially(CHECKPOINT), -1, CHECKPOINT, "sionrepair");
    return foretold;
}

static void expect_nothing_left_to_repair(const struct report *report)
{
    uint64_t before = hash_of_files("*");
    struct report again = repair("");
    EXPECT_EQ(again.files, 0);
    EXPECT(memcmp(again.saved, report->saved, sizeof again.saved) == 0);
    EXPECT_EQ(hash_of_files("*"), before);
}

static void repair_after(const struct kind *kind, const struct writer *w, struct death *death)
{
    kill_writer(kind, w, death);
    /* Until an open has returned, the name may hold anything that was there, or a part of it. */
    if (!ledger->opened && w->over_a_wreck)
        return;
    struct report foretold = look_before_repair(), report = repair("");
    EXPECT(memcmp(&foretold, &report, sizeof report) == 0);
    EXPECT(death->happened || report.files == 0);
    if (report.files < 0 && EXPECT(!ledger->opened)) {
        expect_message(CHECKPOINT, "", __FILE__, __LINE__);
        return;
    }
    expect_prefixes(w, &report);
    expect_nothing_left_to_repair(&report);
}

KIND_TEST(repair_saves_a_prefix_with_all_that_was_flushed, ON_ALL & ~ON_WORLD)
{
    for (const struct writer *w = writers; w < writers + COUNT(writers); w++)
        for (struct death death = {0}; w->kinds & kind->id && next_death(&death, TASKS);) {
            at_case("writer %td, call %d of task %d", w - writers, death.nth, death.victim);
            repair_after(kind, w, &death);
        }
}

static void repair_or_abort(const struct task *task)
{
    (void)task;
    if (!EXPECT(repair("").files >= 0))
        abort();
}

KIND_TEST(a_killed_repair_can_be_run_again, ON_GENERIC)
{
    const struct writer w = {"bw", ON_GENERIC, 2, 'w', 5, 120, 2, false};
    /* The first task of the second file dies early and late in writing, and in close. */
    for (struct death first = {.victim = 2, .nth = 1, .happened = true}; first.happened;
         first.nth += 4)
        for (struct death second = {0}; next_death(&second, 1);) {
            at_case("call %d of the writer, call %d of repair", first.nth, second.nth);
            kill_writer(kind, &w, &first);
            if (!ledger->opened)
                break;
            run_until_death(&second, kind, 1, repair_or_abort, NULL);
            struct report report = repair("");
            EXPECT(report.files >= 0);
            expect_prefixes(&w, &report);
        }
}

KIND_TEST(flushed_data_keeps_its_checksums_through_repair, ON_GENERIC)
{
    const struct writer w = {"bw", ON_GENERIC, 1, 'w', 6, 100, 3, false};
    begin_case();
    run_until_death(&(struct death){.victim = -1}, kind, TASKS, write_other_data_and_leave, &w);
    EXPECT_EQ(repair("").files, 1);

    int sid = open_serially(CHECKPOINT);
    const sion_file_info_t *info = sion_get_file_info(sid, 0);
    EXPECT(info && info->data_bytes > 0 && info->covered_bytes == info->data_bytes);
    flip_bit(CHECKPOINT, sion_get_position(sid));
    allow_messages();
    EXPECT_EQ(sion_verify(sid, NULL, NULL), 0);
    EXPECT_EQ(sion_close(sid), 1);
}

/* All but the trailer, whose identity is new each time. */
static unsigned char *bytes_after_close(const struct kind *kind, const struct writer *w,
                                        int64_t *length)
{
    size_t size;
    begin_case();
    run_crew(kind, TASKS, write_and_close, w);
    EXPECT_EQ(count_files("*"), w->nfiles);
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
        EXPECT(flushed_length == length && memcmp(flushed, plain, (size_t)length) == 0);
        free(plain);
        free(flushed);
    }
}
