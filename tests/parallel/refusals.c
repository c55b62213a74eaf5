/* Bad input and faults: all tasks return, agree, name file and cause, and can carry on. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/corpus.h"
#include "frame/sample.h"

enum { TASKS = 4, NOBODY = 65534, DISK_SIZE = 1 << 20 };

/* `change` is made by one task while the others wait. */
#define ALONE(task, change)                                                                        \
    (team_barrier(task), (void)((task)->rank == 0 && CHECK(change)), team_barrier(task))

static void carry_on(const struct task *task)
{
    write_sample(task, "afterwards", "bw", 2);
    check_sample(task, "afterwards");
}

#define CHECK_NO_OPEN(task, opening, file, cause)                                                  \
    (CHECK_REFUSED_WITH(open_as(task, opening), -1, file, cause), carry_on(task))

TEAM_TEST(a_missing_folder_or_file_is_refused, ON_ALL, TASKS)
{
    CHECK_NO_OPEN(task, writing(task, "no/one", "bw", 1), "no/one", strerror(ENOENT));
    CHECK_NO_OPEN(task, writing(task, "no/two", "bw", 2), "no/two", strerror(ENOENT));
    CHECK_NO_OPEN(task, reading("absent %s%n"), "absent %s%n", strerror(ENOENT));
}

TEAM_TEST(a_name_that_is_too_long_is_refused, ON_ALL, TASKS)
{
    char name[PATH_MAX + 100] = "";
    memset(name, 'x', sizeof name - 1);
    CHECK_NO_OPEN(task, writing(task, name, "bw", 2), "xxxx", "long");
    CHECK_NO_OPEN(task, reading(name), "xxxx", "long");
}

TEAM_TEST(missing_permission_is_refused, ON_ALL, TASKS)
{
    write_sample(task, "locked", "bw", 2);
    ALONE(task, chmod(".", 0555) == 0 && chmod("locked", 0) == 0);
    setfsuid(NOBODY); /* root may do anything; for other users this has no effect */
    CHECK_REFUSED_WITH(open_as(task, writing(task, "new", "bw", 2)), -1, "new", strerror(EACCES));
    CHECK_REFUSED_WITH(open_as(task, reading("locked")), -1, "locked", strerror(EACCES));
    setfsuid(geteuid());
    ALONE(task, chmod(".", 0755) == 0);
    carry_on(task);
}

TEAM_TEST(a_later_file_that_cannot_be_made_is_refused, ON_SEVERAL_FILES, TASKS)
{
    ALONE(task, mkdir("x.000001", 0755) == 0);
    CHECK_NO_OPEN(task, writing(task, "x", "bw", 2), "x.000001", strerror(EISDIR));
}

TEAM_TEST(a_missing_or_foreign_later_file_is_refused, ON_SEVERAL_FILES, 6)
{
    write_sample(task, "ours", "bw", 2);
    write_sample(task, "theirs", "bw", 3);
    ALONE(task, unlink("ours.000001") == 0);
    CHECK_NO_OPEN(task, reading("ours"), "ours.000001", strerror(ENOENT));
    ALONE(task, rename("theirs.000001", "ours.000001") == 0);
    CHECK_NO_OPEN(task, reading("ours"), "ours.000001", "belong");
}

TEAM_TEST(a_file_that_is_no_container_is_refused, ON_ALL, TASKS)
{
    struct path text = corpus_path("manifest.tsv");
    CHECK_NO_OPEN(task, reading(text.text), "manifest.tsv", "not a");
    ALONE(task, mkdir("folder", 0755) == 0);
    CHECK_NO_OPEN(task, reading("folder"), "folder", "");
}

