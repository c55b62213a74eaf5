/* What the parts of sion2h5 share. A failed HDF5 call has said why by the time it returns. */
#ifndef TOOLS_H5_EXPORT_H
#define TOOLS_H5_EXPORT_H

#include <hdf5.h>

#include "../common/input.h"

/* An array's name, made fit for HDF5, and a number to tell it from others. */
enum { MAX_H5_PATH = 1024 + 24 };

/* arrays.c and streams.c. The arrays come first, so that they keep their names. */
bool export_arrays(const struct input *in, hid_t file);
bool export_streams(const struct input *in, hid_t file);

/* names.c */

/* The name without the parts that HDF5 has no place for: the empty ones and ".". */
void path_of_name(char *path, const char *name);

/* Creates the groups that lead to the path. */
bool path_make_groups(hid_t file, char *path);

/* Adds "~1", "~2" and so on if the path is taken. */
bool path_make_unique(hid_t file, char *path);

/* objects.c. A negative id is a failure, and is passed on like one. */

hid_t dataset_create(hid_t parent, const char *path, hid_t type, int ndims, const hsize_t *shape);
bool dataset_write(hid_t dataset, hid_t type, const hsize_t *start, const hsize_t *count,
                   const void *data);
bool dataset_label(hid_t dataset, const char *attribute, const char *text);

/* A compound of equal members with these names, which end with NULL. */
hid_t compound_create(hid_t member, const char *const *names);

/* Closes an object of any kind. The result is `ok` unless that fails. */
bool release(hid_t object, bool ok);

#endif
