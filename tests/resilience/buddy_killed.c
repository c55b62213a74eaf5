/* Atomic replacement of a buddy checkpoint on local disks, by a writer that is killed. */
#include "killing.h"
#include "nodes.h"

KIND_TEST(a_killed_atomic_writer_leaves_whole_buddies, ON_PACKING_GENERIC)
{
    enum { NODES = 3 };
    /* The first task of each node, and one that leads nothing. */
    for (struct death death = {.one_in = 24}; next_death(&death, NODES + 1);) {
        struct cluster cluster = new_cluster(kind, NODES, 1);
        cluster.words = ",atomic";
        write_on_nodes(&cluster);
        cluster.generation = SECOND;
        run_until_death(&death, kind, cluster.ntasks, write_as_node, &cluster);

        at_case("call %d of task %d", death.nth, death.victim);
        enum generation found = restart(&cluster);
        CHECK(found == SECOND || (found == FIRST && death.happened));
        /* What killed the job may have taken a disk with it. */
        for (int node = 0; node < NODES; node++) {
            at_case("call %d of task %d, without node %d", death.nth, death.victim, node);
            CHECK(restart_without(&cluster, 1U << node) != NO_GENERATION);
        }

        cluster.generation = THIRD;
        write_on_nodes(&cluster);
        CHECK_EQ(restart(&cluster), THIRD);
        CHECK_EQ(count_files("node*/*"), 2 * NODES);
    }
}
