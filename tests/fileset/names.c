/* What a name stands for: links, attributes, files that are not regular, the working directory. */
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "../support/fault.h"
#include "jobs.h"

static const char *const modes[] = {"bw", "bw,atomic", "bw,stage=local"};

static mode_t mode_of(const char *path)
{
    struct stat status = {0};
    CHECK_EQ(lstat(path, &status), 0);
    return status.st_mode;
}

KIND_TEST(replacing_writes_through_the_link_of_each_file, ON_GENERIC)
{
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i]);
        enter_folder_with_stage();
        CHECK_EQ(mkdir("far", 0755), 0);
        CHECK(sion_close(begin_writing("far/c", (struct checkpoint){"bw", 2, FIRST, false})));
        CHECK_EQ(symlink("far/c", CHECKPOINT), 0);
        CHECK_EQ(symlink("far/c.000001", CHECKPOINT ".000001"), 0);

        write_checkpoint(kind, (struct checkpoint){modes[i], 2, SECOND, false});
        CHECK_EQ(generation_at(kind, CHECKPOINT), SECOND);
        CHECK_EQ(generation_in("far/c"), SECOND);
        CHECK(S_ISLNK(mode_of(CHECKPOINT)) && S_ISLNK(mode_of(CHECKPOINT ".000001")));
        CHECK(count_files(CHECKPOINT "*") == 2 && count_files("far/*") == 2);
    }
}

KIND_TEST(writing_through_a_dangling_link_makes_its_target, ON_GENERIC)
{
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i]);
        enter_folder_with_stage();
        CHECK_EQ(symlink("target", CHECKPOINT), 0);
        write_checkpoint(kind, (struct checkpoint){modes[i], 1, FIRST, false});
        CHECK_EQ(generation_in(CHECKPOINT), FIRST);
        CHECK(S_ISLNK(mode_of(CHECKPOINT)) && S_ISREG(mode_of("target")));
    }
}

KIND_TEST(several_files_open_through_a_link_to_the_first, ON_GENERIC | ON_MAPPED_GENERIC)
{
    enter_new_folder();
    write_checkpoint(kind, (struct checkpoint){"bw", 3, FIRST, false});
    CHECK(mkdir("far", 0755) == 0 && symlink("../" CHECKPOINT, "far/latest") == 0);
    CHECK_EQ(generation_at(kind, "far/latest"), FIRST);
}

static void check_attributes_are_kept(const struct kind *kind, const char *mode)
{
    /* The umask would take bits from the second. */
    static const mode_t permissions[] = {0600, 0666};
    const char *const files[] = {CHECKPOINT,
                                 strstr(mode, "buddy") ? FIRST_COPY : CHECKPOINT ".000001"};
    bool has_attributes = true;
    at_case("%s", mode);
    enter_folder_with_stage();
    write_checkpoint(kind, (struct checkpoint){mode, 2, FIRST, false});
    CHECK_EQ(generation_in(CHECKPOINT), FIRST);
    for (int i = 0; i < COUNT(files); i++) {
        CHECK_EQ(chmod(files[i], permissions[i]), 0);
        has_attributes = setxattr(files[i], "user.number", &i, sizeof i, 0) == 0;
        CHECK(has_attributes || errno == ENOTSUP);
    }

    write_checkpoint(kind, (struct checkpoint){mode, 2, SECOND, false});
    CHECK_EQ(generation_in(CHECKPOINT), SECOND);
    for (int i = 0; i < COUNT(files); i++) {
        int number = -1;
        CHECK_EQ(mode_of(files[i]) & ALLPERMS, permissions[i]);
        if (has_attributes)
            CHECK(getxattr(files[i], "user.number", &number, sizeof number) > 0 && number == i);
    }
}

KIND_TEST(replacing_keeps_mode_bits_and_extended_attributes, ON_PACKING_GENERIC)
{
    for (int i = 0; i < COUNT(modes); i++)
        check_attributes_are_kept(kind, modes[i]);
    check_attributes_are_kept(kind, "bw,atomic,buddy");
}

#define ACCESS_LIST "system.posix_acl_access"

