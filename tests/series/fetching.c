/* What a restart from the nodes' disks brings from other nodes. */
#include "../parallel/frame/ranks.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "levels.h"

extern int64_t most_fetched_in_series, most_fetched_otherwise, catalog_most_pooled;

/* Treats the small checkpoints of these tests as large ones: for their data, or also their boxes. A
 * test ends with SMALL. */
enum size { SMALL, MUCH_DATA, MANY_BOXES };

static void treat_as(enum size size)
{
    static int64_t usual[3];
    int64_t *limits[] = {&most_fetched_in_series, &most_fetched_otherwise, &catalog_most_pooled};
    for (int i = 0; i < COUNT(limits); i++) {
        usual[i] = usual[i] ? usual[i] : *limits[i];
        *limits[i] = size == MANY_BOXES || (size == MUCH_DATA && i < 2) ? 0 : usual[i];
    }
}

static void run_and_move(const struct task *task, const char *words, int shift)
{
    run_without_last_copy(task, words);
    move_to_node((task->rank + shift) % task->size);
}

static struct task mirrored(const struct task *task)
{
    return (struct task){.rank = task->size - 1 - task->rank, .size = task->size};
}

static int made, temporary_files; /* the second in the open of the last try */

static void count_temporary_files(const char *call)
{
    made += !strncmp(call, "mkostemp", strlen("mkostemp"));
}

/* Restores step 2, and gives the number of tries. */
static int restore_by(const struct task *task, bool read(const struct task *task, int sid))
{
    int run = open_levels(task, ""), sid, tries = 0;
    sion_int64 step = 0;
    made = 0;
    watch_program(count_temporary_files);
    while ((sid = sion_series_restart(run, &step)) >= 0) {
        tries++;
        temporary_files = made;
        made = 0;
        if (!read(task, sid))
            sion_reject(sid, "a read has failed");
        if (sion_series_end(run, sid))
            break;
    }
    watch_program(NULL);
    CHECK(sid >= 0 && step == 2 && sion_series_close(run));
    return tries;
}

static bool read_together(const struct task *task, int sid)
{
    struct task other = mirrored(task);
    return read_state(&other, sid) == 2;
}

static bool read_box_of(const struct task *owner, int sid)
{
    sion_box box = box_of(owner);
    sion_int64 u[CELLS];
    return sion_box_read(sid, "u", SION_TYPE_INT64, &box, u) && (u[0] & 0xff) == 2;
}

static bool read_alone(const struct task *task, int sid)
{
    return read_box_of(&(struct task){.rank = (task->rank + 1) % task->size, .size = task->size},
                       sid);
}

static bool read_all_in_turn(const struct task *task, int sid)
{
    for (int rank = 0; task->rank == 0 && rank < task->size; rank++)
        if (!read_box_of(&(struct task){.rank = rank, .size = task->size}, sid))
            return false;
    return true;
}

static bool read_through_duplicate(const struct task *task, int sid)
{
    int copy = sion_dup(sid, SION_DUP_ALL, 0, 0);
    bool has_read = read_alone(task, copy);
    sion_dedup(copy);
    return has_read;
}

static bool inquire_of_all(const struct task *task, int sid)
{
    sion_box box;
    bool has_all = true;
    for (int i = 0; i < task->size; i++) {
        has_all &= sion_box_inquire(sid, "u", i, &box, NULL) && box.count[0];
        CHECK(box.count[0] || sion_box_read(sid, "u", SION_TYPE_INT64, &box, &(sion_int64){0}));
    }
    return has_all;
}

LEVELS_TEST(collective_reads_and_reads_of_ones_own_box_fetch_at_most_the_own_stream)
{
    for (enum size size = MUCH_DATA; size <= MANY_BOXES; size++)
        for (int shift = 0; shift < 2; shift++) {
            at_case("size %d, shift %d", size, shift);
            treat_as(size);
            run_and_move(task, "", shift);
            CHECK_EQ(restore_by(task, read_box_of), 1);
            CHECK_EQ(temporary_files, shift);
            run_and_move(task, "", shift);
            CHECK_EQ(restore_by(task, read_together), 1);
            CHECK_EQ(temporary_files, shift);
        }
    treat_as(SMALL);
}

