/* A build without Blosc refuses what it cannot do, and nothing else. */
#include "grid.h"

SERIAL_TEST(compression_is_refused_before_a_file_is_made)
{
    CHECK_FAILS(open_streams("f", "bw,keyval,compress=lz4", 1, 1), -1, TOO_NEW, "Blosc");
    CHECK_EQ(count_files("f*"), 0);
    CHECK(sion_close(open_streams("f", "bw,compress", 1, 1)));
}

SERIAL_TEST(a_compressed_array_is_listed_but_not_read_and_the_others_are_read)
{
    int sid = open_serially(corpus_path("../samples/compressed-1.sion").text);
    CHECK_EQ(sion_array_count(sid), 3);
    CHECK_EQ(sion_box_count(sid, "lz4"), 1);
    CHECK_FAILS(reads_grid(sion_box_read, sid, "lz4", patch(300, 0, 1, 0, 1)), 0, TOO_NEW,
                "lz4 need Blosc");
    CHECK(reads_grid(sion_box_read, sid, "plain", share(4, 0, 1, 0)));
    CHECK(sion_close(sid));
}
