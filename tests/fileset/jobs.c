/* The checkpoints of ../resilience/checkpoint.h, through one handle for all streams. */
#include "jobs.h"

#include <sys/stat.h>

int begin_writing(const char *name, struct checkpoint checkpoint)
{
    sion_int64 requests[TASKS], *sizes = requests;
    int ranks[TASKS], *labels = ranks, ntasks = TASKS;
    sion_int32 block = BLOCK;
    for (int rank = 0; rank < TASKS; rank++) {
        ranks[rank] = rank;
        requests[rank] = sample_request(rank);
    }
    int sid = sion_open((char *)name, checkpoint.mode, &ntasks, &checkpoint.nfiles, &sizes, &block,
                        &labels, NULL);
    for (int rank = 0; sid >= 0 && rank < TASKS; rank++)
        CHECK(select_stream(sid, rank) &&
              put_sample(sid, payload_of(checkpoint.generation, rank), NULL));
    return sid;
}

enum generation read_and_close(int sid, int close_handle(int))
{
    if (!CHECK(sid >= 0))
        return NO_GENERATION;
    enum generation generation = generation_of_stream(sid, 0);
    for (int rank = 0; rank < TASKS; rank++)
        CHECK(select_stream(sid, rank) && holds_sample(sid, payload_of(generation, rank)));
    CHECK_EQ(close_handle(sid), 1);
    return generation;
}

void enter_folder_with_stage(void)
{
    enter_new_folder();
    CHECK_EQ(mkdir("local", 0755), 0);
}

enum generation generation_in(const char *name)
{
    return read_and_close(open_serially(name), sion_close);
}
