/* The layouts that files get on the model of Lustre in client.c. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "../parallel/frame/ranks.h"
#include "layout.h"

enum { TASKS = 4, SMALL = 4096, LARGE = 64 * MEBIBYTE, WRITTEN = 1000 };

/* Only the chunks are large, and not the data, so the files are sparse. */
static void write_chunks(const struct task *task, const char *name, const char *mode, int nfiles,
                         sion_int64 chunksize)
{
    char data[WRITTEN];
    at_case("%s, %s", name, mode);
    payload_fill(data, task->rank, 0, sizeof data);
    team_barrier(task);
    int sid =
        open_as(task, (struct opening){name, mode, nfiles, chunksize, SMALL, .number = task->rank});
    CHECK_EQ(sion_fwrite(data, sizeof data, 1, sid), 1);
    CHECK_CLOSES(task, sid);
    check_payload(task, name, WRITTEN);
}

static bool has_layout(const char *path, struct layout wanted)
{
    struct layout found;
    return getxattr(path, LAYOUT, &found, sizeof found) == sizeof found &&
           memcmp(&found, &wanted, sizeof found) == 0;
}

static bool has_stripes(const char *path, int count, int mebibytes)
{
    return has_layout(path, plain_layout(count, mebibytes));
}

static void make_folder(const struct task *task, const char *name, const struct layout *layout)
{
    if (task->rank == 0) {
        CHECK_EQ(mkdir(name, 0755), 0);
        int fd = open(name, O_RDONLY);
        CHECK(!layout || fsetxattr(fd, LAYOUT, layout, sizeof *layout, 0) == 0);
        CHECK_EQ(close(fd), 0);
    }
    team_barrier(task);
}

TEAM_TEST(on_lustre_the_words_set_the_layout_of_each_new_file, ON_MPI, TASKS)
{
    write_chunks(task, "both", "bw,stripes=7,stripesize=2M", 2, SMALL);
    CHECK(has_stripes("both", 7, 2) && has_stripes("both.000001", 7, 2));
    write_chunks(task, "most", "bw,stripes=2000,stripesize=4095M", 1, SMALL);
    CHECK(has_stripes("most", 2000, 4095));
    write_chunks(task, "count", "bw,stripes=1", 1, LARGE);
    CHECK(has_stripes("count", 1, 4));
    write_chunks(task, "size", "bw,stripesize=8M", 1, LARGE);
    CHECK(has_stripes("size", TASKS, 8));
}

TEAM_TEST(on_lustre_only_a_large_shared_file_is_striped_unasked, ON_MPI, TASKS)
{
    write_chunks(task, "large", "bw", 1, LARGE);
    CHECK(has_stripes("large", TASKS, 4));
    write_chunks(task, "medium", "bw", 1, LARGE / 4);
    CHECK(has_stripes("medium", 2, 4));
    write_chunks(task, "small", "bw", 1, SMALL);
    CHECK(has_stripes("small", 1, 1));
    write_chunks(task, "own", "bw", TASKS, LARGE);
    CHECK(has_stripes("own", 1, 1) && has_stripes("own.000003", 1, 1));

    CHECK(sion_parclose(sion_paropen_any_mpi("any", "bw,files=1", comm_of(task))));
    CHECK(has_stripes("any", TASKS, 4));
}

TEAM_TEST(on_lustre_the_layout_of_a_folder_gives_way_only_to_words, ON_MPI, TASKS)
{
    struct layout other_kind = plain_layout(3, 16);
    other_kind.magic++;
    make_folder(task, "set", &other_kind);
    write_chunks(task, "set/large", "bw", 1, LARGE);
    CHECK(has_layout("set/large", other_kind));
    write_chunks(task, "set/atomic", "bw,atomic", 1, LARGE);
    CHECK(has_layout("set/atomic", other_kind));
    write_chunks(task, "set/words", "bw,stripes=5", 1, LARGE);
    CHECK(has_stripes("set/words", 5, 4));
}

TEAM_TEST(on_lustre_a_replacement_keeps_the_layout_unless_it_has_words, ON_MPI, TASKS)
{
    static const char *const ways[][3] = {
        {"atomic", "bw,atomic", "bw,atomic,stripes=6,stripesize=2M"},
        {"staged", "bw,stage=local", "bw,stage=local,stripes=6,stripesize=2M"}};
    make_folder(task, "local", NULL);
    for (int i = 0; i < COUNT(ways); i++) {
        const char *name = ways[i][0];
        write_chunks(task, name, ways[i][1], 1, LARGE);
        CHECK(has_stripes(name, TASKS, 4));
        write_chunks(task, name, ways[i][2], 1, SMALL);
        CHECK(has_stripes(name, 6, 2));
        write_chunks(task, name, ways[i][1], 1, LARGE);
        CHECK(has_stripes(name, 6, 2));
    }
}

TEAM_TEST(on_lustre_a_file_that_is_overwritten_in_place_keeps_its_layout, ON_MPI, TASKS)
{
    write_chunks(task, "c", "bw,stripes=3", 1, SMALL);
    write_chunks(task, "c", "bw,stripes=9", 1, LARGE);
    CHECK(has_stripes("c", 3, 4));
}

TEAM_TEST(on_lustre_the_words_reach_copies_and_parity, ON_MPI, TASKS)
{
    CHECK_EQ(setenv("SION_NODE", task->rank < TASKS / 2 ? "one" : "other", 1), 0);
    write_chunks(task, "b", "bw,buddy,stripes=3", 2, SMALL);
    CHECK(has_stripes("b_BUDDY_00", 3, 4) && has_stripes("b_BUDDY_00.000001", 3, 4));
    write_chunks(task, "p", "bw,parity,atomic,stripes=5", 2, SMALL);
    CHECK(has_stripes("p_PARITY_00", 5, 4) && has_stripes("p_PARITY_00.000001", 5, 4));
    write_chunks(task, "p", "bw,parity,atomic", 2, SMALL);
    CHECK(has_stripes("p_PARITY_00", 5, 4) && has_stripes("p_PARITY_00.000001", 5, 4));
    CHECK_EQ(unsetenv("SION_NODE"), 0);
}

TEAM_TEST(on_lustre_a_refused_layout_costs_a_warning_if_it_was_asked_for, ON_MPI, TASKS)
{
    write_chunks(task, "replaced", "bw,stripes=3", 1, SMALL);
    CHECK_EQ(setenv("LUSTRE_REFUSES", "1", 1), 0);
    write_chunks(task, "unasked", "bw", 1, LARGE);
    write_chunks(task, "replaced", "bw,atomic", 1, SMALL);
    CHECK(has_stripes("unasked", 1, 1) && has_stripes("replaced", 1, 1));
    CHECK(!was_printed("SION_"));

    allow_messages();
    write_chunks(task, "asked", "bw,stripes=3", 1, SMALL);
    CHECK(has_stripes("asked", 1, 1));
    CHECK(task->rank != 0 || (was_printed("default striping") && was_printed(strerror(EPERM))));
    CHECK_EQ(unsetenv("LUSTRE_REFUSES"), 0);
}

TEAM_TEST(elsewhere_the_words_do_no_harm, ON_MPI, TASKS)
{
    write_chunks(task, "c", "bw", 1, LARGE);
    write_chunks(task, "c", "bw,atomic,stripes=7,stripesize=2M", 2, SMALL);
    CHECK(getxattr("c", LAYOUT, NULL, 0) < 0 && !was_printed("SION_"));
}
