/* Buddy checkpoints: where the copies go, and what a restart makes of those that are left. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "nodes.h"
#include "sampling.h"

static void recreate(const struct task *task)
{
    const struct recipe *r = task->argument;
    struct opening opening = {r->container, r->mode,    0,       r->requests[task->rank],
                              r->fsblksize, r->colours, r->keys, .number = task->rank};
    int sid = open_as(task, opening);
    CHECK(run_steps(r->steps[task->rank], task->rank, sid, NULL, sion_coll_fwrite));
    CHECK_CLOSES(task, sid);
    CHECK(equals_corpus(r->container, true));
}

/* Each of the corpus's tasks wrote at least 150 bytes. */
static void read_what_is_left(const struct task *task)
{
    const struct recipe *r = task->argument;
    char data[150];
    struct path mode = path_of("br%s", strchr(r->mode, ','));
    struct opening opening = {r->container, mode.text, .colours = r->colours, .keys = r->keys};
    int sid = open_as(task, opening);
    CHECK(sion_coll_fread(data, sizeof data, 1, sid) == 1 &&
          payload_matches(data, task->rank, 0, sizeof data));
    CHECK_CLOSES(task, sid);
}

KIND_TEST(buddy_containers_are_those_of_the_corpus, ON_MPI | ON_PACKING_GENERIC)
{
    for (int copies = 1; copies <= 2; copies++) {
        struct recipe r;
        if (!CHECK(recipe_named(path_of("buddy-%d.sion", copies).text, &r)))
            return;
        run_team(kind, r.ntasks, recreate, &r);

        /* SIONlib's own last replica is enough for a restart. */
        enter_new_folder();
        for (int file = 0; world.rank == 0 && file <= copies; file++) {
            struct path name =
                physical_file(path_of("%s_BUDDY_%02d", r.container, copies - 1).text, file);
            CHECK_EQ(symlink(corpus_path(name.text).text, name.text), 0);
        }
        world_sum(0);
        run_team(kind, r.ntasks, read_what_is_left, &r);
    }
}

static void check_copies_in_place(const struct cluster *cluster)
{
    for (int file = 0; file < cluster->nodes; file++)
        for (int copy = ORIGINAL; copy < cluster->copies; copy++)
            CHECK_EQ(count_files(path_of_copy(cluster, file, copy).text), 1);
    CHECK_EQ(count_files("node*/*"), cluster->nodes * (1 + cluster->copies));
    world_sum(0);
}

static bool every_file_survives(const struct cluster *cluster, unsigned lost)
{
    for (int file = 0; file < cluster->nodes; file++) {
        unsigned hosts = 0;
        for (int copy = ORIGINAL; copy < cluster->copies; copy++)
            hosts |= 1U << host_of(cluster, file, copy);
        if (!(hosts & ~lost))
            return false;
    }
    return true;
}

static void lose_every_subset(const struct cluster *cluster)
{
    for (unsigned lost = 0; lost < 1U << cluster->nodes; lost++) {
        at_case("%d nodes, buddy=%d%s, steps %s, lost %#x", cluster->nodes, cluster->copies,
                cluster->words, cluster->steps, lost);
        /* Each further node doubles the subsets. */
        int one_in = (1 << cluster->nodes) / 4;
        if (__builtin_popcount(lost) <= cluster->copies + 1 &&
            is_in_sample(cluster->copies, (int)lost, one_in))
            CHECK_EQ(restart_without(cluster, lost),
                     every_file_survives(cluster, lost) ? cluster->generation : NO_GENERATION);
    }
}

KIND_TEST(m_buddy_copies_survive_any_m_lost_nodes, ON_BUDDIES)
{
    for (int nodes = 2; nodes <= (kind->id == ON_HYBRID ? 4 : 5); nodes++)
        for (int copies = 1; copies < nodes; copies++) {
            struct cluster cluster = new_cluster(kind, nodes, copies);
            write_on_nodes(&cluster);
            check_copies_in_place(&cluster);
            lose_every_subset(&cluster);
        }
}