TEAM_TEST(an_unclosed_container_is_refused, ON_ALL, TASKS)
{
    int sid = open_as(task, writing(task, "busy", "bw", 2));
    CHECK(put_sample(sid, task->rank, NULL) && sion_flush(sid));
    CHECK_NO_OPEN(task, reading("busy"), "busy", "closed");
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(the_wrong_number_of_readers_is_refused, ON_UNMAPPED, TASKS)
{
    const char *names[] = {"basic.sion", "collective.sion", "multi-3.sion", "buddy-2.sion"};
    for (int i = 0; i < COUNT(names); i++) {
        struct path path = corpus_path(names[i]);
        CHECK_NO_OPEN(task, reading(path.text), names[i], "tasks");
    }
}

static bool patch(const char *name, off_t at, int32_t value)
{
    int fd = open(name, O_WRONLY);
    return fd >= 0 && pwrite(fd, &value, sizeof value, at) == sizeof value && close(fd) == 0;
}

static sion_int64 table_offset(const char *name, int slots)
{
    size_t size;
    sion_int64 offset;
    unsigned char *bytes = load_file(name, &size);
    memcpy(&offset, bytes + 1080 + 16L * slots, sizeof offset);
    free(bytes);
    return offset;
}

/* Damages each physical file in turn. A place in the header is known at once, one in the table is
 * counted from the table's start. */
TEAM_TEST(truncated_and_damaged_files_are_refused, ON_ALL, TASKS)
{
    int nfiles = writing(task, "", "", 2).nfiles, n = TASKS / nfiles;
    const struct {
        const char *what;
        bool in_table;
        int at, value; /* 0 cuts the file there */
    } damages[] = {
        {"empty", false, 0, 0},
        {"cut in the header", false, 1080, 0},
        {"cut in the data", true, -100, 0},
        {"cut in the table", true, 8 * n + 4, 0},
        {"magic", false, 0, 1},
        {"format", false, 16, 1},
        {"block size", false, 20, -1},
        {"slots", false, 24, INT_MAX},
        {"files", false, 28, INT_MAX},
        {"chunk size", false, 1076 + 8 * n + 4, -1},
        {"blocks", false, 1076 + 16 * n, INT_MAX},
        {"table offset", false, 1080 + 16 * n + 4, 1},
        {"chunk count", true, 8 * (n - 1), 1000},
        {"fill", true, 8 * (2 * n - 1), 100000},
    };
    for (int i = 0; i < nfiles * COUNT(damages); i++) {
        const char *file = i % nfiles ? "broken.000001" : "broken";
        int d = i / nfiles, value = damages[d].value;
        at_case("%s of %s", damages[d].what, file);
        write_sample(task, "broken", "bw", nfiles);
        off_t at = damages[d].at + (damages[d].in_table ? table_offset(file, n) : 0);
        ALONE(task, value ? patch(file, at, value) : truncate(file, at) == 0);
        CHECK_REFUSED_WITH(open_as(task, reading("broken")), -1, file, "");
    }
    carry_on(task);
}

/* Returns a word of the cause. */
static const char *spoil(struct opening *o, int how)
{
    switch (how) {
    case 0:
        o->name = NULL;
        return "NULL";
    case 1:
        o->mode = NULL;
        return "mode";
    case 2:
        o->mode = "w+";
        return "mode";
    case 3:
        o->mode = "bw,sionfwd";
        return "sionfwd";
    case 4:
        o->chunksize = -1;
        return "chunk size";
    default:
        o->chunksize = LLONG_MAX;
        return "chunk size";
    }
}

TEAM_TEST(a_bad_argument_on_one_task_is_refused_on_all, ON_ALL, TASKS)
{
    for (int culprit = 0; culprit < TASKS; culprit += TASKS - 1)
        for (int how = 0; how < 6; how++) {
            at_case("flaw %d on task %d", how, culprit);
            struct opening good = writing(task, "spoilt", "bw", 2), bad = good;
            const char *cause = spoil(&bad, how);
            CHECK_NO_OPEN(task, task->rank == culprit ? bad : good, bad.name ? "spoilt" : "",
                          cause);
        }
}

TEAM_TEST(tasks_that_disagree_are_refused, ON_ALL, TASKS)
{
    bool last = task->rank == TASKS - 1;
    write_sample(task, "disputed", "bw", 1);
    CHECK_NO_OPEN(task, writing(task, "disputed", last ? "br" : "bw", 1), "disputed", "");
    if (task->kind->id & ON_SEVERAL_FILES)
        CHECK_NO_OPEN(task, writing(task, "counted", "bw", last ? 2 : 1), "counted", "");
}

TEAM_TEST(more_files_than_processes_are_refused, ON_SEVERAL_FILES, TASKS)
{
    int nfiles = TASKS / task->kind->threads + 1;
    CHECK_NO_OPEN(task, writing(task, "spread", "bw", nfiles), "spread", "file");
}

/* Only the last task's chunk lies beyond the end of the disk; the table does in any case. */
static void fill_the_disk(const struct task *task)
{
    const char *modes[] = {"bw", "bw,posix", "bw,keyval", "bw,collective", "bw,raw"};
    for (int m = 0; m < COUNT(modes); m++) {
        at_case("%s", modes[m]);
        struct opening o = writing(task, "full", modes[m], 2);
        if (task->rank == TASKS - 2)
            o.chunksize = DISK_SIZE;
        int sid = open_as(task, o);
        CHECK(sid >= 0);
        put_sample(sid, task->rank, strstr(modes[m], "raw") ? sion_get_fp(sid) : NULL);
        CHECK_REFUSED_WITH(task->kind->close(sid), failed_close(task), "full", strerror(EFBIG));
        CHECK_REFUSED_WITH(open_as(task, reading("full")), -1, "full", "");
        carry_on(task);
    }
}

/* Here the table is written, by a process that has room, but the data of another was lost. */
static void lose_data(const struct task *task)
{
    for (int raw = 0; raw < 2; raw++) {
        at_case(raw ? "fwrite" : "sion_fwrite");
        struct rlimit old, full = {DISK_SIZE, DISK_SIZE};
        struct opening o = writing(task, "lost", "bw", 1);
        o.chunksize = DISK_SIZE;
        int sid = open_as(task, o);
        if (task->rank == TASKS - 1) {
            CHECK_EQ(getrlimit(RLIMIT_FSIZE, &old), 0);
            full.rlim_max = old.rlim_max;
            CHECK_EQ(setrlimit(RLIMIT_FSIZE, &full), 0);
            FILE *fp = raw ? sion_get_fp(sid) : NULL;
            CHECK(!put_sample(sid, task->rank, fp) || (raw ? fflush(fp) != 0 : !sion_flush(sid)));
            CHECK_EQ(setrlimit(RLIMIT_FSIZE, &old), 0);
        }
        team_barrier(task);
        CHECK_REFUSED_WITH(task->kind->close(sid), failed_close(task), "lost", "");
        carry_on(task);
    }
}

/* A limit on the size of files stands in for the disk. */
KIND_TEST(a_full_disk_fails_the_close_everywhere, ON_ALL)
{
    struct rlimit old;
    CHECK(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &old) == 0);
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &(struct rlimit){DISK_SIZE, old.rlim_max}), 0);
    run_team(kind, TASKS, fill_the_disk, NULL);
    CHECK_EQ(setrlimit(RLIMIT_FSIZE, &old), 0);
    run_team(kind, TASKS, lose_data, NULL);
}

