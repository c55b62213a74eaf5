/* The list of a container's attributes and arrays. What belongs to an array is indented below it.
 */
#include <stdlib.h>

#include <sion_array.h>

#include "../common/records.h"
#include "../common/tool.h"
#include "api/tools.h"
#include "report.h"

static bool print_attribute(const struct input_attribute *attribute, void *label)
{
    tool_say("%-27s%s: %s", (const char *)label, attribute->name,
             words_of_attribute(attribute).text);
    return true;
}

static bool print_boxes(const struct input *in, const char *name, int type)
{
    void *fill;
    sion_int64 boxes = sion_box_count(in->sid, name);
    if (boxes < 0 || !attributes_find_fill(in, name, type, &fill))
        return false;
    tool_say("  boxes:                   %lld%s", boxes, fill ? ", sparse" : "");
    free(fill);
    return true;
}

static bool print_compression(const struct input *in, const char *name)
{
    int64_t written, stored;
    if (!measure_array(in->sid, name, &written, &stored))
        return false;
    if (stored != written)
        tool_say("  compressed:              %lld bytes to %lld, ratio %.2f", (long long)written,
                 (long long)stored, (double)written / (double)stored);
    return true;
}

static bool print_members(const struct input *in, const char *name)
{
    struct record_member it;
    int count;
    for (int index = 0; (count = record_members(in->sid, name, index, &it)) > index; index++)
        tool_say("  member:                  %s: %s at byte %zu%s", it.name,
                 words_of_type(it.type, it.count).text, it.offset,
                 it.big_endian ? ", big-endian" : "");
    return count >= 0;
}

static bool print_array(const struct input *in, const char *name)
{
    int type, ndims;
    sion_int64 shape[SION_MAX_DIMS];
    if (!sion_array_inquire(in->sid, name, &type, &ndims, shape)) {
        tool_say("array:                     %s: unreadable", name);
        return false;
    }
    tool_say("array:                     %s: %s", name, words_of_array(type, ndims, shape).text);
    return print_boxes(in, name, type) && print_compression(in, name) && print_members(in, name) &&
           attributes_visit(in, name, print_attribute, "  attribute:");
}

/* A part knows neither the length of a list nor all the names. */
static bool report_part(const struct input *in)
{
    bool found;
    if (!records_find_arrays(in, &found))
        return false;
    if (found)
        tool_say("arrays:                    not listed: this file has only a part of them");
    return true;
}

bool report_arrays(const struct input *in)
{
    if (in->is_part)
        return report_part(in);
    int count = input_count_arrays(in);
    bool ok = count >= 0 && attributes_visit(in, NULL, print_attribute, "attribute:");
    for (int index = 0; index < count; index++)
        ok &= print_array(in, sion_array_name(in->sid, index));
    return ok;
}
