/* Each trial writes a container twice. The second open is refused and harms nothing, or every word
 * shows its effect and every kind of reader gets the model's bytes. */
#include <stdatomic.h>
#include <unistd.h>

#include "../support/fault.h"
#include "../support/waiting.h"
#include "model.h"

enum reader { AS_WRITTEN, SERIALLY, BY_RANK, ON_ANY_RANKS, READERS };
enum { FOR_LOSS = 100, FOR_LIVE = 150 };

static const char *const reader_names[] = {"the writer's open", "sion_open", "sion_open_rank",
                                           "sion_paropen_any_mpi"};

static _Thread_local bool is_task;
static atomic_int syncs, background_writes;

static void count_call(const char *call, int synced)
{
    syncs += synced >= 0;
    background_writes += !is_task && strstr(call, "pwrite");
}

static bool exists(struct path path)
{
    return access(path.text, F_OK) == 0;
}

static void check_stream(const struct trial *trial, int sid, int stream, int generation)
{
    struct bytes got = read_stream(sid), wanted = modelled(trial, stream, generation, ROUNDS);
    if (CHECK_EQ(got.size, wanted.size))
        CHECK(are_equal(&got, &wanted));
}

static void check_streams(const struct trial *trial, int sid, int generation)
{
    for (int stream = 0; stream < trial->streams; stream++)
        if (CHECK(sion_seek(sid, stream, 0, 0)))
            check_stream(trial, sid, stream, generation);
}

static bool can_read(const struct task *task, enum reader reader)
{
    if (reader == ON_ANY_RANKS)
        return task->kind->id & (ON_MPI | ON_MAPPED_MPI);
    return reader != AS_WRITTEN || task->kind != &serial_kind;
}

static void read_by_rank(const struct trial *trial, const char *mode, int stream, int generation)
{
    sion_int64 chunksize;
    sion_int32 fsblksize;
    int rank = stream, sid = sion_open_rank(NAME, mode, &chunksize, &fsblksize, &rank, NULL);
    if (CHECK(sid >= 0)) {
        check_stream(trial, sid, stream, generation);
        CHECK(sion_close(sid));
    }
}

static void read_back(const struct task *task, enum reader reader, const char *mode, int generation)
{
    const struct trial *trial = task->argument;
    int sid;
    if (reader == AS_WRITTEN) {
        struct opening opening = reading(NAME);
        opening.mode = mode;
        if (CHECK((sid = open_as(task, opening)) >= 0)) {
            check_stream(trial, sid, task->rank, generation);
            CHECK(closes(task, sid));
        }
    } else if (reader == ON_ANY_RANKS) {
        if (CHECK((sid = open_on_any_ranks(task, mode)) >= 0)) {
            check_streams(trial, sid, generation);
            CHECK(sion_parclose(sid));
        }
    } else if (task->rank == 0 && reader == SERIALLY) {
        if (CHECK((sid = open_all_streams(NAME, mode)) >= 0)) {
            check_streams(trial, sid, generation);
            CHECK(sion_close(sid));
        }
    } else if (task->rank == 0) {
        for (int stream = 0; stream < trial->streams; stream++)
            read_by_rank(trial, mode, stream, generation);
    }
    team_barrier(task);
}

/* This also waits for a staged container, on all tasks. */
static void check_generation(const struct task *task, int generation)
{
    read_back(task, can_read(task, AS_WRITTEN) ? AS_WRITTEN : SERIALLY, "br", generation);
}

static void check_layout(const struct trial *trial, int sid)
{
    int ntasks, blocks, nfiles;
    sion_int64 stride, table, *sizes, *ranks, *counts, *fills;
    sion_int32 *mapping;
    CHECK_EQ(sion_get_number_of_files(sid), trial->files);
    if (trial->files > 1 && CHECK(sion_get_mapping(sid, &ntasks, &mapping, &nfiles)))
        for (size_t stream = 0; stream < (size_t)trial->streams; stream++)
            CHECK_EQ(mapping[2 * stream], file_of(trial, (int)stream));

    if (has(trial, ANY_SIZE) || !CHECK(sion_get_locations(sid, &ntasks, &blocks, &stride, &table,
                                                          &sizes, &ranks, &counts, &fills)))
        return;
    for (int stream = 0; stream < trial->streams; stream++) {
        bool last = true;
        for (int other = stream + 1; other < trial->streams; other++)
            last &= file_of(trial, other) != file_of(trial, stream);
        if (has(trial, PACKED) && !has(trial, MERGE) && !last)
            CHECK_EQ(sizes[stream], request_of(stream));
        else if (!has(trial, PACKED) && !(trial->asked & BUDDY))
            CHECK_EQ(sizes[stream], BLOCK);
    }
}

