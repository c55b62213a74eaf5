/* Scalasca reads its traces through a decompressor that has its own stream on the file. */
#include <unistd.h>

#include "frame/sample.h"

static void read_through_second_stream(int sid, int rank)
{
    CHECK_EQ(sion_optimize_fp_buffer(sid), 1);
    FILE *first = sion_get_fp(sid), *second = first ? fdopen(dup(fileno(first)), "rb") : NULL;
    if (!CHECK(second))
        return;
    CHECK(sion_set_second_fp(sid, second) && sion_get_fp(sid) == second);
    sion_int64 done = 0;
    while (sion_feof(sid) == 0) {
        char data[RECIPE_MAX_WRITE];
        size_t size = fread(data, 1, (size_t)sion_bytes_avail_in_chunk(sid), second);
        if (!CHECK(size > 0 && payload_matches(data, rank, done, size)))
            break;
        done += (sion_int64)size;
    }
    CHECK_EQ(done, sample_length(rank));
    CHECK(sion_unset_second_fp(sid) && sion_get_fp(sid) == first);
    CHECK_EQ(fclose(second), 0);
}

TEAM_TEST(scalasca_reads_through_a_duplicate_of_the_descriptor, ON_MPI | ON_OPENMP | ON_HYBRID, 4)
{
    write_sample(task, "trace", "bw", 2);
    CHECK(_sion_stat_file("trace") && !_sion_stat_file("no trace"));

    FILE *fp;
    struct opening o = reading("trace");
    o.fp = &fp;
    int sid = open_as(task, o), single = open_one_rank("trace", task->rank);
    CHECK(!sion_is_serial_opened(sid) && sion_is_serial_opened(single));
    read_through_second_stream(sid, task->rank);
    read_through_second_stream(single, task->rank);
    CHECK_CLOSES(task, sid);
    CHECK_EQ(sion_close(single), 1);
}
