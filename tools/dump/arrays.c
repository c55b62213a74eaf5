/* The list of a container's arrays: name, type and shape. */
#include <sion_array.h>

#include "../common/records.h"
#include "../common/tool.h"
#include "report.h"

enum { TYPE_TEXT = 32, SHAPE_TEXT = SION_MAX_DIMS * 24 };

static void word_type(char text[TYPE_TEXT], int type)
{
    static const char *const kinds[] = {"int", "uint", "float", "complex"};
    if (type < 0)
        snprintf(text, TYPE_TEXT, "record of %d bytes", SION_TYPE_SIZE(type));
    else
        snprintf(text, TYPE_TEXT, "%s%d", kinds[type / 0x100 - 1], CHAR_BIT * SION_TYPE_SIZE(type));
}

static void word_shape(char text[SHAPE_TEXT], int ndims, const sion_int64 *shape)
{
    for (int dim = 0, used = 0; dim < ndims; dim++)
        used += snprintf(text + used, (size_t)(SHAPE_TEXT - used), "%s%lld", dim ? " x " : ", ",
                         shape[dim]);
}

static bool print_array(const struct input *in, const char *name)
{
    int type, ndims;
    sion_int64 shape[SION_MAX_DIMS];
    char type_text[TYPE_TEXT] = "unreadable", shape_text[SHAPE_TEXT] = "";
    bool readable = sion_array_inquire(in->sid, name, &type, &ndims, shape);
    if (readable) {
        word_type(type_text, type);
        word_shape(shape_text, ndims, shape);
    }
    tool_say("array:                     %s: %s%s", name, type_text, shape_text);
    return readable;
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
    bool ok = count >= 0;
    for (int index = 0; index < count; index++)
        ok &= print_array(in, sion_array_name(in->sid, index));
    return ok;
}