static int redundancy_layers(const struct trial *trial)
{
    return has(trial, PARITY) ? trial->parities : has(trial, BUDDY) ? trial->copies : 0;
}

static void check_effects_in_files(const struct trial *trial)
{
    for (int file = 0; file < trial->files; file++) {
        CHECK(exists(stored_file(trial, -1, file)));
        for (int copy = 0; copy < PROCESSES; copy++)
            CHECK_EQ(exists(stored_file(trial, copy, file)), copy < redundancy_layers(trial));
    }
    CHECK_EQ(count_files(has(trial, ROUTER) ? NAME "*" : "routed/*"), 0);
    CHECK_EQ(count_files("*.sion-*") + count_files("routed/*.sion-*"), 0);
    CHECK_EQ(count_files("local/*") > 0, has(trial, KEEPSTAGED));

    int sid = open_all_streams(NAME, "br");
    if (!CHECK(sid >= 0))
        return;
    CHECK_EQ(sion_get_keyval_mode(sid) == SION_KEYVAL_INLINE, has(trial, KEYVAL));
    CHECK_EQ(sion_get_file_endianness(sid),
             has(trial, BIG | LITTLE) ? has(trial, BIG) : sion_get_endianness());
    const sion_file_info_t *info;
    for (int file = 0; (info = sion_get_file_info(sid, file)); file++)
        if (has(trial, NOCHECKSUM))
            CHECK_EQ(info->covered_bytes, 0);
        else if (has(trial, CHECKSUM) || !has(trial, OWN_IO))
            CHECK_EQ(info->covered_bytes, info->data_bytes);
        else
            CHECK(info->covered_bytes > 0);
    check_layout(trial, sid);
    CHECK(sion_close(sid));
}

/* A process does so once, which may have been in an earlier trial. */
static bool has_warned_of_buddy(void)
{
    static bool has_warned;
    return has_warned |= was_printed("SION_WARNING") && was_printed("buddy");
}

static bool has_complained(const struct trial *trial)
{
    return has(trial, STATS) ? was_printed("SION_WARNING") || was_printed("SION_ERROR")
                             : was_printed("SION_");
}

static void check_warnings(const struct trial *trial)
{
    if (has(trial, QUIET))
        CHECK(!has_complained(trial));
    else if (trial->asked & BUDDY && !has(trial, BUDDY))
        CHECK(has_warned_of_buddy());
    else if (trial->kind->id & ON_UNMAPPED && trial->asked & PACKED && !has(trial, PACKED))
        CHECK(was_printed("SION_WARNING") && was_printed("packed"));
    else if (!(has(trial, BUDDY) && trial->kind->id == ON_GENERIC))
        CHECK(!has_complained(trial));
}

/* A close would write what the thread has not yet come to, so the thread is given time. */
static void await_background_write(int earlier_writes)
{
    AWAIT(background_writes > earlier_writes);
}

static void check_stats(const struct trial *trial)
{
    enum { RECORD_HEAD_BYTES = 16 };
    size_t bytes = has(trial, KEYVAL) ? (size_t)trial->streams * ROUNDS * RECORD_HEAD_BYTES : 0;
    for (int stream = 0; stream < trial->streams; stream++)
        bytes += modelled(trial, stream, 2, ROUNDS).size - modelled(trial, stream, 2, 0).size;
    CHECK(was_printed(path_of("SION_STATS: " NAME ": wrote %zu bytes", bytes).text));
}

/* The writer holds its lock meanwhile. Staged files are out of a reader's sight. */
static void read_live(const struct task *task, int sid)
{
    const struct trial *trial = task->argument;
    CHECK(flush_streams(task, trial, sid));
    team_barrier(task);
    for (enum reader reader = 0; reader < READERS && !has(trial, STAGE); reader++) {
        at_case("%s: live, by %s", trial->title, reader_names[reader]);
        if (can_read(task, reader))
            read_back(task, reader, "br,live", 2);
    }
    at_case("%s", trial->title);
}

