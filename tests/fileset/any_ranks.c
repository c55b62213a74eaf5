/* sion_paropen_any_mpi finds the same container as the other opens, whatever the number of ranks.
 */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../parallel/frame/ranks.h"
#include "jobs.h"

static const int readers[] = {1, 3, TASKS + 1};

static void read_all_streams(const struct task *task)
{
    int sid = sion_paropen_any_mpi(CHECKPOINT, task->argument, comm_of(task));
    CHECK_EQ(read_and_close(sid, sion_parclose), FIRST);
}

static void lose(const char *name, int file)
{
    if (world.rank == 0)
        CHECK_EQ(unlink(physical_file(name, file).text), 0);
    world_sum(0);
}

KIND_TEST(any_number_of_ranks_restarts_from_buddy_copies, ON_MPI)
{
    for (int i = 0; i < COUNT(readers); i++)
        for (int lost = 0; lost < 2; lost++) {
            enter_new_folder();
            write_checkpoint(kind, (struct checkpoint){"bw,buddy", 2, FIRST, false});
            lose(CHECKPOINT, lost);
            run_team(kind, readers[i], read_all_streams, "br,buddy");
            CHECK_EQ(generation_at(kind, CHECKPOINT), FIRST);
        }
}

static int routed;

static int route(const char *name, char *path)
{
    routed++;
    return snprintf(path, NAME_MAX, "cache/%s", name) >= NAME_MAX;
}

static void write_routed(const struct kind *kind, const char *mode, int nfiles)
{
    enter_new_folder();
    if (world.rank == 0)
        CHECK_EQ(mkdir("cache", 0755), 0);
    world_sum(0);
    CHECK_EQ(sion_set_router(route), 1);
    write_checkpoint(kind, (struct checkpoint){mode, nfiles, FIRST, false});
}

KIND_TEST(any_number_of_ranks_reads_routed_files_and_routes_each_once, ON_MPI)
{
    write_routed(kind, "bw", TASKS);
    for (int i = 0; i < COUNT(readers); i++) {
        routed = 0;
        run_team(kind, readers[i], read_all_streams, "br");
        CHECK_EQ(world_sum(routed), TASKS);
    }
    CHECK_EQ(count_files(CHECKPOINT "*"), 0);
    CHECK_EQ(sion_set_router(NULL), 1);
}

KIND_TEST(any_number_of_ranks_restarts_from_routed_copies, ON_MPI)
{
    for (int i = 0; i < COUNT(readers); i++) {
        write_routed(kind, "bw,buddy", 2);
        lose("cache/" CHECKPOINT, i % 2);
        run_team(kind, readers[i], read_all_streams, "br,buddy");
        CHECK(count_files(CHECKPOINT "*") == 0 && count_files("cache/*") == 4);
        CHECK_EQ(sion_set_router(NULL), 1);
    }
}