LEVELS_TEST(what_a_rank_has_missed_is_fetched_and_the_same_step_offered_again)
{
    for (enum size size = SMALL; size <= MANY_BOXES; size++) {
        at_case("size %d", size);
        treat_as(size);
        run_and_move(task, "", 0);
        CHECK_EQ(restore_by(task, read_alone), 1 + size);
        CHECK_EQ(temporary_files, size ? 1 : task->size - 1);
        run_and_move(task, "", 0);
        CHECK_EQ(restore_by(task, read_all_in_turn), size ? task->size + size - 1 : 1);
        CHECK_EQ(temporary_files, size && task->rank ? 0 : task->size - 1);
        run_and_move(task, "parity", 0);
        CHECK_EQ(restore_by(task, read_through_duplicate), size ? 2 : 1);
    }
    CHECK_WARNED(task, "offers step 2 again");
    treat_as(SMALL);
}

/* Programs that check only the end. Each reads the stream of the next rank, which is all 'x'. */
static bool read_up_to_the_end(const struct task *task, int sid)
{
    char byte = 0;
    int turns = 0;
    sion_seek(sid, (task->rank + 1) % task->size, 0, 0);
    while (!sion_feof(sid) && ++turns < 10)
        sion_fread(&byte, 1, 1, sid);
    CHECK_EQ(turns, 1);
    return true;
}

static bool read_through_the_file(const struct task *task, int sid)
{
    char byte = 'x';
    sion_seek(sid, (task->rank + 1) % task->size, 0, 0);
    FILE *file = sion_get_fp(sid);
    CHECK(file && fread(&byte, 1, 1, file) <= 1 && byte == 'x');
    return true;
}

LEVELS_TEST(a_plain_stream_that_is_out_of_reach_neither_hangs_nor_crashes_its_reader)
{
    treat_as(MUCH_DATA);
    enter_new_folder();
    move_to_node(task->rank);
    int run = open_levels(task, "keyval=no"), sid = sion_series_begin(run, 2);
    CHECK(sion_fwrite("x", 1, 1, sid) && sion_series_end(run, sid) && sion_series_close(run));
    CHECK_EQ(restore_by(task, read_up_to_the_end), 2);
    CHECK_EQ(restore_by(task, read_through_the_file), 2);
    treat_as(SMALL);
}

LEVELS_TEST(asking_for_the_boxes_of_others_fetches_none_of_their_data)
{
    treat_as(MANY_BOXES);
    run_and_move(task, "", 0);
    CHECK_EQ(restore_by(task, inquire_of_all), 2);
    CHECK_EQ(temporary_files, 0);
    treat_as(SMALL);
}

LEVELS_TEST(an_open_outside_a_series_refuses_what_it_has_not_fetched_and_goes_on)
{
    const char *node = getenv("SION_NODE");
    CHECK(node && (mkdir(node, 0755) == 0 || errno == EEXIST) && chdir(node) == 0);
    treat_as(MANY_BOXES);
    int sid = sion_paropen_any_mpi("plain", "bw,nodefiles,buddy", comm_of(task));
    CHECK(write_state(task, sid, 2) && sion_parclose(sid));
    sid = sion_paropen_any_mpi("plain", "br,buddy", comm_of(task));
    CHECK_FAILS(read_alone(task, sid), 0, USAGE, "sion_coll_box_read");
    CHECK(inquire_of_all(task, sid) && read_box_of(task, sid) && read_together(task, sid));
    CHECK(sion_parclose(sid) && chdir("..") == 0);
    treat_as(SMALL);
}
