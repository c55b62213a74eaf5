/* siondump: reports what a container holds and how well it uses its space. */
#include <unistd.h>

#include "../common/tool.h"
#include "report.h"

enum { PICTURE = FIRST_LONG_OPTION, LIVE };

static const struct tool siondump = {
    .name = "siondump",
    .options = TOOL_OPTIONS "almMkKSv",
    .long_options = {{"picture", no_argument, NULL, PICTURE}, {"live", no_argument, NULL, LIVE}},
    .synopsis = "FILE",
    .operands = 1,
    .help = "Describe the container FILE: its header, size, checksums, physical files,\n"
            "attributes and arrays.\n\n"
            "  -a             add a table of all chunks of all tasks\n"
            "  -l             give that table in bytes instead of MB\n"
            "  -m             list each task's physical file and place in it\n"
            "  -M             list each physical file's tasks\n"
            "  -k             list the keys of each task, with record counts and sizes\n"
            "  -K             list the records of each task in stored order\n"
            "  -S             give the memory and descriptors that the open container takes\n"
            "  -v             accepted; changes nothing\n"
            "  --picture      draw how full the chunks are, tasks by blocks, to fit the terminal\n"
            "  --live         if FILE is not closed, describe what its writer has flushed\n",
};

struct request {
    bool chunks, in_bytes, by_task, by_file, keys, records, handle;
    bool picture; /* alone, it takes the place of the report, which would crowd it off the screen */
    bool others, live;
};

static bool report(const struct input *in, const struct request *request)
{
    report_header(in);
    if (request->handle && !report_handle(in))
        return false;
    report_usage(in);
    report_checksums(in);
    report_closing(in);
    /* Under the name of an unclosed container, any redundancy is that of the one before. */
    if (!in->is_unclosed && !report_file_states(in->path))
        return false;
    bool arrays_are_sound = report_arrays(in);
    if (request->chunks && !report_chunks(in, request->in_bytes))
        return false;
    if (in->keyval && request->keys && !report_keys(in))
        return false;
    if (in->keyval && request->records && !report_records(in))
        return false;
    return report_files(in, request->by_task, request->by_file) && arrays_are_sound;
}

static bool dump(char *path, const struct request *request)
{
    struct input in;
    if (!input_open_live(&in, path, request->live)) {
        report_file_states(path);
        return false;
    }
    bool reported = (request->picture && !request->others) || report(&in, request);
    if (request->picture)
        report_picture(&in);
    return input_close(&in) && reported;
}

int main(int argc, char **argv)
{
    struct request request = {0};

    tool_start(&siondump, argc, argv);
    tool_ignore_tuning();
    for (int option; (option = tool_next_option());) {
        request.chunks |= option == 'a';
        request.in_bytes |= option == 'l';
        request.by_task |= option == 'm';
        request.by_file |= option == 'M';
        request.keys |= option == 'k';
        request.records |= option == 'K';
        request.handle |= option == 'S';
        request.picture |= option == PICTURE;
        request.live |= option == LIVE;
        request.others |= option != PICTURE && option != LIVE;
    }
    return tool_finish(dump(argv[optind], &request));
}