/* Lets one more user read new files in the working folder. False if it cannot have such a list. */
static bool set_default_access_list(void)
{
    enum { OWNER = 1, USER = 2, GROUP = 4, MASK = 16, OTHERS = 32 };
    /* The kernel's form: a version, and entries of a tag, rights and a number, little-endian. */
    static const unsigned char list[] = {
        2, 0, 0, 0, OWNER, 0, 6,    0, 0, 0, 0, 0, USER, 0, 4,      0, 0x61, 0xea, 0, 0, GROUP, 0,
        4, 0, 0, 0, 0,     0, MASK, 0, 4, 0, 0, 0, 0,    0, OTHERS, 0, 0,    0,    0, 0, 0,     0};
    bool is_set = !setxattr(".", "system.posix_acl_default", list, sizeof list, 0);
    CHECK(is_set || errno == ENOTSUP);
    return is_set;
}

KIND_TEST(replacing_keeps_an_access_list_and_the_lack_of_one, ON_GENERIC)
{
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i]);
        enter_folder_with_stage();
        if (!set_default_access_list())
            return;
        write_checkpoint(kind, (struct checkpoint){"bw", 2, FIRST, false});
        CHECK_EQ(removexattr(CHECKPOINT, ACCESS_LIST), 0);

        write_checkpoint(kind, (struct checkpoint){modes[i], 2, SECOND, false});
        CHECK_EQ(generation_in(CHECKPOINT), SECOND);
        CHECK(getxattr(CHECKPOINT, ACCESS_LIST, NULL, 0) < 0 && errno == ENODATA);
        CHECK(getxattr(CHECKPOINT ".000001", ACCESS_LIST, NULL, 0) > 0);
    }
}

static void check_not_replaced(const char *mode, const char *path, mode_t type)
{
    at_case("%s, %s of type %o", mode, path, type);
    enter_folder_with_stage();
    CHECK_EQ(type == S_IFDIR ? mkdir(path, 0755) : mkfifo(path, 0644), 0);
    uint64_t before = hash_of_names("*");
    CHECK_REFUSED_WITH(begin_writing(CHECKPOINT, (struct checkpoint){mode, 2, FIRST, false}), -1,
                       path, type == S_IFDIR ? "" : "regular file");
    CHECK_EQ(mode_of(path) & S_IFMT, type);
    CHECK(hash_of_names("*") == before && count_files("local/*") == 0);
    CHECK_REFUSED_WITH(open_serially(path), -1, path, "");
}

KIND_TEST(what_is_no_regular_file_is_never_replaced, ON_GENERIC)
{
    static const mode_t types[] = {S_IFIFO, S_IFDIR};
    (void)kind;
    for (int i = 0; i < COUNT(types); i++)
        for (int file = 0; file < 2; file++) {
            check_not_replaced("bw,atomic", physical_file(CHECKPOINT, file).text, types[i]);
            check_not_replaced("bw,stage=local", physical_file(CHECKPOINT, file).text, types[i]);
        }
}

/* A sparse file of that size looks like one whose data has gone to tape, and so is not read. */
KIND_TEST(overwriting_what_looks_archived_removes_its_copies, ON_GENERIC)
{
    enter_new_folder();
    write_checkpoint(kind, (struct checkpoint){"bw,buddy", 2, FIRST, false});
    CHECK(!truncate(CHECKPOINT, 0) && !truncate(CHECKPOINT, 5 << 20));
    CHECK(!truncate(CHECKPOINT ".000001", 0) && !truncate(CHECKPOINT ".000001", 5 << 20));
    write_checkpoint(kind, (struct checkpoint){"bw", 2, SECOND, false});
    CHECK_EQ(generation_in(CHECKPOINT), SECOND);
    CHECK_EQ(count_files(CHECKPOINT "*"), 2);
}

/* A commit that fails is undone through a hard link to the old file. */
KIND_TEST(a_failed_commit_leaves_a_container_where_links_are_symbolic, ON_GENERIC)
{
    bool has_failed = true;
    (void)kind;
    allow_messages();
    fault_make_links_symbolic(true);
    for (int nth = 1; has_failed; nth++) {
        at_case("call %d", nth);
        enter_new_folder();
        CHECK(sion_close(begin_writing(CHECKPOINT, (struct checkpoint){"bw", 1, FIRST, false})));
        int sid =
            begin_writing(CHECKPOINT, (struct checkpoint){"bw,atomic,quiet", 1, SECOND, false});
        fault_arm(nth, EIO);
        bool is_closed = sion_close(sid);
        has_failed = fault_disarm();
        enum generation found = generation_in(CHECKPOINT);
        CHECK(found == SECOND || (found == FIRST && !is_closed));
        CHECK(has_failed || (is_closed && nth > 1));
    }
    fault_make_links_symbolic(false);
}

