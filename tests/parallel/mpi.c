/* What only the MPI interface has: communicators, older forms, collmsa, transactions, the check. */
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "frame/ranks.h"

/* Writes and reads the sample with that count and local communicator. Returns the files used. */
static int files_with(const struct task *task, int nfiles, const MPI_Comm *local)
{
    struct opening o = writing(task, "odd", "bw", nfiles), zeroes = {0};
    int sid = sion_paropen_mpi("odd", "bw", &o.nfiles, comm_of(task), local, &o.chunksize,
                               &o.fsblksize, &o.number, NULL, NULL);
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);

    sid = sion_paropen_mpi("odd", "br", &zeroes.nfiles, comm_of(task), local, &zeroes.chunksize,
                           &zeroes.fsblksize, &zeroes.number, NULL, NULL);
    CHECK(zeroes.nfiles == o.nfiles && zeroes.fsblksize == BLOCK);
    CHECK_EQ(zeroes.chunksize, rounded_up(o.chunksize));
    CHECK(holds_sample(sid, task->rank));
    CHECK_CLOSES(task, sid);
    return o.nfiles;
}

TEAM_TEST(the_local_communicator_is_read_only_without_a_count_of_files, ON_MPI, 4)
{
    MPI_Comm garbage, before;
    memset(&garbage, 0x5a, sizeof(MPI_Comm));
    before = garbage;
    CHECK_EQ(files_with(task, 2, &garbage), 2);
    CHECK(garbage == before);

    MPI_Comm all = comm_of(task), null = MPI_COMM_NULL, self = MPI_COMM_SELF;
    CHECK_EQ(files_with(task, 3, &all), 3);
    CHECK_EQ(files_with(task, 0, &all), 1);
    CHECK_EQ(files_with(task, -1, &all), 1);
    CHECK_EQ(files_with(task, 0, &null), 1);
    CHECK_EQ(files_with(task, 0, &self), 4);
    CHECK(all == comm_of(task) && null == MPI_COMM_NULL && self == MPI_COMM_SELF);
}

TEAM_TEST(a_null_pointer_on_one_rank_is_refused_on_all, ON_MPI, 4)
{
    MPI_Comm local = MPI_COMM_NULL;
    for (int which = 0; which < 4; which++) {
        at_case("pointer %d", which);
        struct opening o = writing(task, "null", "bw", 1);
        void *pointers[] = {&o.nfiles, &local, &o.chunksize, &o.fsblksize};
        if (task->rank == 3)
            pointers[which] = NULL;
        int sid = sion_paropen_mpi("null", "bw", pointers[0], comm_of(task), pointers[1],
                                   pointers[2], pointers[3], &o.number, NULL, NULL);
        CHECK_REFUSED_WITH(sid, -1, "null", "NULL");
    }
}

TEAM_TEST(communicators_that_do_not_partition_the_ranks_are_refused, ON_MPI, 4)
{
    struct opening o = writing(task, "parts", "bw", 0);
    MPI_Comm local = task->rank == 3 ? MPI_COMM_NULL : MPI_COMM_SELF;
    int sid = sion_paropen_mpi("parts", "bw", &o.nfiles, comm_of(task), &local, &o.chunksize,
                               &o.fsblksize, &o.number, NULL, NULL);
    CHECK_REFUSED_WITH(sid, -1, "parts", "");
    sid = sion_paropen_mpi("nobody", "bw", &o.nfiles, MPI_COMM_NULL, &local, &o.chunksize,
                           &o.fsblksize, &o.number, NULL, NULL);
    CHECK_REFUSED_WITH(sid, -1, "nobody", "communicator");
}

TEAM_TEST(a_chunk_size_of_0_opens_and_refuses_writes, ON_MPI, 2)
{
    char data[80] = "";
    int sid = open_as(task, (struct opening){"zero", "bw", 1, task->rank, .fsblksize = BLOCK});
    if (task->rank == 0)
        CHECK_REFUSED_WITH(sion_fwrite(data, 1, sizeof data, sid), 0, "zero", "chunk size");
    else
        CHECK(run_steps("w256", 1, sid, NULL, NULL));
    CHECK_CLOSES(task, sid);
    check_payload(task, "zero", task->rank ? BLOCK : 0);
}