KIND_TEST(buddies_copy_every_kind_of_write, ON_BUDDIES)
{
    static const char *const ways[][2] = {
        {"", "wwww"},
        {"", "ffff"},
        {"", "cwfc"},
        {",keyval", "wwww"},
        {",nochecksum", "cccc"},
        {",posix,collective,collsize=2", "cccc"},
    };
    for (int i = (kind->id == ON_HYBRID) % sample_stride(2); i < COUNT(ways);
         i += kind->id & ON_WORLD ? sample_stride(2) : 1) {
        struct cluster cluster = new_cluster(kind, 2, 1);
        cluster.words = ways[i][0];
        cluster.steps = ways[i][1];
        write_on_nodes(&cluster);
        lose_every_subset(&cluster);
    }
}

TEAM_TEST(a_buddy_replica_is_an_ordinary_container, ON_BUDDIES, TASKS)
{
    use_client(task->rank);
    write_sample(task, "c", "bw,buddy", 2);
    check_sample(task, "c");
    int sid = open_serially("c_BUDDY_00");
    CHECK(select_stream(sid, task->rank) && holds_sample(sid, task->rank));
    CHECK_EQ(sion_close(sid), 1);
    use_client(0);
}

TEAM_TEST(buddy_needs_more_files_than_copies, ON_BUDDIES, TASKS)
{
    CHECK_REFUSED_WITH(open_as(task, writing(task, CHECKPOINT, "bw,buddy", 1)), -1, CHECKPOINT,
                       "buddy");
    CHECK_REFUSED_WITH(open_as(task, writing(task, CHECKPOINT, "bw,buddy=2", 2)), -1, CHECKPOINT,
                       "buddy");
    CHECK_EQ(count_files("*"), 0);
}

KIND_TEST(buddy_files_are_found_on_whichever_node, ON_BUDDIES)
{
    /* All on the last node, or each on the next; with the originals, or without. */
    for (int way = 0; way < 4; way++) {
        struct cluster cluster = new_cluster(kind, 3, 1);
        write_on_nodes(&cluster);
        for (int file = 0; world.rank == 0 && file < cluster.nodes; file++)
            for (int copy = ORIGINAL; copy < cluster.copies; copy++) {
                int node = way & 1 ? (host_of(&cluster, file, copy) + 1) % 3 : 2;
                struct path from = path_of_copy(&cluster, file, copy);
                struct path to = path_of("node%d/%s", node, name_of_copy(file, copy).text);
                CHECK_EQ(way & 2 && copy == ORIGINAL ? unlink(from.text)
                                                     : rename(from.text, to.text),
                         0);
            }
        at_case("way %d", way);
        CHECK_EQ(restart(&cluster), FIRST);
    }
}

static void undo_close(const char *path)
{
    static const char zeros[CLOSING_SIZE];
    struct landmarks marks = landmarks_of(path);
    int fd = open(path, O_WRONLY);
    CHECK_EQ(pwrite(fd, zeros, sizeof(int64_t), FLAG2_AT), sizeof(int64_t));
    CHECK_EQ(pwrite(fd, zeros, CLOSING_SIZE, marks.closing), CLOSING_SIZE);
    CHECK(ftruncate(fd, marks.table) == 0 && close(fd) == 0);
}

static void empty_file(const char *path)
{
    CHECK_EQ(truncate(path, 0), 0);
}

KIND_TEST(a_buddy_copy_stands_in_for_an_unclosed_or_damaged_file, ON_BUDDIES)
{
    static void (*const harms[])(const char *) = {undo_close, damage_data, damage_table,
                                                  empty_file};
    for (int harm = 0; harm < COUNT(harms); harm++)
        for (int file = harm % sample_stride(2); file < 2; file += sample_stride(2)) {
            for (int copy = ORIGINAL; copy < 2; copy++) {
                struct cluster cluster = new_cluster(kind, 3, 2);
                write_on_nodes(&cluster);
                at_case("harm %d to file %d, up to copy %d", harm, file, copy);
                for (int each = ORIGINAL; world.rank == 0 && each <= copy; each++)
                    harms[harm](path_of_copy(&cluster, file, each).text);
                CHECK_EQ(restart(&cluster), copy + 1 < cluster.copies ? FIRST : NO_GENERATION);
            }
        }
}

