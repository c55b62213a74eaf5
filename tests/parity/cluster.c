/* A process gives the plain name from within its node's folder. Threads that stand for ranks share
 * the working directory and the environment, so they give a path, and getenv is wrapped. */
#include "cluster.h"

#include <errno.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../support/fault.h"

enum { NODES = 8, CHUNK = 5000 };

static _Thread_local char node_name[2];

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
char *__real_getenv(const char *name);
char *__wrap_getenv(const char *name);

char *__wrap_getenv(const char *name)
{
    return strcmp(name, "SION_NODE") == 0 ? node_name : __real_getenv(name);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

void enter_node(int node)
{
    node_name[0] = (char)('0' + node);
}

static struct path folder_of(const struct cluster *cluster, int node)
{
    return path_of("node%d", cluster->folders == SHARED_FOLDER ? 0 : node);
}

struct cluster new_cluster(const struct kind *kind, const char *nodes, const char *words,
                           enum folders folders)
{
    static const int uneven[MAX_TASKS] = {21000, 4096, 0, 33333, 1, 12288, 9000, 17001};
    enter_new_folder();
    for (int node = 0; world.rank == 0 && node < NODES; node++)
        CHECK_EQ(mkdir(path_of("node%d", node).text, 0755), 0);
    world_sum(0);
    return (struct cluster){kind, nodes, words, folders, FIRST, uneven};
}

static int next_piece(int done, int length)
{
    return length - done < CHUNK ? length - done : CHUNK;
}

static enum generation write_stream(const struct task *task, const char *name)
{
    static const int own[MAX_TASKS] = {0, 1, 2, 3, 4, 5, 6, 7};
    const struct job *job = task->argument;
    const struct cluster *cluster = job->cluster;
    struct path mode = path_of("bw,%s", cluster->words);
    struct opening opening = {name, mode.text, 0, CHUNK, BLOCK, own, own, .number = task->rank};
    if (strstr(cluster->words, "nodefiles"))
        opening = (struct opening){name, mode.text, 1, CHUNK, BLOCK, .number = task->rank};
    int sid = task->kind->open(task, &opening), length = cluster->lengths[task->rank];
    if (sid < 0 && job->refusal)
        check_message(CHECKPOINT, job->refusal, __FILE__, __LINE__);
    bool written = sid >= 0;
    for (int done = 0; written && done < length; done += CHUNK) {
        char data[CHUNK];
        payload_fill(data, payload_of(cluster->generation, task->rank), done, CHUNK);
        written = sion_fwrite(data, next_piece(done, length), 1, sid) == 1;
    }
    if (sid >= 0 && !written)
        sion_reject(sid, "a write failed");
    return sid >= 0 && task->kind->close(sid) == 1 ? cluster->generation : NO_GENERATION;
}

struct reading open_parallel(const struct task *task, const char *name, int streams)
{
    struct opening opening = reading(name);
    opening.mode = "br,parity";
    return (struct reading){task->kind->open(task, &opening), task->rank, streams,
                            task->kind->close};
}

struct reading open_mapped(const struct task *task, const char *name, int streams)
{
    const struct kind *mapped = kind_at(0);
    for (int i = 1; !mapped->open_mapped; i++)
        mapped = kind_at(i);
    int ranks[MAX_TASKS];
    struct claims claims = {.ranks = ranks};
    for (int stream = task->rank; stream < streams; stream += task->size)
        ranks[claims.count++] = stream;
    struct opening opening = reading(name);
    opening.mode = "br,parity";
    int sid = mapped->open_mapped(task, &opening, &claims);
    free(claims.sizes);
    free(claims.files);
    free(claims.slots);
    return (struct reading){sid, task->rank, task->size, mapped->close};
}

struct reading open_serial(const struct task *task, const char *name, int streams)
{
    (void)task, (void)streams;
    int ntasks, nfiles, *ranks = NULL;
    sion_int64 *sizes = NULL;
    sion_int32 block;
    int sid = sion_open((char *)name, "br,parity", &ntasks, &nfiles, &sizes, &block, &ranks, NULL);
    free(sizes);
    free(ranks);
    return (struct reading){sid, 0, 1, sion_close};
}

/* Gives the generations that the stream can be, as bits. A read may fail, but never be wrong. */
static unsigned match_stream(int sid, int stream, int length)
{
    unsigned possible = ~0U;
    for (int done = 0; done < length; done += CHUNK) {
        char data[CHUNK];
        int size = next_piece(done, length);
        if (sion_fread(data, size, 1, sid) != 1)
            return 0;
        for (enum generation it = FIRST; it <= FOURTH; it++)
            if (!payload_matches(data, payload_of(it, stream), done, size))
                possible &= ~(1U << it);
    }
    CHECK(possible & (1U << FIRST | 1U << SECOND | 1U << THIRD | 1U << FOURTH));
    return sion_feof(sid) == 1 ? possible : 0;
}

static enum generation read_streams(const struct task *task, const char *name)
{
    const struct job *job = task->argument;
    int streams = (int)strlen(job->cluster->nodes);
    struct reading it = job->open(task, name, streams);
    if (it.sid < 0 && job->refusal)
        check_message(CHECKPOINT, job->refusal, __FILE__, __LINE__);
    int opened = team_sum(task, it.sid >= 0);
    if (!opened || !CHECK_EQ(opened, task->size))
        return NO_GENERATION;
    unsigned possible = ~0U;
    for (int stream = it.first; stream < streams; stream += it.step)
        possible &= job->open == open_parallel || select_stream(it.sid, stream)
                        ? match_stream(it.sid, stream, job->cluster->lengths[stream])
                        : 0;
    possible = it.close(it.sid) == 1 ? possible : 0;
    for (enum generation generation = FIRST; generation <= FOURTH; generation++)
        if (team_sum(task, (int)(possible >> generation & 1)) == task->size)
            return generation;
    return NO_GENERATION;
}

void perform_job(const struct task *task)
{
    const struct job *job = task->argument;
    bool is_process = task->kind->id & ON_WORLD,
         has_fault = job->fault && task->rank == job->victim;
    int node = job->nodes[task->rank] - '0';
    enter_node(node);
    struct path folder = folder_of(job->cluster, node);
    struct path name = path_of("%s/" CHECKPOINT, is_process ? "." : folder.text);
    CHECK(!is_process || chdir(folder.text) == 0);
    team_barrier(task); /* a fault must not hit the start of the team's own threads */
    if (has_fault)
        fault_arm(job->fault, EIO);
    enum generation generation = (job->open ? read_streams : write_stream)(task, name.text);
    bool met_fault = team_sum(task, has_fault && fault_disarm());
    CHECK_EQ(team_sum(task, (int)generation), (int)generation * task->size);
    CHECK(!is_process || chdir("..") == 0);
    if (task->rank == 0 && job->outcome)
        *job->outcome = (struct outcome){met_fault, generation};
}

struct outcome run_job(struct job job)
{
    struct outcome own = {0};
    job.outcome = &own;
    world_sum(0);
    run_team(job.cluster->kind, (int)strlen(job.nodes), perform_job, &job);
    return (struct outcome){world_sum(own.met_fault), world_sum((int)own.generation)};
}

void write_cluster(const struct cluster *cluster)
{
    CHECK_EQ(run_job((struct job){cluster, .nodes = cluster->nodes}).generation,
             cluster->generation);
}

enum generation restart_on(const struct cluster *cluster, const char *nodes, opener *open)
{
    return run_job((struct job){cluster, nodes, .open = open}).generation;
}

enum generation restart(const struct cluster *cluster)
{
    return restart_on(cluster, cluster->nodes, open_parallel);
}

void lose(const char *path)
{
    CHECK_EQ(unlink(path), 0);
}

void cut_short(const char *path)
{
    CHECK_EQ(truncate(path, landmarks_of(path).table / 2), 0);
}

static void harm_matches(struct path pattern, harm *how)
{
    glob_t found = {0};
    if (glob(pattern.text, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            how(found.gl_pathv[i]);
    globfree(&found);
}

void harm_nodes(const struct cluster *cluster, unsigned nodes, harm *how)
{
    bool shared = cluster->folders == SHARED_FOLDER;
    world_sum(0);
    for (int node = 0; world.rank == 0 && !shared && node < NODES; node++)
        if (nodes >> node & 1)
            harm_matches(path_of("node%d/*", node), how);
    for (int file = 0; world.rank == 0 && shared && cluster->nodes[file]; file++)
        if (nodes >> (cluster->nodes[file] - '0') & 1) {
            harm_matches(physical_file("node0/" CHECKPOINT, file), how);
            harm_matches(physical_file("node0/" CHECKPOINT "_PARITY_??", file), how);
        }
    world_sum(0);
}

int count_stored(const char *pattern)
{
    return world_sum(world.rank == 0 ? count_files(path_of("node?/%s", pattern).text) : 0);
}

void check_protected(const struct cluster *cluster, enum generation generation, int node)
{
    harm_nodes(cluster, 1U << node, lose);
    CHECK_EQ(restart(cluster), generation);
}

struct cluster before_replacement(const struct kind *kind)
{
    struct cluster cluster = new_cluster(kind, "012", "parity,atomic", FOLDER_PER_NODE);
    write_cluster(&cluster);
    cluster.generation = SECOND;
    return cluster;
}
