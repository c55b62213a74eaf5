/* sion_paropen_any_mpi as a writer. */
#include "../parallel/frame/ranks.h"
#include "grid.h"

enum { SIDE = 12, RANKS = 4 };

static void check_files(const struct task *task, const char *mode, int files)
{
    at_case("%s", mode);
    int sid = sion_paropen_any_mpi("f", mode, comm_of(task));
    CHECK(write_grid(sid, "u", share(SIDE, 0, RANKS, task->rank)) && sion_parclose(sid));
    sid = sion_paropen_any_mpi("f", "br", comm_of(task));
    CHECK_EQ(sion_get_number_of_files(sid), files);
    CHECK_EQ(count_files("f*"), files);
    CHECK(reads_grid(sion_coll_box_read, sid, "u", share(SIDE, 1, RANKS, task->rank)));
    CHECK(sion_parclose(sid));
    CHECK(task->rank || sion_remove("f"));
    team_barrier(task);
}

TEAM_TEST(there_is_a_file_for_each_node_unless_the_mode_says_otherwise, ON_MPI, RANKS)
{
    check_files(task, "bw", 1);
    check_files(task, "bw,files=3", 3);
    check_files(task, "bw,files=99", RANKS);
    CHECK_EQ(setenv("SION_NODE", task->rank % 2 ? "odd" : "even", 1), 0);
    check_files(task, "bw", 2);
    check_files(task, "bw,nodefiles", 2);
    check_files(task, "bw,files=1", 1);
    CHECK_EQ(unsetenv("SION_NODE"), 0);
    CHECK_FAILS(sion_paropen_any_mpi("f", "bw,files=-1", comm_of(task)), -1, USAGE, "files");
    CHECK_FAILS(sion_paropen_any_mpi("f", task->rank ? "bw,files=2" : "bw,files=3", comm_of(task)),
                -1, USAGE, "");
    CHECK_EQ(count_files("*"), 0);
}

TEAM_TEST(plain_streams_take_writes_of_any_size_and_can_be_appended_to, ON_MPI, 3)
{
    size_t size = (size_t)task->rank * 1300000;
    unsigned char *data = malloc(2 * size + 1);
    REQUIRE(data);
    payload_fill(data, task->rank, 0, 2 * size);
    for (size_t run = 0; run < 2; run++) {
        int sid = sion_paropen_any_mpi("f", run ? "ba,keyval=no" : "bw,keyval=no", comm_of(task));
        CHECK_EQ(sion_fwrite(data + run * size, 1, size, sid), size);
        CHECK_FAILS(sion_list_write(sid, "l", SION_TYPE_INT8, 1, "x"), 0, USAGE, "key-value");
        CHECK(sion_parclose(sid));
    }
    free(data);
    check_payload(task, "f", 2 * (sion_int64)size);
}

TEAM_TEST(the_lowest_task_has_the_say_however_the_readers_share_the_streams, ON_MPI, RANKS)
{
    int sid = sion_paropen_any_mpi("f", "bw,files=2", comm_of(task)), got = 0;
    for (int value = 10 * task->rank; task->rank && value <= 10 * task->rank + 20; value++)
        CHECK(sion_attr_write(sid, NULL, "a", SION_TYPE_INT32, 1, &value));
    CHECK(sion_parclose(sid));
    sid = sion_paropen_any_mpi("f", "br", comm_of(task));
    CHECK(sion_attr_read(sid, NULL, "a", SION_TYPE_INT32, 1, &got) == 1 && got == 30);
    CHECK(sion_attr_count(sid, NULL) == 1 && sion_parclose(sid));
}

TEAM_TEST(a_refused_box_keeps_the_previous_container, ON_MPI, 2)
{
    int sid = sion_paropen_any_mpi("f", "bw", comm_of(task));
    CHECK(write_grid(sid, "u", share(SIDE, 0, 2, task->rank)) && sion_parclose(sid));
    sid = sion_paropen_any_mpi("f", "bw,atomic", comm_of(task));
    CHECK_EQ(write_grid(sid, "u", patch(SIDE, task->rank, SIDE, 0, 1)), !task->rank);
    CHECK_FAILS(sion_parclose(sid), 0, REJECTED, "do not fit");
    sid = sion_paropen_any_mpi("f", "br", comm_of(task));
    CHECK(reads_grid(sion_box_read, sid, "u", share(SIDE, 0, 1, 0)) && sion_parclose(sid));
}
