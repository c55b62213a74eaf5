/* The parts of the report that list things: chunks, keys, records and physical files. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../common/keys.h"
#include "../common/records.h"
#include "../common/tool.h"
#include "report.h"

enum { CHUNK_RULE = 155, FILE_RULE = 60, ROW_HEAD_WIDTH = 66 };
enum { CHUNKS_PER_LINE = 10, RECORDS_PER_LINE = 5, TASKS_PER_LINE = 16 };

static void print_rule(int width)
{
    for (int column = 0; column < width; column++)
        putchar('-');
    putchar('\n');
}

/* Whether item number `index` needs a label in front of it. If so, it ends the line before. */
static bool starts_line(sion_int64 index, int per_line)
{
    if (index % per_line != 0)
        return false;
    if (index > 0)
        putchar('\n');
    return true;
}

static void print_amount(sion_int64 bytes, bool in_bytes)
{
    if (in_bytes)
        printf("%10lld B", bytes);
    else
        printf("%8.2f MB", megabytes((double)bytes));
}

static void print_chunk_row(const struct input *in, int task, sion_int64 length, int first, int end,
                            bool in_bytes)
{
    printf("Task %02d: size=", task);
    print_amount(length, in_bytes);
    printf(" glblrnk=%4lld #blks=%2lld lsz=", in->global_rank[task], in->chunks[task]);
    print_amount(in->capacity[task], in_bytes);
    putchar(':');
    for (int chunk = first; chunk < end && chunk < in->chunks[task]; chunk++) {
        sion_int64 fill = input_fill(in, task, chunk);
        if (in_bytes)
            printf(" %9lld", fill);
        else
            printf(" %8.2f MB", megabytes((double)fill));
    }
    putchar('\n');
}

bool report_chunks(const struct input *in, bool in_bytes)
{
    /* Every group repeats the lengths, and summing them each time would be quadratic. */
    sion_int64 *lengths = calloc((size_t)in->ntasks, sizeof *lengths);
    if (!lengths)
        return tool_fail("%s: %s", in->path, strerror(errno));
    for (int task = 0; task < in->ntasks; task++)
        lengths[task] = input_length(in, task);

    print_rule(CHUNK_RULE);
    for (int first = 0, end; first < in->blocks; first = end) {
        end = in->blocks - first > CHUNKS_PER_LINE ? first + CHUNKS_PER_LINE : in->blocks;
        printf("%*s", ROW_HEAD_WIDTH, "");
        for (int chunk = first; chunk < end; chunk++)
            printf("    BLK%03d", chunk);
        putchar('\n');
        for (int task = 0; task < in->ntasks; task++)
            print_chunk_row(in, task, lengths[task], first, end, in_bytes);
    }
    print_rule(CHUNK_RULE);
    free(lengths);
    return true;
}

static bool count_record(const struct input *in, int task, const struct record_head *head,
                         void *keys)
{
    return keys_count(keys, head) && records_skip_value(in, task, head);
}

bool report_keys(const struct input *in)
{
    bool ok = true;
    for (int task = 0; ok && task < in->ntasks; task++) {
        struct keys keys = {.entry_size = sizeof(struct key)};
        ok = records_visit(in, task, count_record, &keys);
        sion_int64 index = 0;
        for (const struct key *key = keys.first; ok && key; key = key->next)
            printf("Task %02d: key[%02lld]=%8" PRIu64 ": #blocks=%6lld totalsize=%10lld\n", task,
                   index++, key->id, key->records, key->bytes);
        key_list_free(&keys);
    }
    return ok;
}

static bool print_record(const struct input *in, int task, const struct record_head *head,
                         void *context)
{
    sion_int64 *index = context;
    if (starts_line(*index, RECORDS_PER_LINE))
        printf("Task %02d:", task);
    printf(" [%02lld:k=<%" PRIu64 ">,size=%" PRId64 "]", (*index)++, head->key, head->length);
    return records_skip_value(in, task, head);
}

bool report_records(const struct input *in)
{
    for (int task = 0; task < in->ntasks; task++) {
        sion_int64 index = 0;
        bool ok = records_visit(in, task, print_record, &index);
        if (index > 0)
            putchar('\n');
        if (!ok)
            return false;
    }
    return true;
}

struct place {
    int file, slot, task;
};

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    return a->file != b->file ? a->file - b->file : a->slot - b->slot;
}

static void print_places_by_task(const struct place *places, int count)
{
    for (int i = 0; i < count; i++) {
        if (starts_line(i, TASKS_PER_LINE))
            fputs("  mapping:", stdout);
        printf(" [%05d -> (f%03d,t%03d)]", places[i].task, places[i].file, places[i].slot);
    }
    putchar('\n');
    print_rule(FILE_RULE);
}

static void print_places_by_file(struct place *places, int count)
{
    qsort(places, (size_t)count, sizeof *places, compare_places);
    for (int i = 0, in_file = 0; i < count; i++) {
        if (starts_line(in_file++, TASKS_PER_LINE))
            printf("  file[%03d]:", places[i].file);
        printf(" %2d:%05d", places[i].slot, places[i].task);
        if (i + 1 == count || places[i + 1].file != places[i].file) {
            putchar('\n');
            in_file = 0;
        }
    }
    print_rule(FILE_RULE);
}

static bool print_mapping(const struct input *in, bool by_task, bool by_file)
{
    int count, nfiles;
    sion_int32 *mapping;
    if (!sion_get_mapping(in->sid, &count, &mapping, &nfiles) || count < 1)
        return tool_fail("cannot read the mapping of %s", in->path);

    struct place *places = calloc((size_t)count, sizeof *places);
    if (!places)
        return tool_fail("%s: %s", in->path, strerror(errno));
    for (int task = 0; task < count; task++, mapping += 2)
        places[task] = (struct place){.file = mapping[0], .slot = mapping[1], .task = task};
    if (by_task)
        print_places_by_task(places, count);
    if (by_file)
        print_places_by_file(places, count);
    free(places);
    return true;
}

bool report_files(const struct input *in, bool by_task, bool by_file)
{
    if (!sion_get_file_info(in->sid, 1))
        return true; /* a single file, or a later one of a set, which is opened alone */

    print_rule(FILE_RULE);
    tool_say("number of files:           %d", in->nfiles);
    const sion_file_info_t *info;
    for (int file = 0; (info = sion_get_file_info(in->sid, file)); file++)
        tool_say("file %3d:                    %s", file + 1, info->path);
    print_rule(FILE_RULE);
    return !(by_task || by_file) || print_mapping(in, by_task, by_file);
}