TEAM_TEST(raw_writes_past_the_chunk_fail_the_close_everywhere, ON_ALL, TASKS)
{
    char data[1000] = "";
    int sid = open_as(task, writing(task, "overrun", "bw", 2));
    if (task->rank == TASKS - 1)
        CHECK_EQ(fwrite(data, sizeof data, 1, sion_get_fp(sid)), 1);
    CHECK_REFUSED_WITH(task->kind->close(sid), failed_close(task), "overrun", "chunk");
    carry_on(task);
}

TEAM_TEST(the_wrong_close_leaves_a_handle_usable, ON_ALL, TASKS)
{
    int sid = open_as(task, writing(task, "mixed", "bw", 2));
    CHECK_REFUSED_WITH(sion_close(sid), 0, "mixed", "");
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);

    sid = open_one_rank("mixed", task->rank);
    CHECK(task->kind->close(sid) != 1);
    CHECK(holds_sample(sid, task->rank) && sion_close(sid));
}

TEAM_TEST(handles_that_are_not_open_are_refused, ON_ALL, TASKS)
{
    int closed = open_as(task, writing(task, "closed", "bw", 1));
    CHECK_CLOSES(task, closed);
    team_barrier(task);
    const int sids[] = {closed, -1, INT_MAX};
    for (int i = 0; i < COUNT(sids); i++) {
        char byte = 0;
        CHECK_REFUSED_WITH(task->kind->close(sids[i]), task->kind->id == ON_OPENMP ? 0 : -1, "",
                           "handle");
        CHECK_REFUSED_WITH(sion_parclose(sids[i]), 0, "", "handle");
        CHECK_REFUSED_WITH(sion_coll_fwrite(&byte, 1, 1, sids[i]), 0, "", "handle");
        CHECK_REFUSED_WITH(sion_coll_fread(&byte, 1, 1, sids[i]), 0, "", "handle");
        CHECK_REFUSED_WITH(sion_dup(sids[i], SION_DUP_ALL, 0, 0), -1, "", "handle");
        CHECK_REFUSED_WITH(sion_dedup(sids[i]), -1, "", "handle");
    }
}
