/* Attributes keep their names. Text becomes a string, and a single element a scalar. */
#include <string.h>

#include "../common/attributes.h"
#include "export.h"

struct owner {
    hid_t object;
    const struct array *array; /* NULL for the container */
};

static hid_t create_type(const struct owner *owner, const struct input_attribute *it)
{
    if (it->type == SION_TYPE_TEXT)
        return type_of_text((size_t)it->count + 1, H5T_STR_NULLTERM);
    /* Readers expect the dataset's own type here, which may be a compound. */
    if (owner->array && is_fill_value(it, owner->array->type))
        return H5Dget_type(owner->object);
    return type_of_element(it->type);
}

bool add_attribute(hid_t object, const char *name, hid_t type, const hsize_t *count,
                   const void *values)
{
    hid_t space = count ? H5Screate_simple(1, count, NULL) : H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    return release(space,
                   release(attribute, attribute >= 0 && H5Awrite(attribute, type, values) >= 0));
}

static bool write_attribute(const struct input_attribute *it, void *context)
{
    const struct owner *owner = context;
    hid_t type = create_type(owner, it);
    hsize_t count = (hsize_t)it->count;
    bool is_scalar = it->type == SION_TYPE_TEXT || count == 1;
    return release(
        type, add_attribute(owner->object, it->name, type, is_scalar ? NULL : &count, it->values));
}

bool export_attributes(const struct input *in, const struct array *array, hid_t object)
{
    return attributes_visit(in, array ? array->name : NULL, write_attribute,
                            &(struct owner){object, array});
}

bool add_label(hid_t object, const char *name, const char *text)
{
    struct input_attribute label = {name, SION_TYPE_TEXT, (sion_int64)strlen(text), (void *)text};
    htri_t exists = H5Aexists(object, name);
    return exists ? exists > 0 : write_attribute(&label, &(struct owner){object, NULL});
}
