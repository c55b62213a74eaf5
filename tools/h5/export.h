/* What the parts of sion2h5 share. A failed HDF5 call has said why by the time it returns. */
#ifndef TOOLS_H5_EXPORT_H
#define TOOLS_H5_EXPORT_H

#include <hdf5.h>

#include <sion_array.h>

#include "../common/input.h"
#include "../common/slabs.h"
#include "base/buffer.h"

/* An array's name, made fit for HDF5, that of an axis, and numbers to tell them from others. */
enum { MAX_AXIS_NAME = 200, MAX_H5_PATH = 1024 + 1 + MAX_AXIS_NAME + 2 * 24 };

/* HDF5 keeps a dataset's type and its fill value in messages of less than 64 KiB. */
enum { MAX_H5_MESSAGE = 63 << 10 };

struct array {
    const char *name;
    int type, ndims;
    sion_int64 shape[SION_MAX_DIMS];
    bool is_column; /* a list, whose shape here is its rows and its width */
    sion_int64 boxes;
    struct grain grain;
    void *fill; /* NULL unless it is sparse */
    bool may_have_gaps;
};

/* arrays.c and streams.c. The arrays come first, so that they keep their names. */
bool export_arrays(const struct input *in, hid_t file, struct buffer *datasets);
bool export_streams(const struct input *in, hid_t file);

/* axes.c. They come last, from what was noted of each array in a buffer that starts as all 0. */
bool datasets_add(struct buffer *datasets, const struct input *in, const struct array *array,
                  const char *path, hid_t dataset);
bool export_axes(struct buffer *datasets, hid_t file);
void datasets_free(struct buffer *datasets);

/* attributes.c. `array` is NULL for those of the container. */
bool export_attributes(const struct input *in, const struct array *array, hid_t object);

/* One of any type, from `count` values; or from one, as a scalar, if that is NULL. */
bool add_attribute(hid_t object, const char *name, hid_t type, const hsize_t *count,
                   const void *values);

/* Adds an attribute of text, unless the name is taken. */
bool add_label(hid_t object, const char *name, const char *text);

/* types.c */
hid_t type_of_element(int type);
hid_t type_of_text(size_t size, H5T_str_t padding);
hid_t type_of_array(const struct input *in, const struct array *array);

/* layout.c: the properties with which the array's dataset is created. */
hid_t layout_create(const struct input *in, const struct array *array, hid_t type);

/* names.c */

/* The name without the parts that HDF5 has no place for: the empty ones and ".". */
void path_of_name(char *path, const char *name);

/* Creates the groups that lead to the path. */
bool path_make_groups(hid_t file, char *path);

/* Adds "~1", "~2" and so on if the path is taken. */
bool path_make_unique(hid_t file, char *path);

/* objects.c. A negative id is a failure, and is passed on like one. */

hid_t dataset_create(hid_t parent, const char *path, hid_t type, int ndims, const hsize_t *shape,
                     hid_t layout);
bool dataset_write(hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *count,
                   const void *data);

/* A compound of equal members with these names, which end with NULL. */
hid_t compound_create(hid_t member, const char *const *names);

/* Closes an object of any kind. The result is `ok` unless that fails. */
bool release(hid_t object, bool ok);

#endif
