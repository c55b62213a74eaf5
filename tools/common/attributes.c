/* Attributes are loaded one at a time, since each may have megabytes. */
#include "attributes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <sion_array.h>

#include "tool.h"

static bool load(const struct input *in, const char *array, int index, struct input_attribute *it)
{
    *it = (struct input_attribute){0};
    it->name = sion_attr_name(in->sid, array, index, &it->type);
    if (!it->name || (it->count = sion_attr_read(in->sid, array, it->name, it->type, 0, NULL)) < 0)
        return false;
    it->values = calloc((size_t)(it->count * SION_TYPE_SIZE(it->type)) + 1, 1);
    if (!it->values)
        return tool_fail("%s: %s", in->path, strerror(errno));
    return sion_attr_read(in->sid, array, it->name, it->type, it->count, it->values) >= 0;
}

bool attributes_visit(const struct input *in, const char *array, attribute_visitor *visit,
                      void *context)
{
    int count = in->keyval ? sion_attr_count(in->sid, array) : 0;
    bool ok = count >= 0;
    for (int index = 0; ok && index < count; index++) {
        struct input_attribute it;
        ok = load(in, array, index, &it) && visit(&it, context);
        free(it.values);
    }
    return ok;
}

bool is_fill_value(const struct input_attribute *attribute, int type)
{
    return !strcmp(attribute->name, "_FillValue") && attribute->type == type &&
           attribute->count == 1;
}

bool attributes_find_fill(const struct input *in, const char *array, int type, void **fill)
{
    int count = sion_attr_count(in->sid, array);
    bool ok = count >= 0;
    *fill = NULL;
    for (int index = 0; ok && !*fill && index < count; index++) {
        struct input_attribute it;
        ok = load(in, array, index, &it);
        if (ok && is_fill_value(&it, type))
            *fill = it.values;
        else
            free(it.values);
    }
    return ok;
}

bool attributes_find_mark(const struct input *in, const char *array, const char *name,
                          sion_int64 *mark)
{
    int count = sion_attr_count(in->sid, array), type;
    *mark = -1;
    for (int index = 0; index < count; index++) {
        const char *found = sion_attr_name(in->sid, array, index, &type);
        if (!found)
            return false;
        if (type != SION_TYPE_INT64 || strcmp(found, name) != 0)
            continue;
        sion_int64 values = sion_attr_read(in->sid, array, name, type, 1, mark);
        if (values != 1)
            *mark = -1;
        return values >= 0;
    }
    return count >= 0;
}
