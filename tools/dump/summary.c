/* The part of the report that every container gets: header, totals and checksums. */
#include "../common/coverage.h"
#include "../common/tool.h"
#include "report.h"

static const char *byte_order(int big)
{
    return big ? "big" : "little";
}

void report_header(const struct input *in)
{
    const sion_file_info_t *file = sion_get_file_info(in->sid, 0);
    int keyval = sion_get_keyval_mode(in->sid);
    int major, minor, patch, format;
    sion_get_version(&major, &minor, &patch, &format);

    tool_say("sid:                       %d", in->sid);
    tool_say("filename:                  %-30s", in->path);
    tool_say("prefix:                    %-30s", file->prefix);
    tool_say("number of tasks:           %d", in->ntasks);
    tool_say("current endianness:        %s", byte_order(sion_get_endianness()));
    tool_say("file endianness:           %s", byte_order(sion_get_file_endianness(in->sid)));
    tool_say("filesystem blocksize:      %d bytes (%6.2f MB)", in->fsblksize,
             megabytes(in->fsblksize));
    tool_say("file set:                  %s", in->nfiles > 1 ? "Yes" : "No");
    tool_say("file number:               %d", file->filenumber);
    tool_say("number of files:           %d", in->nfiles);
    tool_say("flag1:                     %lld (%d+%d)", file->flag1, (int)(file->flag1 >> 32),
             (int)file->flag1);
    tool_say("flag2:                     %lld", file->flag2);
    tool_say("keyval:                    %d (%s)", keyval, sion_keyval_type_to_str(keyval));
    tool_say("file format version:       %d", file->format);
    tool_say("file SIONlib version:      %d.%dp%d (current %d.%dp%d)", file->library_version / 1000,
             file->library_version % 1000, file->patch_level, major, minor, patch);
    tool_say("number of blocks:           %d", in->blocks);
}

bool report_handle(const struct input *in)
{
    int bytes, descriptors;
    if (sion_get_sizeof(in->sid, &bytes, &descriptors) != SION_SUCCESS)
        return tool_fail("cannot measure the handle of %s", in->path);
    tool_say("sizeof internal struct:    %d bytes %d file descriptors", bytes, descriptors);
    return true;
}

/* Sizes are doubles, which are exact up to 8 PiB. Integers could overflow, since a file's size
 * does not bound the capacity of the chunks that it lacks. */
struct tally {
    sion_int64 count;
    double bytes;
};

struct usage {
    double capacity, data;
    struct tally full, partial, empty;        /* chunks */
    struct tally full_blocks, partial_blocks; /* of the file system */
};

static void add(struct tally *tally, sion_int64 count, sion_int64 bytes_each)
{
    tally->count += count;
    tally->bytes += (double)count * (double)bytes_each;
}

static void add_task(struct usage *usage, const struct input *in, int task)
{
    sion_int64 capacity = in->capacity[task];

    for (int chunk = 0; chunk < in->chunks[task]; chunk++) {
        sion_int64 fill = input_fill(in, task, chunk), rest = fill % in->fsblksize;
        usage->capacity += (double)capacity;
        usage->data += (double)fill;
        if (fill == 0)
            add(&usage->empty, 1, capacity);
        else
            add(fill == capacity ? &usage->full : &usage->partial, 1, fill);
        add(&usage->full_blocks, fill / in->fsblksize, in->fsblksize);
        add(&usage->partial_blocks, rest > 0, rest);
    }
    add(&usage->empty, in->blocks - in->chunks[task], capacity);
}

static void print_size(const char *label, double bytes)
{
    tool_say("%-38s %12.0f bytes  (%8.2f MB)", label, bytes, megabytes(bytes));
}

static void print_chunks(const char *label, struct tally chunks)
{
    tool_say("%-38s %12.0f bytes  (%8.2f MB) #%7lld", label, chunks.bytes, megabytes(chunks.bytes),
             chunks.count);
}

static void print_blocks(const char *label, struct tally blocks)
{
    tool_say("%-38s %12.0f bytes  (%8.2f MB, %lld blocks)", label, blocks.bytes,
             megabytes(blocks.bytes), blocks.count);
}

/* The percentages do not all end in the same column. */
static void print_percentage(const char *label, int width, double part, double whole)
{
    if (whole > 0)
        tool_say("%-38s %*.6f%%", label, width, part / whole * 100);
}

void report_usage(const struct input *in)
{
    struct usage usage = {0};
    for (int task = 0; task < in->ntasks; task++)
        add_task(&usage, in, task);

    struct tally used = {0}, partial = usage.partial_blocks;
    add(&used, usage.full_blocks.count + partial.count, in->fsblksize);
    double partial_room = (double)partial.count * in->fsblksize;

    print_size("size of chunks:", usage.capacity);
    print_size("datasize in file (aggr.):", usage.data);
    print_chunks("size of full chunks:", usage.full);
    print_chunks("size of partly filled chunks:", usage.partial);
    print_chunks("size of empty chunks:", usage.empty);
    print_size("overhead compared to task-local file:", usage.capacity - usage.data);
    print_percentage("file usage (user data/chunk size):", 12, usage.data, usage.capacity);
    print_blocks("fsblocks, size of used blocks:", used);
    print_blocks("fsblocks, size of fully used blocks:", usage.full_blocks);
    tool_say("%-38s %12.0f bytes of %12.0f bytes (%6.2f MB of %6.2f MB, %lld blocks)",
             "fsblocks, size of partly used blocks:", partial.bytes, partial_room,
             megabytes(partial.bytes), megabytes(partial_room), partial.count);
    print_percentage("fsblocks, used fsblocks/chunk size:", 13, used.bytes, usage.capacity);
    print_percentage("fsblocks, user data/used blocks:", 13, usage.data, used.bytes);
}

void report_checksums(const struct input *in)
{
    tool_say("checksums:                 %s", coverage_of_input(in).text);
    const sion_file_info_t *file;
    for (int index = 0; (file = sion_get_file_info(in->sid, index)); index++)
        tool_say("physical file:             %s; checksums %s", file->path,
                 coverage_of_file(file).text);
}
