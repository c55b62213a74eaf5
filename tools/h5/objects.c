/* HDF5's objects, each made and used in one call. */
#include "export.h"

bool release(hid_t object, bool ok)
{
    return object >= 0 && H5Idec_ref(object) >= 0 && ok;
}

hid_t dataset_create(hid_t parent, const char *path, hid_t type, int ndims, const hsize_t *shape,
                     hid_t layout)
{
    hid_t space = type < 0 ? type : H5Screate_simple(ndims, shape, NULL);
    if (space < 0)
        return space;
    hid_t dataset = H5Dcreate2(parent, path, type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
    return release(space, true) ? dataset : H5I_INVALID_HID;
}

bool dataset_write(hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *count,
                   const void *data)
{
    hid_t whole = H5Dget_space(dataset);
    if (whole < 0)
        return false;
    hid_t part = H5Screate_simple(H5Sget_simple_extent_ndims(whole), count, NULL);
    bool ok = part >= 0 &&
              H5Sselect_hyperslab(whole, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
              H5Dwrite(dataset, type, part, whole, H5P_DEFAULT, data) >= 0;
    return release(whole, release(part, ok));
}

hid_t compound_create(hid_t member, const char *const *names)
{
    size_t size = H5Tget_size(member), count = 0;
    while (names[count])
        count++;
    hid_t type = H5Tcreate(H5T_COMPOUND, count * size);
    for (size_t i = 0; type >= 0 && i < count; i++)
        if (H5Tinsert(type, names[i], i * size, member) < 0) {
            release(type, false);
            return H5I_INVALID_HID;
        }
    return type;
}