/* Fortran passes its constants by address, in memory that cannot be written. */
TEAM_TEST(outputs_are_stored_only_if_they_differ, ON_MPI, 1)
{
    static const int one = 1, block = BLOCK;
    MPI_Comm all = comm_of(task);
    const char *modes[] = {"bw", "br"};
    for (int i = 0; i < COUNT(modes); i++) {
        struct opening o = writing(task, "constants", modes[i], 1);
        CHECK_CLOSES(task, sion_paropen_mpi(o.name, o.mode, (int *)&one, all, &all, &o.chunksize,
                                            (int *)&block, &o.number, NULL, NULL));
    }
}

TEAM_TEST(the_older_forms_and_names_work, ON_MPI, 4)
{
    char untouched[] = "untouched", data[100];
    MPI_Comm self = MPI_COMM_SELF;
    struct opening o = writing(task, "old", "bw", 2);
    int sid = sion_paropen_comms_mpi("old", "bw", &o.nfiles, comm_of(task), self, &o.chunksize,
                                     &o.fsblksize, &o.number, NULL, untouched);
    CHECK_EQ(o.nfiles, 4);
    CHECK(run_steps("c100", task->rank, sid, NULL, sion_coll_write_mpi));
    CHECK_CLOSES(task, sid);

    sid = sion_paropen_multi_mpi("old", "br", &o.nfiles, comm_of(task), &self, &o.chunksize,
                                 &o.fsblksize, &o.number, NULL, untouched);
    CHECK_EQ(sion_coll_read_mpi(data, 10, 10, sid), 10);
    CHECK(payload_matches(data, task->rank, 0, sizeof data) && !strcmp(untouched, "untouched"));
    CHECK_CLOSES(task, sid);
}

TEAM_TEST(the_library_and_the_program_keep_their_messages_apart, ON_MPI, 4)
{
    int received = -1, done;
    MPI_Request request;
    PMPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm_of(task), &request);
    write_sample(task, "apart", "bw,collective,collsize=2", 2);
    check_sample(task, "apart");
    PMPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    PMPI_Send(&task->rank, 1, MPI_INT, task->rank, 0, comm_of(task));
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(received, task->rank);
}

TEAM_TEST(containers_of_different_groups_are_open_together, ON_MPI, 6)
{
    MPI_Comm half;
    PMPI_Comm_split(comm_of(task), task->rank % 2, 0, &half);
    struct task part = {task->kind, task->rank / 2, task->size / 2, .group = &half};
    int sid = open_as(task, writing(task, "whole", "bw,collective", 2));
    write_sample(&part, task->rank % 2 ? "odd" : "even", "bw,collective", 1);
    CHECK(put_sample(sid, task->rank, NULL));
    CHECK_CLOSES(task, sid);
    check_sample(&part, task->rank % 2 ? "even" : "odd");
    check_sample(task, "whole");
    PMPI_Comm_free(&half);
}

/* With 7 ranks and groups of 3, the groups are 0 3 4, 1 5 6, and 2. */
TEAM_TEST(collmsa_makes_the_first_ranks_the_collectors, ON_MPI, 7)
{
    const int slots[2][7] = {{0, 3, 6, 1, 2, 4, 5}, {0, 0, 3, 1, 2, 1, 2}};
    const int files[2][7] = {{0}, {0, 1, 0, 0, 0, 1, 1}};
    const int capacities[7] = {300, 400, 512, 600, 892, 800, 1104};
    for (int i = 0; i < 2; i++) {
        at_case("%d files", i + 1);
        write_sample(task, "msa", "bw,collective,collsize=3,collmsa", i + 1);
        struct opening o = reading("msa");
        o.mode = i == 0 ? "br,collective,collsize=3,collmsa" : "br";
        int sid = task->kind->open(task, &o);
        CHECK_EQ(o.chunksize, capacities[task->rank]);
        CHECK(holds_sample(sid, task->rank));
        CHECK_CLOSES(task, sid);

        int file, slot, count = 1, rank = task->rank;
        sid =
            sion_paropen_mapped_mpi("msa", "br", &o.nfiles, comm_of(task), &count, &(int *){&rank},
                                    NULL, &(int *){&file}, &(int *){&slot}, &o.fsblksize, NULL);
        CHECK(sid >= 0 && file == files[i][rank] && slot == slots[i][rank]);
        CHECK_EQ(sion_parclose_mapped_mpi(sid), 1);
    }
}

