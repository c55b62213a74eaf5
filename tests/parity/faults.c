/* Writers and restarts for which each system call and allocation fails in turn. */
#include "cluster.h"

enum { NODES = 3, SAMPLE = 19 };

static int fault_stride(const struct kind *kind)
{
    return kind->id == ON_MPI ? SAMPLE * stride(5) : stride(SAMPLE);
}

KIND_TEST(a_failed_call_in_a_writer_leaves_a_checkpoint_with_parity, ON_MPI | ON_PACKING_GENERIC)
{
    allow_messages();
    for (int victim = 0; victim < 2; victim++)
        for (int nth = 1, met = true; met; nth += fault_stride(kind)) {
            at_case("call %d of task %d", nth, victim);
            struct cluster cluster = before_replacement(kind);
            struct outcome outcome =
                run_job((struct job){&cluster, cluster.nodes, .victim = victim, .fault = nth});
            met = outcome.met_fault;
            CHECK(met || nth > 1);
            CHECK(met || outcome.generation == SECOND);
            check_protected(&cluster, outcome.generation ? SECOND : FIRST, nth % NODES);
        }
}

KIND_TEST(a_failed_call_in_a_restart_loses_nothing, ON_MPI | ON_PACKING_GENERIC)
{
    allow_messages();
    for (int victim = 0; victim < 2; victim++)
        for (int nth = 1, met = true; met; nth += fault_stride(kind)) {
            at_case("call %d of task %d", nth, victim);
            struct cluster cluster = new_cluster(kind, "012", "parity", FOLDER_PER_NODE);
            write_cluster(&cluster);
            harm_nodes(&cluster, 0x1, lose);
            struct outcome outcome =
                run_job((struct job){&cluster, cluster.nodes, open_parallel, victim, .fault = nth});
            met = outcome.met_fault;
            CHECK(met || nth > 1);
            CHECK(met || outcome.generation == FIRST);
            CHECK_EQ(restart(&cluster), FIRST);
            check_protected(&cluster, FIRST, nth % NODES);
        }
}
