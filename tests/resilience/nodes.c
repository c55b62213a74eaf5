/* A process gives the plain name from within its node's folder, as a job on local disks does.
 * Threads that stand for ranks share a working directory, so they give a path. */
#include "nodes.h"

#include <sys/stat.h>
#include <unistd.h>

struct cluster new_cluster(const struct kind *kind, int nodes, int copies)
{
    enter_new_folder();
    for (int node = 0; world.rank == 0 && node < nodes; node++)
        CHECK_EQ(mkdir(path_of("node%d", node).text, 0755), 0);
    world_sum(0);
    int ntasks = kind->id == ON_HYBRID ? MAX_TASKS : 5;
    return (struct cluster){kind, ntasks, nodes, copies, "", FIRST, "cccc"};
}

int host_of(const struct cluster *cluster, int file, int copy)
{
    return (file - copy - 1 + cluster->nodes) % cluster->nodes;
}

struct path name_of_copy(int file, int copy)
{
    struct path replica = path_of(CHECKPOINT "_BUDDY_%02d", copy);
    return physical_file(copy == ORIGINAL ? CHECKPOINT : replica.text, file);
}

struct path path_of_copy(const struct cluster *cluster, int file, int copy)
{
    return path_of("node%d/%s", host_of(cluster, file, copy), name_of_copy(file, copy).text);
}

int node_of(const struct task *task, int rank)
{
    const struct cluster *cluster = task->argument;
    return rank / task->kind->threads % cluster->nodes;
}

static void change_folder(const struct task *task, const char *folder)
{
    team_barrier(task);
    if (task->kind->id & ON_WORLD && task->rank % task->kind->threads == 0)
        CHECK_EQ(chdir(folder), 0);
    team_barrier(task);
}

static void enter_node(const struct task *task)
{
    change_folder(task, path_of("node%d", node_of(task, task->rank)).text);
}

static int open_on_node(const struct task *task, struct opening *opening)
{
    int colours[MAX_TASKS], keys[MAX_TASKS] = {0};
    for (int rank = 0; rank < task->size; rank++)
        colours[rank] = node_of(task, rank);
    struct path path = path_of("node%d/" CHECKPOINT, node_of(task, task->rank));
    struct opening placed = *opening;
    placed.name = task->kind->id & ON_WORLD ? CHECKPOINT : path.text;
    placed.nfiles = 0;
    placed.colours = colours;
    placed.keys = keys;
    int sid = task->kind->open(task, &placed);
    opening->nfiles = placed.nfiles;
    opening->chunksize = placed.chunksize;
    return sid;
}

void write_as_node(const struct task *task)
{
    const struct cluster *cluster = task->argument;
    int payload = payload_of(cluster->generation, task->rank), piece = sample_piece(payload);
    const char *s = cluster->steps;
    struct path steps =
        path_of("%c%d %c%d %c%d %c%d", s[0], piece, s[1], piece, s[2], piece, s[3], piece);
    struct path mode = path_of("bw,buddy=%d%s", cluster->copies, cluster->words);
    FILE *fp = NULL;
    struct opening opening = writing(task, NULL, mode.text, 0);
    opening.fp = strchr(s, 'f') ? &fp : NULL;

    enter_node(task);
    int sid = open_on_node(task, &opening);
    bool written = strstr(mode.text, "keyval")
                       ? put_sample(sid, payload, NULL)
                       : run_steps(steps.text, payload, sid, fp, sion_coll_fwrite);
    if (!CHECK(written) || !CHECK_CLOSES(task, sid))
        abort();
    change_folder(task, "..");
}

void write_on_nodes(const struct cluster *cluster)
{
    run_team(cluster->kind, cluster->ntasks, write_as_node, cluster);
}

static bool holds_sample_collectively(int sid, int payload)
{
    char data[RECIPE_MAX_WRITE];
    size_t piece = (size_t)sample_piece(payload), length = 0;
    for (int i = 0; i < SAMPLE_PIECES; i++)
        length += sion_coll_fread(data + length, 1, piece, sid);
    return length == SAMPLE_PIECES * piece && payload_matches(data, payload, 0, length) &&
           sion_feof(sid) == 1;
}

static enum generation read_streams(const struct task *task, int sid)
{
    const struct cluster *cluster = task->argument;
    enum generation generation = cluster->generation;
    if (!strstr(cluster->words, "keyval")) {
        generation = team_sum(task, task->rank == 0 ? (int)generation_of_stream(sid, 0) : 0);
        CHECK(holds_sample_collectively(sid, payload_of(generation, task->rank)));
        CHECK(sion_seek(sid, SION_CURRENT_RANK, 0, 0));
    }
    CHECK(holds_sample(sid, payload_of(generation, task->rank)));
    return generation;
}

static enum generation restarted;

static void read_as_node(const struct task *task)
{
    const struct cluster *cluster = task->argument;
    char *file = NULL;
    struct path mode = path_of("br,buddy=%d", cluster->copies);
    struct opening opening = reading(NULL);
    opening.mode = mode.text;
    opening.file = &file;

    enter_node(task);
    int sid = open_on_node(task, &opening), opened = team_sum(task, sid >= 0);
    if (opened == 0) {
        /* A copy that is not found may be sound on another node. */
        bool misses_copies = strstr(sion_last_error(), "buddy copy");
        check_message(CHECKPOINT, misses_copies ? "has no rank" : "", __FILE__, __LINE__);
    } else if (CHECK_EQ(opened, task->size)) {
        struct path original = name_of_copy(node_of(task, task->rank), ORIGINAL);
        CHECK(file && strcmp(basename(file), original.text) == 0);
        CHECK_EQ(opening.nfiles, cluster->nodes);
        CHECK(opening.chunksize >= sample_request(task->rank));
        enum generation generation = read_streams(task, sid);
        if (task->rank == 0)
            restarted = generation;
        CHECK_CLOSES(task, sid);
    }
    free(file);
    change_folder(task, "..");
}

enum generation restart(const struct cluster *cluster)
{
    restarted = NO_GENERATION;
    world_sum(0);
    run_team(cluster->kind, cluster->ntasks, read_as_node, cluster);
    return world_sum((int)restarted);
}

enum generation restart_without(const struct cluster *cluster, unsigned lost)
{
    for (int node = 0; world.rank == 0 && node < cluster->nodes; node++) {
        struct path folder = path_of("node%d", node), aside = path_of("lost%d", node);
        if (lost >> node & 1)
            CHECK(rename(folder.text, aside.text) == 0 && mkdir(folder.text, 0755) == 0);
    }
    enum generation generation = restart(cluster);
    /* A restart has put the lost files back. The renames fail if it has left any others. */
    for (int node = 0; world.rank == 0 && node < cluster->nodes; node++) {
        if (!(lost >> node & 1))
            continue;
        for (int file = 0; file < cluster->nodes; file++)
            for (int copy = ORIGINAL; copy < cluster->copies; copy++)
                if (host_of(cluster, file, copy) == node)
                    CHECK(!unlink(path_of_copy(cluster, file, copy).text) || !generation);
        CHECK_EQ(rename(path_of("lost%d", node).text, path_of("node%d", node).text), 0);
    }
    return generation;
}
