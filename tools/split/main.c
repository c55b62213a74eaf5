/* sionsplit: writes each stream of a container, or each key of each stream, to a file. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/copy.h"
#include "../common/output.h"
#include "../common/progress.h"
#include "../common/tool.h"
#include "split.h"

static const struct tool sionsplit = {
    .name = "sionsplit",
    .options = TOOL_OPTIONS "d:gv",
    .synopsis = "FILE PREFIX",
    .operands = 2,
    .help = "Write each task of the container FILE to a file of its own: PREFIX00000, ...\n"
            "A key-value container gives a file for each task and key.\n\n"
            "  -d N           pad the task's number to N digits (default 5)\n"
            "  -g             number by global rank instead of position\n"
            "  -v             also give the size of each task\n",
};

struct request {
    const char *prefix;
    int digits;
    bool by_global_rank;
    bool verbose;
};

static int compare_ranks(const void *left, const void *right)
{
    const sion_int64 *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/* Global ranks are labels of the writer's choice. Two tasks with one label would share a file. */
static bool ranks_are_distinct(const struct input *in)
{
    size_t count = (size_t)in->ntasks;
    sion_int64 *ranks = malloc(count * sizeof *ranks);
    if (!ranks)
        return tool_fail("%s: %s", in->path, strerror(errno));
    memcpy(ranks, in->global_rank, count * sizeof *ranks);
    qsort(ranks, count, sizeof *ranks, compare_ranks);

    bool distinct = true;
    for (size_t i = 1; distinct && i < count; i++)
        if (ranks[i] == ranks[i - 1])
            distinct = tool_fail("several tasks of %s have the global rank %lld: split without -g",
                                 in->path, ranks[i]);
    free(ranks);
    return distinct;
}

static bool write_task(const struct input *in, int task, const struct request *request)
{
    char name[PATH_MAX];
    sion_int64 number = request->by_global_rank ? in->global_rank[task] : task;
    if (snprintf(name, PATH_MAX, "%s%0*lld", request->prefix, request->digits, number) >= PATH_MAX)
        return tool_fail("%s: %s", request->prefix, strerror(ENAMETOOLONG));
    if (request->verbose)
        tool_say("task %d: %lld bytes", task, input_length(in, task));
    if (in->keyval)
        return split_by_key(in, task, name);

    struct output out;
    return split_create(&out, name, in) && output_close(&out, copy_stream(in, task, &out.sink));
}

static bool write_files(const struct input *in, const struct request *request)
{
    if (request->by_global_rank && !ranks_are_distinct(in))
        return false;
    progress_start(input_total(in));
    for (int task = 0; task < in->ntasks; task++)
        if (!write_task(in, task, request))
            return false;
    return true;
}

static bool split(char *path, const struct request *request)
{
    struct input in;
    if (!input_open(&in, path))
        return false;
    bool written = write_files(&in, request);
    return input_close(&in) && written;
}

int main(int argc, char **argv)
{
    struct request request = {.digits = 5};

    tool_start(&sionsplit, argc, argv);
    for (int option; (option = tool_next_option());) {
        if (option == 'd')
            request.digits = tool_option_number(0, NAME_MAX);
        else if (option == 'g')
            request.by_global_rank = true;
        else if (option == 'v')
            request.verbose = true;
    }
    request.prefix = argv[optind + 1];
    return tool_finish(split(argv[optind], &request));
}
