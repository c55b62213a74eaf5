/* sionverify: reads a whole container and lists its damage. The open checks headers and tables. */
#include <stdlib.h>

#include "../common/checkpoint.h"
#include "../common/copy.h"
#include "../common/coverage.h"
#include "../common/progress.h"
#include "../common/records.h"
#include "../common/tool.h"
#include "api/tools.h"
#include "verify.h"

static const struct tool sionverify = {
    .name = "sionverify",
    .options = TOOL_OPTIONS,
    .synopsis = "FILE",
    .operands = 1,
    .help = "Check the structure and all data of the container FILE and of its redundancy files.\n"
            "List what is damaged or lost, and the arrays that have holes or whose writers\n"
            "disagree. Say how much has checksums. The exit status is 0 only if all is sound.\n"
            "The folder of a series means the checkpoint that a restart would take.\n\n",
};

/* The damage of one stream. Its latest range is held back, since the next may continue it. */
struct damage {
    const char *path;
    int task;
    const char *kind;
    sion_int64 first, end;
    sion_int64 bytes;   /* of all ranges */
    sion_int64 reached; /* by the walk through its records */
    bool has_arrays;
};

static void list_range(const struct damage *damage)
{
    if (damage->end > damage->first)
        tool_say("%s: task %d, bytes %lld to %lld: %s", damage->path, damage->task, damage->first,
                 damage->end - 1, damage->kind);
}

static void add_range(void *context, sion_int64 first, sion_int64 count)
{
    struct damage *damage = context;
    if (first != damage->end) {
        list_range(damage);
        damage->first = first;
    }
    damage->end = first + count;
    damage->bytes += count;
}

static bool read_record(const struct input *in, int task, const struct record_head *head,
                        void *context)
{
    struct damage *damage = context;
    if (!copy_nowhere(in, task, head->length))
        return false;
    damage->reached += (sion_int64)sizeof *head + head->length;
    damage->has_arrays |= record_holds_array(head);
    return true;
}

/* These two fail only if they cannot tell whether the current stream is damaged. */
static bool check_bytes(const struct input *in, struct damage *damage)
{
    damage->kind = "unreadable or failing their checksum";
    bool sound = sion_verify(in->sid, add_range, damage);
    progress_advance(input_length(in, damage->task));
    return sound || damage->bytes ||
           tool_fail("cannot check task %d of %s", damage->task, in->path);
}

static bool check_records(const struct input *in, struct damage *damage)
{
    /* The walk verifies what it reads, so only a damaged stream is read twice. */
    if (records_visit(in, damage->task, read_record, damage))
        return true;
    if (!check_bytes(in, damage))
        return false;
    if (!damage->bytes) {
        damage->kind = "not a whole key-value record";
        add_range(damage, damage->reached, input_length(in, damage->task) - damage->reached);
    }
    return true;
}

static bool check_tasks(const struct input *in, bool *has_arrays)
{
    sion_int64 bytes = 0;
    int tasks = 0;
    progress_start(input_total(in));
    for (int task = 0; task < in->ntasks; task++) {
        if (!input_seek(in, task, 0))
            return false;
        struct damage damage = {.path = input_current_file(in)->path, .task = task};
        if (!(in->keyval ? check_records : check_bytes)(in, &damage))
            return false;
        list_range(&damage);
        bytes += damage.bytes;
        tasks += damage.bytes > 0;
        *has_arrays |= damage.has_arrays;
    }
    tool_say("checksums %s", coverage_of_input(in).text);
    return !tasks || tool_fail("%s is damaged: %lld bytes in %d of %d tasks", in->path, bytes,
                               tasks, in->ntasks);
}

static void list_flaw(const char *flaw, void *unused)
{
    (void)unused;
    tool_say("%s", flaw);
}

static void note_overlap(const char *difference, void *unused)
{
    (void)unused;
    tool_say("note: %s", difference);
}

static bool check_arrays(const struct input *in)
{
    int flaws = judge_arrays(in->sid, list_flaw, NULL);
    if (flaws < 0)
        return tool_fail("cannot check the arrays of %s", in->path);
    if (judge_overlaps(in->sid, note_overlap, NULL) < 0)
        tool_say("note: the overlapping boxes of %s could not be compared", in->path);
    return !flaws || tool_fail("%s is not complete: %d flaw(s) in its arrays and attributes",
                               in->path, flaws);
}

static bool verify(char *path)
{
    struct input in;
    if (!input_open(&in, path))
        return check_redundancy(path, false);
    if (in.was_repaired)
        tool_say("%s was repaired after its writer died, so streams may lack their ends", path);
    bool has_arrays = false, sound = check_tasks(&in, &has_arrays);
    /* Flaws are the writer's doing, so they are no reason to suspect a file or advise a repair. */
    bool complete = !sound || !has_arrays || in.is_part || check_arrays(&in);
    sound = input_close(&in) && sound;
    if (!check_redundancy(path, sound) || !complete)
        return false;
    tool_say("%s: no damage found%s", path,
             in.is_part ? " in this file; the others were not checked" : "");
    return true;
}

int main(int argc, char **argv)
{
    tool_start(&sionverify, argc, argv);
    tool_ignore_tuning();
    setlinebuf(stdout); /* findings come as they are made, and in order with those on stderr */
    tool_next_option(); /* there are only the common ones */
    char *path = container_meant_by(argv[optind]);
    bool ok = path && verify(path);
    free(path);
    return tool_finish(ok);
}
