/* Writes a generation, and finds out which one a name holds. */
#include "checkpoint.h"

#include <errno.h>

enum generation generation_of_stream(int sid, int rank)
{
    unsigned char byte = 0;
    CHECK(sion_fread(&byte, 1, 1, sid) == 1 && sion_seek(sid, SION_CURRENT_RANK, 0, 0));
    for (enum generation generation = FIRST; generation <= FOURTH; generation++)
        if (byte == payload_byte(payload_of(generation, rank), 0))
            return generation;
    return NO_GENERATION;
}

struct attempt try_to_write(const struct task *task, const struct checkpoint *checkpoint)
{
    FILE *fp = NULL;
    use_client(task->rank);
    struct opening opening = writing(task, CHECKPOINT, checkpoint->mode, checkpoint->nfiles);
    opening.fp = checkpoint->raw ? &fp : NULL;
    int sid = open_as(task, opening);
    bool complete = sid >= 0 && put_sample(sid, payload_of(checkpoint->generation, task->rank), fp);
    bool closed = sid >= 0 && task->kind->close(sid) == 1;
    use_client(0);
    return (struct attempt){team_sum(task, complete), closed};
}

void write_generation(const struct task *task)
{
    struct attempt attempt = try_to_write(task, task->argument);
    if (!CHECK(attempt.closed && attempt.complete == task->size))
        abort();
}

void write_checkpoint(const struct kind *kind, struct checkpoint checkpoint)
{
    if (checkpoint.mode)
        run_team(kind, TASKS, write_generation, &checkpoint);
}

static enum generation read_serially(const char *name)
{
    int sid = open_serially(name);
    if (sid < 0) {
        check_message(name, strerror(ENOENT), __FILE__, __LINE__);
        return NO_GENERATION;
    }
    enum generation generation = generation_of_stream(sid, 0);
    for (int rank = 0; rank < TASKS; rank++)
        CHECK(select_stream(sid, rank) && holds_sample(sid, payload_of(generation, rank)));
    CHECK_EQ(sion_close(sid), 1);

    sid = open_one_rank(name, TASKS - 1);
    CHECK(holds_sample(sid, payload_of(generation, TASKS - 1)));
    CHECK_EQ(sion_close(sid), 1);
    return generation;
}

struct finding {
    const char *name;
    enum generation generation;
};

static void read_in_parallel(const struct task *task)
{
    const struct finding *found = task->argument;
    use_client(task->rank);
    int sid = open_as(task, reading(found->name));
    if (found->generation == NO_GENERATION) {
        CHECK_EQ(sid, -1);
    } else {
        CHECK(holds_sample(sid, payload_of(found->generation, task->rank)));
        CHECK_CLOSES(task, sid);
    }
    use_client(0);
}

enum generation generation_at(const struct kind *kind, const char *name)
{
    use_client(1);
    int mine = world.rank == 0 ? (int)read_serially(name) : 0;
    use_client(0);
    struct finding found = {name, world_sum(mine)};
    run_team(kind, TASKS, read_in_parallel, &found);
    return found.generation;
}
