/* Parity with the MPI opens that give a rank other than one stream. */
#include "../parallel/frame/ranks.h"
#include "cluster.h"

static struct reading open_any(const struct task *task, const char *name, int streams)
{
    (void)streams;
    return (struct reading){sion_paropen_any_mpi(name, "br,parity", comm_of(task)), 0, 1,
                            sion_parclose};
}

KIND_TEST(any_number_of_ranks_restarts_from_parity, ON_MPI)
{
    static const char *const readers[] = {"321", "412233"};
    for (enum folders folders = FOLDER_PER_NODE; folders <= SHARED_FOLDER; folders++)
        for (int i = 0; i < COUNT(readers); i++) {
            at_case("on %s, folders %d", readers[i], folders);
            struct cluster cluster = new_cluster(kind, "0123", "parity", folders);
            write_cluster(&cluster);
            for (int node = 0; node < 2; node++) {
                harm_nodes(&cluster, 1U << node, lose);
                CHECK_EQ(restart_on(&cluster, readers[i], open_any), FIRST);
            }
        }
}

enum { FILES_PER_NODE = 20 };

static void write_many_files(const struct task *task)
{
    int streams[FILES_PER_NODE], slots[FILES_PER_NODE] = {0};
    sion_int64 sizes[FILES_PER_NODE];
    for (int i = 0; i < FILES_PER_NODE; i++) {
        streams[i] = task->rank * FILES_PER_NODE + i;
        sizes[i] = BLOCK;
    }
    int count = FILES_PER_NODE, files = 2 * count, *ranks = streams, *in_file = streams;
    int *in_slot = slots;
    sion_int64 *chunks = sizes;
    enter_node(task->rank);
    int sid =
        sion_paropen_mapped_mpi(CHECKPOINT, "bw,parity", &files, comm_of(task), &count, &ranks,
                                &chunks, &in_file, &in_slot, &(sion_int32){BLOCK}, NULL);
    for (int i = 0; i < FILES_PER_NODE; i++)
        CHECK(select_stream(sid, streams[i]) && sion_fwrite(&streams[i], sizeof(int), 1, sid));
    CHECK_EQ(sion_parclose_mapped_mpi(sid), 1);
}

static void lose_first_node(void)
{
    for (int file = 0; file < FILES_PER_NODE; file++) {
        lose(physical_file(CHECKPOINT, file).text);
        lose(physical_file(CHECKPOINT "_PARITY_00", file).text);
    }
}

KIND_TEST(a_container_is_found_although_its_first_files_are_all_lost, ON_MPI)
{
    enter_new_folder();
    run_team(kind, 2, write_many_files, NULL);
    world_sum(0);
    if (world.rank != 0)
        return;
    lose_first_node();
    CHECK_EQ(sion_repair(CHECKPOINT, "", NULL, NULL), 2 * FILES_PER_NODE);
    lose_first_node();
    int sid = open_serial(NULL, CHECKPOINT, 0).sid;
    for (int stream = 0, value = -1; stream < 2 * FILES_PER_NODE; stream++)
        CHECK(select_stream(sid, stream) && sion_fread(&value, sizeof value, 1, sid) &&
              value == stream);
    CHECK_EQ(sion_close(sid), 1);
}