KIND_TEST(an_empty_file_is_removed_only_under_the_name_of_a_step, ON_GENERIC)
{
    (void)kind;
    enter_new_folder();
    save_file("DONE", "", 0);
    save_file("step-0000000010.sion", "", 0);
    CHECK_REFUSED_WITH(sion_remove("DONE"), 0, "DONE", "not a container");
    CHECK(sion_remove("step-0000000010.sion"));
    CHECK(count_files("*") == 1 && count_files("DONE") == 1);
}

static void fail_listing(const char *call, int synced)
{
    (void)synced;
    if (strstr(call, "scandir"))
        fault_arm(1, EIO);
}

KIND_TEST(a_folder_that_fails_to_be_listed_does_not_pass_for_empty, ON_GENERIC)
{
    (void)kind;
    enter_new_folder();
    CHECK(sion_remove(CHECKPOINT) && sion_remove("absent/" CHECKPOINT));
    fault_observe(fail_listing);
    int removed = sion_remove(CHECKPOINT);
    fault_observe(NULL);
    CHECK(fault_disarm());
    CHECK_REFUSED_WITH(removed, 0, CHECKPOINT, strerror(EIO));
}

KIND_TEST(a_removal_spares_a_link_and_a_foreign_file_beside_the_container, ON_GENERIC)
{
    enter_new_folder();
    write_checkpoint(kind, (struct checkpoint){"bw", 2, FIRST, false});
    CHECK_EQ(symlink(CHECKPOINT, "link"), 0);
    CHECK_REFUSED_WITH(sion_remove("link"), 0, "link", "symbolic link");
    CHECK_EQ(generation_in("link"), FIRST);
    save_file(CHECKPOINT ".sion-old", "mine", 4);
    CHECK(sion_remove(CHECKPOINT));
    CHECK(count_files(CHECKPOINT "*") == 1 && count_files(CHECKPOINT ".sion-old") == 1);
}

KIND_TEST(dots_and_slashes_in_a_name_mean_nothing_special, ON_GENERIC)
{
    char here[PATH_MAX];
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i]);
        enter_folder_with_stage();
        REQUIRE(getcwd(here, sizeof here) && !mkdir("below", 0755));
        struct path name = path_of("%s/below/.//./" CHECKPOINT, here);
        CHECK(sion_close(begin_writing(name.text, (struct checkpoint){modes[i], 2, FIRST, false})));
        CHECK_EQ(generation_at(kind, name.text), FIRST);
        CHECK(count_files("below/*") == 2 && count_files(CHECKPOINT "*") == 0);
    }
}

static void change_folder(const struct task *task, const char *folder)
{
    team_barrier(task);
    if (task->rank == 0)
        CHECK_EQ(chdir(folder), 0);
    team_barrier(task);
}

static void write_and_read_from_elsewhere(const struct task *task)
{
    int payload = payload_of(SECOND, task->rank);
    int sid = open_as(task, writing(task, CHECKPOINT, task->argument, 2));
    change_folder(task, "elsewhere");
    CHECK(put_sample(sid, payload, NULL));
    CHECK_CLOSES(task, sid);
    if (task->rank == 0)
        CHECK_EQ(generation_in("../" CHECKPOINT), SECOND);
    change_folder(task, "..");

    sid = open_as(task, reading(CHECKPOINT));
    change_folder(task, "elsewhere");
    CHECK(holds_sample(sid, payload));
    CHECK_CLOSES(task, sid);
    change_folder(task, "..");
}

KIND_TEST(a_chdir_between_open_and_close_changes_nothing, ON_PACKING_GENERIC)
{
    static const struct {
        const char *mode;
        int files;
    } ways[] = {{"bw,sync", 2},
                {"bw,atomic", 2},
                {"bw,stage=local", 2},
                {"bw,buddy", 4},
                {"bw,atomic,buddy", 4}};
    for (int i = 0; i < COUNT(ways); i++) {
        at_case("%s", ways[i].mode);
        enter_folder_with_stage();
        CHECK_EQ(mkdir("elsewhere", 0755), 0);
        write_checkpoint(kind, (struct checkpoint){"bw", 2, FIRST, false});
        run_team(kind, TASKS, write_and_read_from_elsewhere, ways[i].mode);
        CHECK_EQ(count_files(CHECKPOINT "*"), ways[i].files);
        CHECK_EQ(count_files("elsewhere/*") + count_files("local/*"), 0);
    }
}
