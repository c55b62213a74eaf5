/* siondefrag: rewrites a container so that each task has one chunk, just large enough. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/tools.h"
#include "base/error.h"
#include "common/copy.h"
#include "common/names.h"
#include "common/output.h"
#include "common/progress.h"
#include "common/records.h"
#include "common/tool.h"

static const struct tool siondefrag = {
    .name = "siondefrag",
    .options = TOOL_OPTIONS "q:Q:n:v",
    .synopsis = "FILE NEWFILE",
    .operands = 2,
    .help = "Copy the container FILE to NEWFILE, giving each task one chunk that fits its data.\n"
            "An existing NEWFILE is replaced only once the copy is complete.\n\n"
            "  -q N           block size of NEWFILE in bytes (default: that of FILE);\n"
            "                 -q 1 leaves no gaps at all\n"
            "  -Q N           the same in MiB\n"
            "  -n N           number of physical files to write (default 1)\n"
            "  -v             report each task\n",
};

enum { MIB = 1 << 20 };

/* The new container. */
struct target {
    struct sink sink;
    char *path;
    sion_int32 fsblksize; /* 0: as the input */
    int nfiles;
    bool verbose;
    int sid;
};

static bool cannot_write(const struct target *target)
{
    return tool_fail("cannot write to %s", target->path);
}

static bool append(struct sink *sink, const void *data, size_t size)
{
    const struct target *target = (struct target *)sink;
    return sion_fwrite(data, 1, size, target->sid) == size || cannot_write(target);
}

struct name_check {
    const struct input *in;
    bool is_refused;
};

static int check_name(const char *path, void *context)
{
    struct name_check *check = context;
    check->is_refused = !output_replaceable(path, check->in);
    return check->is_refused;
}

/* Whether every file that the replacement may write or remove can be spared. */
static bool names_are_free(const struct target *target, const struct input *in)
{
    struct name_check check = {in, false};
    return visit_names(target->path, target->nfiles, check_name, &check) ||
           (!check.is_refused && tool_fail("cannot create %s", error_last_raw()));
}

static bool target_allowed(const struct target *target, const struct input *in)
{
    if (target->nfiles > in->ntasks)
        return tool_fail("cannot spread the %d tasks of %s over %d files", in->ntasks, in->path,
                         target->nfiles);
    return names_are_free(target, in) && records_arrays_are_whole(in);
}

/* An incomplete copy is never closed: that would put it in the place of the previous output. */
static void abandon_target(const struct target *target)
{
    for (int file = 0; file < target->nfiles; file++) {
        char pending[PATH_MAX];
        if (locate_file(target->path, file, true, pending))
            output_discard(pending);
    }
}

static bool describe_tasks(const struct input *in, sion_int64 *sizes, int *ranks)
{
    for (int task = 0; task < in->ntasks; task++) {
        sion_int64 rank = in->global_rank[task];
        if (rank < INT_MIN || rank > INT_MAX)
            return tool_fail("the global rank %lld of task %d of %s is out of range", rank, task,
                             in->path);
        ranks[task] = (int)rank;
        sizes[task] = input_length(in, task);
    }
    return true;
}

static bool open_target(struct target *target, const struct input *in, sion_int64 *sizes,
                        int *ranks)
{
    /* An earlier output must not give way to one that a power cut could still lose. */
    bool replaces = access(target->path, F_OK) == 0;
    char mode[64];
    snprintf(mode, sizeof mode, "bw,atomic%s,endianness=%s%s", replaces ? "" : ",sync=no",
             sion_get_file_endianness(in->sid) ? "big" : "little", in->keyval ? ",keyval" : "");

    int ntasks = in->ntasks;
    if (!target->fsblksize)
        target->fsblksize = in->fsblksize;
    target->sid = sion_open(target->path, mode, &ntasks, &target->nfiles, &sizes,
                            &target->fsblksize, &ranks, NULL);
    return target->sid >= 0 || tool_fail("cannot create %s", target->path);
}

static bool create_target(struct target *target, const struct input *in)
{
    sion_int64 *sizes = calloc((size_t)in->ntasks, sizeof *sizes);
    int *ranks = calloc((size_t)in->ntasks, sizeof *ranks);
    bool ok = sizes && ranks
                  ? describe_tasks(in, sizes, ranks) && open_target(target, in, sizes, ranks)
                  : tool_fail("%s: %s", in->path, strerror(ENOMEM));
    free(sizes);
    free(ranks);
    return ok;
}

/* Records are not copied as bytes, since their heads must be in the byte order of the new file's
 * header, which is this host's. Nor with sion_fwrite_key, which wants a whole value in memory.
 * Each must keep its offset in the stream, by which a summary of the arrays refers to it. */
static bool copy_record(const struct input *in, int task, const struct record_head *head,
                        void *sink)
{
    return append(sink, head, sizeof *head) && copy_bytes(in, task, head->length, sink);
}

static bool copy_tasks(const struct input *in, struct target *target)
{
    tool_say("copying %d tasks, %lld bytes, from %s to %s", in->ntasks, input_total(in), in->path,
             target->path);
    if (in->keyval && !write_records_raw(target->sid))
        return cannot_write(target);
    progress_start(input_total(in));
    for (int task = 0; task < in->ntasks; task++) {
        if (target->verbose)
            tool_say("task %d: %lld bytes from %lld chunk(s)", task, input_length(in, task),
                     in->chunks[task]);
        if (!sion_seek(target->sid, task, SION_CURRENT_BLK, SION_CURRENT_POS))
            return cannot_write(target);
        if (!(in->keyval ? records_visit(in, task, copy_record, &target->sink)
                         : copy_stream(in, task, &target->sink)))
            return false;
    }
    return true;
}

static bool defragment(char *path, struct target *target)
{
    struct input in;
    if (!input_open(&in, path))
        return false;
    if (!target_allowed(target, &in) || !create_target(target, &in)) {
        input_close(&in);
        return false;
    }
    if (in.was_repaired)
        tool_note("warning: %s was repaired, which its copy will not show", path);
    bool copied = copy_tasks(&in, target);
    bool sound = input_close(&in);
    if (!copied || !sound) {
        abandon_target(target);
        return false;
    }
    if (!sion_close(target->sid))
        return cannot_write(target);
    tool_say("wrote %s: %d physical file(s), block size %d", target->path, target->nfiles,
             target->fsblksize);
    return true;
}

int main(int argc, char **argv)
{
    struct target target = {.sink = {append}, .nfiles = 1};

    tool_start(&siondefrag, argc, argv);
    tool_ignore_tuning();
    for (int option; (option = tool_next_option());) {
        if (option == 'q')
            target.fsblksize = tool_option_number(1, INT_MAX);
        else if (option == 'Q')
            target.fsblksize = tool_option_number(1, INT_MAX / MIB) * MIB;
        else if (option == 'n')
            target.nfiles = tool_option_number(1, INT_MAX);
        else if (option == 'v')
            target.verbose = true;
    }
    target.path = argv[optind + 1];
    return tool_finish(defragment(argv[optind], &target));
}
