/* Restarts whose ranks are not where the writer's were, and the protection that they leave. */
#include "cluster.h"

/* A node is lost before each restart. Those that a job does not name are out of its reach. */
static const struct history {
    const char *nodes, *words;
    struct {
        unsigned lost;
        const char *nodes;
    } restarts[3];
} histories[] = {
    {"0123", "parity", {{0x1, "3142"}, {0x8, "5421"}, {0x10, "1256"}}},
    {"0123", "parity", {{0x2, "002233"}, {0x1, "23"}, {0x8, "2"}}},
    {"0123", "parity", {{0x1, "123"}, {0x4, "13"}, {0x2, "34"}}},
    {"0123", "parity", {{0x8, "012"}, {0x4, "0011"}, {0x1, "1"}}},
    {"001122", "parity", {{0x1, "123"}, {0x4, "431"}, {0x8, "14"}}},
    {"012345", "parity=2", {{0x3, "2345"}, {0xC, "4567"}, {0x30, "67"}}},
};

KIND_TEST(a_restart_on_other_or_fewer_nodes_survives_the_next_loss, ON_MPI | ON_PACKING_GENERIC)
{
    allow_messages(); /* about the last steps, which leave too few nodes */
    for (const struct history *it = histories; it < histories + COUNT(histories); it++) {
        struct cluster cluster = new_cluster(kind, it->nodes, it->words, FOLDER_PER_NODE);
        write_cluster(&cluster);
        for (int i = 0; i < COUNT(it->restarts); i++) {
            const char *nodes = it->restarts[i].nodes;
            at_case("history %d, restart on %s", (int)(it - histories), nodes);
            harm_nodes(&cluster, it->restarts[i].lost, lose);
            CHECK_EQ(restart_on(&cluster, nodes,
                                strlen(nodes) == strlen(it->nodes) ? open_parallel : open_mapped),
                     FIRST);
        }
    }
}

KIND_TEST(any_node_can_be_lost_after_a_regrouping, ON_PACKING_GENERIC)
{
    for (int first = 0; first < 4; first++)
        for (int second = 0; second < 4; second++)
            for (int returns = 0; first != second && returns < 2; returns++) {
                at_case("without node %d, then %d; returns: %d", first, second, returns);
                char rest[] = "0123";
                memmove(rest + first, rest + first + 1, 4 - first);
                struct cluster cluster = new_cluster(kind, "0123", "parity", FOLDER_PER_NODE);
                write_cluster(&cluster);
                CHECK_EQ(restart_on(&cluster, rest, open_mapped), FIRST);
                /* A node that returns has a parity file of the old group. */
                harm_nodes(&cluster, 1U << second | (returns ? 0 : 1U << first), lose);
                CHECK_EQ(restart(&cluster), FIRST);
            }
}

KIND_TEST(a_restart_warns_if_too_few_nodes_are_left_for_parity, ON_PACKING_GENERIC)
{
    allow_messages();
    struct cluster cluster = new_cluster(kind, "012", "parity", FOLDER_PER_NODE);
    write_cluster(&cluster);
    CHECK_EQ(restart_on(&cluster, "01", open_mapped), FIRST);
    CHECK(was_printed("too few nodes"));
}

KIND_TEST(a_node_with_an_older_checkpoint_counts_as_lost, ON_PACKING_GENERIC)
{
    struct cluster cluster = new_cluster(kind, "0123", "parity", FOLDER_PER_NODE);
    write_cluster(&cluster);
    cluster.generation = SECOND;
    cluster.nodes = "4123";
    write_cluster(&cluster);
    CHECK_EQ(restart_on(&cluster, "0123", open_parallel), SECOND);
    harm_nodes(&cluster, 0x8, lose);
    CHECK_EQ(restart_on(&cluster, "0123", open_parallel), SECOND);
}

KIND_TEST(a_serial_open_rebuilds_in_a_shared_folder, ON_PACKING_GENERIC)
{
    struct cluster cluster = new_cluster(kind, "001122", "parity", SHARED_FOLDER);
    write_cluster(&cluster);
    for (int node = 0; node < 3; node++) {
        harm_nodes(&cluster, 1U << node, lose);
        CHECK_EQ(restart_on(&cluster, "7", open_serial), FIRST);
    }
    CHECK_EQ(count_stored("*"), 12);
}

KIND_TEST(a_restart_makes_all_parity_files_again, ON_PACKING_GENERIC)
{
    for (enum folders folders = FOLDER_PER_NODE; folders <= SHARED_FOLDER; folders++) {
        struct cluster cluster = new_cluster(kind, "012", "parity", folders);
        write_cluster(&cluster);
        for (int file = 0; file < 3; file++) {
            struct path name = path_of("node%d/" CHECKPOINT "_PARITY_00", folders ? 0 : file);
            lose(physical_file(name.text, file).text);
        }
        CHECK_EQ(restart(&cluster), FIRST);
        harm_nodes(&cluster, 0x1, lose);
        CHECK_EQ(restart(&cluster), FIRST);
    }
}
