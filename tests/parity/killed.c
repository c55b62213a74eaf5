/* Writers and restarts that are killed at each system call. */
#include "../resilience/killing.h"
#include "cluster.h"

enum { NODES = 3, SAMPLE = 23 };

static bool next_sampled_death(struct death *death, int ntasks)
{
    death->nth += death->happened ? stride(SAMPLE) - 1 : 0;
    return next_death(death, ntasks);
}

KIND_TEST(a_killed_atomic_writer_leaves_a_checkpoint_with_parity, ON_PACKING_GENERIC)
{
    /* What killed the job may have taken a disk with it. The last of these nodes has none. */
    for (int lost = 0; lost <= NODES; lost += stride(NODES))
        for (struct death death = {0}; next_sampled_death(&death, NODES);) {
            struct cluster cluster = before_replacement(kind);
            run_until_death(&death, kind, NODES, perform_job,
                            &(struct job){&cluster, .nodes = cluster.nodes});
            at_case("call %d of task %d, without node %d", death.nth, death.victim, lost);
            harm_nodes(&cluster, 1U << lost, lose);
            enum generation found = restart(&cluster);
            CHECK(found == SECOND || (found == FIRST && death.happened));
            /* The only node that had come to its renames takes the commit with it. */
            harm_nodes(&cluster, 1U << death.nth % NODES, lose);
            CHECK(restart(&cluster) != NO_GENERATION);

            cluster.generation = THIRD;
            write_cluster(&cluster);
            CHECK_EQ(restart(&cluster), THIRD);
            CHECK_EQ(count_stored("*"), 2 * NODES);
        }
}

KIND_TEST(a_killed_restart_can_be_run_again, ON_PACKING_GENERIC)
{
    /* On as many nodes, and on fewer, so that it regroups. */
    static const char *const readers[] = {"0123", "1123"};
    for (int i = 0; i < COUNT(readers); i++)
        for (struct death death = {0}; next_sampled_death(&death, 2);) {
            struct cluster cluster = new_cluster(kind, "0123", "parity", FOLDER_PER_NODE);
            write_cluster(&cluster);
            harm_nodes(&cluster, 0x1, lose);
            cluster.nodes = readers[i];
            run_until_death(&death, kind, 4, perform_job,
                            &(struct job){&cluster, cluster.nodes, .open = open_parallel});
            at_case("on %s, call %d of task %d", cluster.nodes, death.nth, death.victim);
            CHECK_EQ(restart(&cluster), FIRST);
            check_protected(&cluster, FIRST, 1 + death.nth % 3);
        }
}
