/* What parity promises: the losses that it survives, and the layouts and losses that it refuses. */
#include "cluster.h"

enum { ON_RANKS = ON_MPI | ON_PACKING_GENERIC };

static const struct layout {
    const char *nodes, *words;
    int layers;
} layouts[] = {
    {"0123", "parity", 1},
    {"01234", "parity=2,atomic,sync=no", 2},
    {"001122", "parity=1", 1},
    {"01", "parity=1", 1},
    {"012", "parity=2", 2},
    {"012345", "parity=3", 3},
    {"01234", "parity=1,group=3", 1},
    {"012012", "parity=2,group=3", 2},
    {"001123", "parity=2", 2},
    {"01234567", "parity=2", 2},
    {"01234567", "parity=2,group=4", 2},
    {"01234567", "parity=1,group=2", 1},
};

static int count_nodes(const char *nodes)
{
    int count = 0;
    while (strchr(nodes, '0' + count))
        count++;
    return count;
}

static void survive(const struct kind *kind, const struct layout *layout, enum folders folders,
                    unsigned lost, harm *how)
{
    int files = (int)strlen(layout->nodes), nodes = count_nodes(layout->nodes);
    struct cluster cluster = new_cluster(kind, layout->nodes, layout->words, folders);
    write_cluster(&cluster);
    harm_nodes(&cluster, lost, how);
    CHECK_EQ(restart(&cluster), FIRST);
    /* A stump may no longer be known for a file of the container, which is then made elsewhere. */
    CHECK(how == cut_short || count_stored("*") == files * (1 + layout->layers));
    /* The next nodes can be lost only if the restart has put everything back. */
    harm_nodes(&cluster, (lost << 1 | lost << 1 >> nodes) & ((1U << nodes) - 1), lose);
    CHECK_EQ(restart(&cluster), FIRST);
}

KIND_TEST(parity_survives_any_m_nodes_lost_or_damaged_twice_over, ON_RANKS)
{
    static harm *const harms[] = {lose, damage_data, damage_table, cut_short};
    int nth = 0, every = kind->id == ON_MPI ? 101 : stride(37);
    allow_messages();
    for (const struct layout *it = layouts; it < layouts + COUNT(layouts); it++)
        for (unsigned lost = 1; lost < 1U << count_nodes(it->nodes); lost++)
            for (int way = 0; way < 2 * COUNT(harms); way++) {
                if (__builtin_popcount(lost) > it->layers || nth++ % every ||
                    (kind->id == ON_MPI && (int)strlen(it->nodes) > world.size))
                    continue;
                at_case("%s on %s, lost %#x in way %d", it->words, it->nodes, lost, way);
                survive(kind, it, way % 2, lost, harms[way / 2]);
            }
}

KIND_TEST(parity_protects_files_of_any_size, ON_PACKING_GENERIC)
{
    static const int lengths[][4] = {
        {0, 0, 0, 0}, {0, 0, 0, 1}, {8192, 8192, 8193, 8191}, {700001, 0, 5, 300000}};
    for (int i = 0; i < COUNT(lengths); i++) {
        struct cluster cluster = new_cluster(kind, "0123", "parity=2", FOLDER_PER_NODE);
        cluster.lengths = lengths[i];
        write_cluster(&cluster);
        for (unsigned lost = 3; lost < 16; lost += 3) {
            at_case("lengths %d, lost %#x", i, lost);
            harm_nodes(&cluster, lost == 15 ? 5 : lost, lose);
            CHECK_EQ(restart(&cluster), FIRST);
        }
    }
}

KIND_TEST(parity_goes_with_other_words, ON_MPI)
{
    static const char *const words[] = {"parity,nodefiles", "parity,nodefiles,nochecksum",
                                        "parity,nodefiles,collective", "parity,ansi"};
    for (int i = 0; i < COUNT(words); i++) {
        at_case("%s", words[i]);
        struct cluster cluster = new_cluster(kind, "01201", words[i], FOLDER_PER_NODE);
        write_cluster(&cluster);
        harm_nodes(&cluster, 1U << i % 2, lose);
        CHECK_EQ(restart(&cluster), FIRST);
    }
}

KIND_TEST(a_layout_that_parity_cannot_protect_is_refused_at_the_open, ON_RANKS)
{
    static const char *const refused[][2] = {
        {"0", "parity"},      {"0000", "parity"},        {"0001", "parity"},
        {"01", "parity=2"},   {"0011", "parity=2"},      {"012", "parity,group=2"},
        {"0123", "parity=4"}, {"0123", "parity,buddy"},  {"0123", "parity=2,group=2"},
        {"0123", "group=4"},  {"0123", "parity,stage=."}};
    for (int i = 0; i < COUNT(refused); i++) {
        at_case("%s on %s", refused[i][1], refused[i][0]);
        struct cluster cluster = new_cluster(kind, refused[i][0], refused[i][1], i % 2);
        CHECK(!run_job((struct job){&cluster, cluster.nodes, .refusal = "parity"}).generation);
        CHECK_EQ(count_stored("*"), 0);
    }
}

KIND_TEST(too_many_losses_give_all_ranks_one_error_and_change_nothing, ON_RANKS)
{
    for (int layers = 1; layers <= 2; layers++)
        for (enum folders folders = FOLDER_PER_NODE; folders <= SHARED_FOLDER; folders++) {
            struct path words = path_of("parity=%d", layers);
            struct cluster cluster = new_cluster(kind, "0123", words.text, folders);
            write_cluster(&cluster);
            harm_nodes(&cluster, layers == 1 ? 0x9 : 0xB, lose);
            uint64_t before = hash_of_files("node?/*");
            struct job job = {&cluster, cluster.nodes, open_parallel, .refusal = "lost more than"};
            CHECK_EQ(run_job(job).generation, NO_GENERATION);
            CHECK_EQ(hash_of_files("node?/*"), before);
        }
}

KIND_TEST(each_group_survives_losses_of_its_own, ON_RANKS)
{
    struct cluster cluster = new_cluster(kind, "012345", "parity,group=3", FOLDER_PER_NODE);
    write_cluster(&cluster);
    harm_nodes(&cluster, 0x3, lose);
    CHECK_EQ(restart(&cluster), FIRST);
}