TEAM_TEST(collmsa_needs_groups_and_a_count_of_files, ON_MPI, 4)
{
    const char *modes[] = {"bw,collmsa", "bw,collmsa,collective,collsize=1",
                           "bw,collmsa,collective,collsize=2"};
    for (int i = 0; i < COUNT(modes); i++)
        CHECK_REFUSED_WITH(open_as(task, writing(task, "msa", modes[i], i < 2)), -1, "msa",
                           "collmsa");
}

static void take_turns(const struct task *task)
{
    for (int round = 0; round < 4; round++) {
        struct opening o = writing(task, "turns", "bw", 1 + round / 2);
        int sid = open_as(task, o), slot = place_of(task, &o).slot;
        char mine[32], awaited[32];
        snprintf(mine, sizeof mine, "%d-%d", round, task->rank);
        snprintf(awaited, sizeof awaited, "%d-%d", round, task->rank - 2);

        CHECK_EQ(sion_startof_transaction_mpi(sid), 1);
        if (slot >= 2)
            CHECK_EQ(access(awaited, F_OK), 0);
        else /* gives a task that does not wait the time to show it */
            nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        CHECK(put_sample(sid, task->rank, NULL) && mkdir(mine, 0755) == 0);
        CHECK_EQ(sion_endof_transaction_mpi(sid), 1);
        CHECK_CLOSES(task, sid);
        check_sample(task, "turns");
    }
}

KIND_TEST(a_transaction_starts_when_an_earlier_slot_has_ended, ON_MPI)
{
    CHECK_EQ(setenv("SION_SERBLOCKSIZE", "2", 1), 0);
    run_team(kind, 7, take_turns, NULL);
    CHECK_EQ(unsetenv("SION_SERBLOCKSIZE"), 0);
}

TEAM_TEST(in_small_files_all_transactions_run_at_once, ON_MPI, 7)
{
    int sid = open_as(task, writing(task, "all", "bw", 1));
    for (int round = 0; round < 2; round++) {
        CHECK_EQ(sion_startof_transaction_mpi(sid), 1);
        team_barrier(task);
        CHECK_EQ(sion_endof_transaction_mpi(sid), 1);
    }
    CHECK_CLOSES(task, sid);
    CHECK_REFUSED_WITH(sion_startof_transaction_mpi(sid), 0, "", "handle");
    CHECK_REFUSED_WITH(sion_endof_transaction_mpi(sid), 0, "", "handle");
}

TEAM_TEST(the_file_check_answers_without_a_message, ON_MPI, 4)
{
    char mode[] = "br";
    sion_file_check_par_args_mpi *args =
        sion_file_check_par_args_init_mpi(mode, comm_of(task), 1, MPI_COMM_NULL);
    mode[1] = 'w'; /* it has been copied */
    CHECK_EQ(sion_file_check_par_cb_mpi("checked", args), 0);
    write_sample(task, "checked", "bw", 2);
    CHECK_EQ(sion_file_check_par_cb_mpi("checked", args), 1);
    if (task->rank == 0)
        CHECK_EQ(unlink("checked.000001"), 0);
    team_barrier(task);
    CHECK_EQ(sion_file_check_par_cb_mpi("checked", args), 0);
    CHECK_EQ(sion_file_check_par_args_free_mpi(args), 1);
    CHECK_EQ(sion_file_check_par_args_free_mpi(NULL), 1);
}
