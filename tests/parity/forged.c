/* Parity files whose checksums are right and whose contents are not. A restart may refuse them or
 * fail to read, but it neither crashes nor delivers wrong bytes, which every restart checks. */
#include "cluster.h"
#include "forge.h"

#define PARITY_FILE "node0/" CHECKPOINT "_PARITY_00.000001" /* it has the index of file 0 */

KIND_TEST(a_forged_parity_file_never_gives_wrong_data, ON_PACKING_GENERIC)
{
    static const int values[] = {0x00, 0x01, 0x3F, 0xFF, CUT};
    const int strides[] = {stride(11), 3 * stride(71), 8209};
    int refused = 0;
    allow_messages();
    for (int stream = 0; stream < COUNT(strides); stream++)
        for (int i = 0; i < COUNT(values); i++)
            for (int64_t at = i % strides[stream];; at += strides[stream]) {
                at_case("byte %d of stream %d set to %d", (int)at, stream, values[i]);
                struct cluster cluster = new_cluster(kind, "012", "parity", SHARED_FOLDER);
                write_cluster(&cluster);
                if (!forge(PARITY_FILE, stream, at, values[i]))
                    break;
                /* The damaged file is all that there is of its data, so it must not be replaced by
                 * one that is worse. */
                damage_data("node0/" CHECKPOINT);
                uint64_t before = hash_of_files("node0/" CHECKPOINT);
                if (restart_on(&cluster, "0", open_serial) == FIRST)
                    continue;
                refused++;
                CHECK_EQ(hash_of_files("node0/" CHECKPOINT), before);
            }
    CHECK(refused > 0);
}

KIND_TEST(a_parity_file_under_the_name_of_another_is_not_trusted, ON_PACKING_GENERIC)
{
    static const char *const others[] = {"_PARITY_01.000001", "_PARITY_00.000002", ".000001"};
    static const int equal[] = {20000, 20000, 20000, 20000};
    allow_messages();
    for (int i = 0; i < COUNT(others); i++) {
        at_case("%s", others[i]);
        struct cluster cluster = new_cluster(kind, "0123", "parity=2", SHARED_FOLDER);
        cluster.lengths = equal;
        write_cluster(&cluster);
        size_t size;
        unsigned char *bytes = load_file(path_of("node0/" CHECKPOINT "%s", others[i]).text, &size);
        save_file(PARITY_FILE, bytes, size);
        free(bytes);
        harm_nodes(&cluster, 0x8, lose);
        CHECK_EQ(restart(&cluster), FIRST);
        harm_nodes(&cluster, 0x5, lose);
        CHECK_EQ(restart(&cluster), FIRST);
    }
}
