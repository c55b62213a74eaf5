/* sioncat: copies the streams of a container, or a part of them, to stdout or to a file. */
#include <limits.h>
#include <unistd.h>

#include "common/copy.h"
#include "common/output.h"
#include "common/progress.h"
#include "common/tool.h"

enum { LIVE = FIRST_LONG_OPTION };

static const struct tool sioncat = {
    .name = "sioncat",
    .options = TOOL_OPTIONS "t:b:o:v",
    .long_options = {{"live", no_argument, NULL, LIVE}},
    .synopsis = "FILE",
    .operands = 1,
    .help = "Copy the data in the container FILE to standard output, task after task.\n\n"
            "  -t N           only task N, counted from 0\n"
            "  -b N           only chunk N of each task, counted from 0\n"
            "  -o OUT         write to the file OUT instead, replacing it\n"
            "  -v             say what is copied, on standard error\n"
            "  --live         if FILE is not closed, copy what its writer has flushed\n",
};

enum { ALL = -1 };

struct request {
    int task, chunk; /* a number, or ALL */
    const char *output;
    bool verbose, live;
};

static bool wants_task(const struct request *request, int task)
{
    return request->task == ALL || request->task == task;
}

static bool has_chunk(const struct input *in, int task, int chunk)
{
    return chunk == ALL || chunk < in->chunks[task];
}

static sion_int64 bytes_of(const struct input *in, int task, int chunk)
{
    return chunk == ALL ? input_length(in, task) : input_fill(in, task, chunk);
}

static bool lacks_chunk(const struct input *in, int task, int chunk)
{
    return tool_fail("task %d of %s has no chunk %d: its last is %lld", task, in->path, chunk,
                     in->chunks[task] - 1);
}

/* Comes before the output is opened, so that a slip in a number destroys nothing. */
static bool selects_something(const struct input *in, const struct request *request)
{
    if (request->task >= in->ntasks)
        return tool_fail("%s has no task %d: its last is %d", in->path, request->task,
                         in->ntasks - 1);
    if (request->task != ALL && !has_chunk(in, request->task, request->chunk))
        return lacks_chunk(in, request->task, request->chunk);
    return request->chunk < in->blocks || tool_fail("no task of %s has a chunk %d: the last is %d",
                                                    in->path, request->chunk, in->blocks - 1);
}

static sion_int64 selected_bytes(const struct input *in, const struct request *request)
{
    sion_int64 bytes = 0;
    for (int task = 0; task < in->ntasks; task++)
        if (wants_task(request, task))
            bytes += bytes_of(in, task, request->chunk);
    return bytes;
}

/* A task that lacks the chunk is reported, and sets *gaps; the others are still copied. */
static bool copy_selection(const struct input *in, const struct request *request,
                           struct output *out, bool *gaps)
{
    int chunk = request->chunk;

    if (request->verbose)
        tool_note("copying from %s (%d tasks) to %s", in->path, in->ntasks,
                  out->path ? out->path : "standard output");
    if (!isatty(out->fd)) /* the line would land in the middle of the data */
        progress_start(selected_bytes(in, request));

    for (int task = 0; task < in->ntasks; task++) {
        if (!wants_task(request, task))
            continue;
        if (!has_chunk(in, task, chunk)) {
            lacks_chunk(in, task, chunk);
            *gaps = true;
            continue;
        }
        if (request->verbose)
            tool_note("task %d: %lld bytes", task, bytes_of(in, task, chunk));
        if (!(chunk == ALL ? copy_stream(in, task, &out->sink)
                           : copy_chunk(in, task, chunk, &out->sink)))
            return false;
    }
    return true;
}

static bool cat(char *path, const struct request *request)
{
    struct input in;
    struct output out;
    bool gaps = false;

    if (!input_open_live(&in, path, request->live))
        return false;
    if (!selects_something(&in, request) || !output_open(&out, request->output, &in)) {
        input_close(&in);
        return false;
    }
    bool copied = copy_selection(&in, request, &out, &gaps);
    bool sound = input_close(&in);
    return output_close(&out, copied && sound) && !gaps;
}

int main(int argc, char **argv)
{
    struct request request = {.task = ALL, .chunk = ALL};

    tool_start(&sioncat, argc, argv);
    for (int option; (option = tool_next_option());) {
        if (option == 't')
            request.task = tool_option_number(0, INT_MAX);
        else if (option == 'b')
            request.chunk = tool_option_number(0, INT_MAX);
        else if (option == 'o')
            request.output = optarg;
        else if (option == 'v')
            request.verbose = true;
        else if (option == LIVE)
            request.live = true;
    }
    return tool_finish(cat(argv[optind], &request));
}
