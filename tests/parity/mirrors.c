/* Redundancy that is made from a long stream's copy in memory, and not from its file. */
#include <stdatomic.h>

#include "../support/fault.h"
#include "cluster.h"
#include "stream/mirror.h"

enum { LONG = LEAST_MIRRORED + 3 * MiB + 77, SHORT = 70001, WRITERS = 3, PATCH = 1000 };

static const int long_and_short[] = {LONG, SHORT, LONG - MiB, 0, SHORT, LONG, LONG, 0};

KIND_TEST(long_streams_of_small_writes_survive_a_loss, ON_MPI | ON_PACKING_GENERIC)
{
    static const char *const words[] = {"parity=2", "buddy", "parity,nodefiles,nochecksum"};
    for (int i = 0; i < COUNT(words) - (kind->id != ON_MPI); i++) {
        at_case("%s", words[i]);
        struct cluster cluster =
            new_cluster(kind, i < 2 ? "012" : "0011", words[i], FOLDER_PER_NODE);
        cluster.lengths = long_and_short;
        write_cluster(&cluster);
        check_protected(&cluster, FIRST, 0);
    }
}

struct way {
    bool patches;
    int nodes;
};

static atomic_int reads;

static void count_read(const char *call, int synced)
{
    (void)synced;
    reads += !strncmp(call, "pread", strlen("pread"));
}

/* With `patches`, the last bytes are wrong until the program's own write mends them. */
static void write_at_once(int sid, int stream, bool patches)
{
    int length = long_and_short[stream], patched = patches && length ? PATCH : 0;
    char *data = malloc(length + 1);
    REQUIRE(data && select_stream(sid, stream));
    payload_fill(data, payload_of(FIRST, stream), 0, length);
    memset(data + length - patched, 0, patched);
    CHECK_EQ(sion_fwrite(data, 1, length, sid), length);
    if (patched) {
        FILE *file = sion_get_fp(sid);
        payload_fill(data, payload_of(FIRST, stream), length - patched, patched);
        CHECK(file && !fseek(file, -patched, SEEK_CUR) && fwrite(data, patched, 1, file) == 1);
    }
    free(data);
}

/* Each task has two streams in one file, and the first lies behind the second. */
static void write_pairs(const struct task *task)
{
    const struct way *way = task->argument;
    int rank = task->rank, streams[] = {2 * rank, 2 * rank + 1};
    struct claims claims = {2, streams, (sion_int64[]){LONG, LONG}, (int[]){rank, rank},
                            (int[]){1, 0}};
    struct path name = path_of("node%d/" CHECKPOINT, rank);
    struct opening opening = {name.text, "bw,parity,nochecksum", task->size, .fsblksize = BLOCK};
    enter_node(rank % way->nodes);
    int sid = task->kind->open_mapped(task, &opening, &claims);
    REQUIRE(sid >= 0);
    for (int i = 0; i < COUNT(streams); i++)
        write_at_once(sid, streams[i], way->patches);

    /* The files on a node share the memory for mirrors. */
    int bytes, descriptors, files_on_node = task->size / way->nodes;
    bool has_mirror = !way->patches && long_and_short[*streams] >= LEAST_MIRRORED;
    CHECK(sion_get_sizeof(sid, &bytes, &descriptors));
    CHECK_EQ(bytes / (16 * MiB), has_mirror ? 16 / files_on_node : 0);
    CHECK_CLOSES(task, sid);
}

/* Gives the writers' reads. */
static int survive(const struct kind *kind, struct way way)
{
    struct cluster cluster = new_cluster(kind, "001122", "", FOLDER_PER_NODE);
    cluster.lengths = long_and_short;
    reads = 0;
    fault_observe(count_read);
    run_team(kind, WRITERS, write_pairs, &way);
    fault_observe(NULL);
    harm_nodes(&cluster, 0x1, lose);
    CHECK_EQ(restart_on(&cluster, "012", open_mapped), FIRST);
    return reads;
}

KIND_TEST(a_long_stream_is_read_back_only_if_the_program_can_change_it, ON_MAPPED_GENERIC)
{
    int unpatched = survive(kind, (struct way){false, WRITERS});
    int patched = survive(kind, (struct way){true, WRITERS});
    /* Two streams are mirrored, and are read in slices of less than 1 MiB. */
    CHECK(patched - unpatched > 2 * LEAST_MIRRORED / MiB);
}

KIND_TEST(two_files_on_a_node_get_half_the_memory_each, ON_MAPPED_GENERIC)
{
    new_cluster(kind, "0101", "", FOLDER_PER_NODE);
    run_team(kind, 4, write_pairs, &(struct way){false, 2});
}