static void finish_writing(const struct task *task, int sid, uint64_t previous)
{
    const struct trial *trial = task->argument;
    int earlier_writes = background_writes, earlier_syncs = syncs;
    team_barrier(task);
    CHECK(write_rounds(task, trial, sid, 2, 0, ROUNDS));
    /* Packed data waits for the close, and small writes follow the program into its FILE. Others
     * are gathered until one lies apart, which is certain for the last stream of a shared file,
     * if its chunks are small. */
    if (has(trial, ASYNC) && !has(trial, PACKED | OWN_IO | ANY_SIZE) && trial->files < PROCESSES &&
        task->rank == task->size - 1)
        await_background_write(earlier_writes);
    team_barrier(task);
    if (task->rank == 0 && has(trial, ATOMIC | STAGE))
        CHECK(hash_of_files(stored_file(trial, -1, 0).text) == previous);
    if (task->rank == 0)
        CHECK_EQ(count_files("local/*") > 0, has(trial, STAGE));
    team_barrier(task);
    if (draw(trial, FOR_LIVE, 2)) /* the others close without a flush */
        read_live(task, sid);
    CHECK(closes(task, sid));
    if (has(trial, STATS) && task->rank == 0)
        check_stats(trial);
    if (has(trial, SYNC))
        CHECK(team_sum(task, syncs - earlier_syncs) > 0);
}

/* With buddy, a file and all its copies but one. With parity=M, all that M nodes hold. */
static void lose_files(const struct trial *trial, int lost)
{
    if (has(trial, BUDDY))
        for (int copy = -1; copy < trial->copies - 1; copy++)
            unlink(stored_file(trial, copy, lost).text);
    for (int node = 0; node < trial->parities; node++)
        for (int layer = -1; layer < trial->parities; layer++)
            CHECK_EQ(unlink(stored_file(trial, layer, (lost + node) % trial->files).text), 0);
}

/* Each reader in turn meets the greatest loss that it must survive. */
static void survive_losses(const struct task *task)
{
    const struct trial *trial = task->argument;
    for (enum reader reader = 0; reader < READERS; reader++) {
        if (!can_read(task, reader))
            continue;
        at_case("%s: restart by %s", trial->title, reader_names[reader]);
        int lost = draw(trial, FOR_LOSS + (int)reader, trial->files);
        if (task->rank == 0)
            lose_files(trial, lost);
        team_barrier(task);
        read_back(task, reader, trial->read_mode, 2);
        bool is_back = task->rank != 0 || CHECK(exists(stored_file(trial, -1, lost)));
        if (team_sum(task, !is_back) > 0)
            return;
        /* Under a router, lost parity is not made again. */
        if (has(trial, PARITY) && has(trial, ROUTER))
            break;
    }
    read_back(task, SERIALLY, "br", 2);
}

static void try_pair(const struct task *task)
{
    const struct trial *trial = task->argument;
    is_task = true;
    at_case("%s", trial->title);
    int sid = open_writer(task, trial, trial->first_mode);
    if (!CHECK(sid >= 0))
        return;
    CHECK(write_rounds(task, trial, sid, 1, 0, ROUNDS));
    CHECK(closes(task, sid));
    if (has(trial, STAGE))
        check_generation(task, 1);
    uint64_t previous = 0;
    if (task->rank == 0) {
        previous = hash_of_files(stored_file(trial, -1, 0).text);
        if (trial->kind->id & ON_MAPPED)
            has_warned_of_buddy();
        CHECK_EQ(ftruncate(STDERR_FILENO, 0), 0);
    }
    team_barrier(task);

    sid = open_writer(task, trial, trial->mode);
    if (sid < 0) {
        if (CHECK(may_be_refused(trial)))
            CHECK(explains_refusal(trial, sion_last_error()));
        check_generation(task, 1);
        return;
    }
    if (!CHECK(!must_be_refused(trial))) {
        closes(task, sid);
        return;
    }
    finish_writing(task, sid, previous);
    for (enum reader reader = 0; reader < READERS; reader++) {
        at_case("%s: %s", trial->title, reader_names[reader]);
        if (can_read(task, reader))
            read_back(task, reader, trial->read_mode, 2);
    }
    at_case("%s", trial->title);
    if (task->rank == 0) {
        check_effects_in_files(trial);
        check_warnings(trial);
    }
    if (has(trial, BUDDY | PARITY))
        survive_losses(task);
}

static void run_pair(const struct trial *trial)
{
    fault_observe(count_call);
    run_tasks(trial, try_pair);
    fault_observe(NULL);
}

KIND_TEST(each_pair_works_or_is_refused, ON_ALL)
{
    for_each_trial(kind, run_pair);
}

KIND_TEST(each_serial_pair_works_or_is_refused, ON_GENERIC)
{
    (void)kind;
    for_each_trial(&serial_kind, run_pair);
}