KIND_TEST(a_node_with_stale_files_is_outvoted_by_newer_buddies, ON_BUDDIES)
{
    for (int node = 0; node < 3; node++) {
        struct cluster cluster = new_cluster(kind, 3, 1);
        struct path folder = path_of("node%d", node);
        write_on_nodes(&cluster);
        if (world.rank == 0)
            CHECK(rename(folder.text, "stale") == 0 && mkdir(folder.text, 0755) == 0);
        world_sum(0);
        cluster.generation = SECOND;
        write_on_nodes(&cluster);
        if (world.rank == 0)
            CHECK(rename(folder.text, "fresh") == 0 && rename("stale", folder.text) == 0);
        at_case("node %d is stale", node);
        /* Without another node neither generation is whole, and a mixture will not do. */
        CHECK_EQ(restart_without(&cluster, 1U << (node + 1) % 3), NO_GENERATION);
        CHECK_EQ(restart(&cluster), SECOND);
        /* That restart has replaced the stale files. */
        CHECK_EQ(restart_without(&cluster, 1U << (node + 1) % 3), SECOND);
    }
}

KIND_TEST(atomic_replaces_the_buddy_copies_too, ON_BUDDIES)
{
    struct cluster cluster = new_cluster(kind, 3, 1);
    cluster.words = ",atomic";
    write_on_nodes(&cluster);
    cluster.generation = SECOND;
    write_on_nodes(&cluster);
    check_copies_in_place(&cluster);
    lose_every_subset(&cluster);
}

struct entry {
    int file, copy, role;
    sion_int64 size;
};

static void check_entries(sion_io_stat_t *info, const struct entry *all, int count, int roles)
{
    int at = 0;
    for (const struct entry *entry = all; info && entry < all + count; entry++)
        if (entry->role & roles && CHECK(at < info->nfiles)) {
            CHECK(strcmp(info->names[at], name_of_copy(entry->file, entry->copy).text) == 0);
            CHECK_EQ(info->roles[at], entry->role);
            CHECK_EQ(info->sizes[at++], entry->size);
        }
    CHECK(info && info->nfiles == at);
    CHECK_EQ(sion_free_io_info(info), 1);
}

TEAM_TEST(io_info_lists_the_buddy_files_that_a_task_has_a_part_in, ON_BUDDIES, 6)
{
    enum { COPIES = 2, FILES = 3, EVERY_ROLE = 127 };
    int file = task->rank / 2, length = sample_length(task->rank);
    int host = task->rank % 2 ? SION_ROLE_NOWRITER : SION_ROLE_COLLECTOR;
    struct entry all[1 + 2 * COPIES] = {{file, ORIGINAL, SION_ROLE_WRITER, length}};
    for (int copy = 0; copy < COPIES; copy++) {
        all[1 + 2 * copy] = (struct entry){file, copy, SION_ROLE_SENDER, length};
        all[2 + 2 * copy] = (struct entry){(file + copy + 1) % FILES, copy, host, 0};
    }

    struct opening opening = writing(task, CHECKPOINT, "bw,buddy=2", FILES);
    int sid = open_as(task, opening);
    CHECK(put_sample(sid, task->rank, NULL));
    for (int roles = 0; roles <= EVERY_ROLE; roles++)
        check_entries(sion_get_io_info_by_spec(sid, roles, 0), all, COUNT(all), roles);
    sion_io_stat_t *info = sion_get_io_info(sid);
    CHECK_CLOSES(task, sid);
    check_entries(info, all, COUNT(all), EVERY_ROLE & ~SION_ROLE_SENDER);

    static const int nodes[] = {0, 0, 1, 1, 2, 2};
    sid =
        open_as(task, (struct opening){CHECKPOINT, "br,buddy=2", .colours = nodes, .keys = nodes});
    check_entries(sion_get_io_info(sid), all, 0, EVERY_ROLE);
    CHECK_CLOSES(task, sid);

    sid = open_as(task, reading(CHECKPOINT));
    CHECK(sion_get_io_info(sid) == NULL);
    CHECK_CLOSES(task, sid);
}
