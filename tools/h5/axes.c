/* The axes that the attribute `dimensions` names become dimension scales, as netCDF-4 has them.
 *
 * An axis is a dataset in the group of its arrays or in one above: their coordinate, or else one
 * without data. The attributes that link them are written here, each once. HDF5's own call for that
 * rewrites the list of an axis's arrays for each new one, which is quadratic. */
#include <search.h>
#include <stddef.h>

#include "../common/attributes.h"
#include "../common/tool.h"
#include "export.h"

#define BLANKS " \t\n\v\f\r"

struct dataset {
    char *path;
    hobj_ref_t reference;
    int depth, ndims;
    sion_int64 shape[SION_MAX_DIMS];
    char *text, *names[SION_MAX_DIMS]; /* of its axes, if it names them; they point into the text */
    bool is_coordinate;                /* if any array names that axis */
};

/* An element of the attribute REFERENCE_LIST. */
struct use {
    hobj_ref_t dataset;
    int dim;
};

/* What a path means to the arrays of its group that name such an axis. */
struct axis {
    char *path;
    sion_int64 length;
    hobj_ref_t scale;
    struct axis *above;           /* if it stands for one of a higher group */
    bool is_coordinate, is_named; /* the second by the coordinate itself */
    struct buffer uses;
};

struct axes {
    hid_t file;
    void *by_path;     /* a tree for tsearch */
    struct buffer all; /* of pointers */
};

static bool out_of_room(void)
{
    return tool_fail("out of memory for the axes");
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* What the arrays say */

static bool keep_text(const struct input_attribute *attribute, void *context)
{
    struct dataset *it = context;
    if (attribute->type != SION_TYPE_TEXT || strcmp(attribute->name, "dimensions") != 0)
        return true;
    return (it->text = strdup(attribute->values)) || out_of_room();
}

/* Why the text does not name the axes; or NULL. */
static const char *split_names(struct dataset *it)
{
    int count = 0;
    char *rest = NULL, *name = strtok_r(it->text, BLANKS, &rest);
    for (; name && count < it->ndims; name = strtok_r(NULL, BLANKS, &rest)) {
        if (strlen(name) > MAX_AXIS_NAME || strchr(name, '/') || !strcmp(name, "."))
            return "a name in its attribute dimensions is too long, a dot, or has a slash";
        it->names[count++] = name;
    }
    return name || count < it->ndims ? "its attribute dimensions has not one name for each" : NULL;
}

static htri_t has_links_already(hid_t dataset)
{
    static const char *const names[] = {"CLASS", "DIMENSION_LIST", "REFERENCE_LIST"};
    htri_t found = 0;
    for (size_t i = 0; !found && i < sizeof names / sizeof *names; i++)
        found = H5Aexists(dataset, names[i]);
    return found;
}

bool datasets_add(struct buffer *datasets, const struct input *in, const struct array *array,
                  const char *path, hid_t dataset)
{
    struct dataset *it = buffer_extend(datasets, sizeof *it);
    if (!it)
        return out_of_room();
    *it = (struct dataset){strdup(path), .ndims = array->ndims};
    memcpy(it->shape, array->shape, sizeof it->shape);
    for (const char *next = path; *next; next++)
        it->depth += *next == '/';
    htri_t is_taken = has_links_already(dataset);
    if (!(it->path || out_of_room()) || is_taken < 0 ||
        H5Rcreate(&it->reference, dataset, ".", H5R_OBJECT, -1) < 0 ||
        !attributes_visit(in, array->name, keep_text, it))
        return false;
    const char *why = !it->text  ? NULL
                      : is_taken ? "it has an attribute that HDF5 keeps for them"
                                 : split_names(it);
    if (why) {
        tool_note("warning: the axes of array %s get no names: %s", array->name, why);
        it->names[0] = NULL;
    }
    it->is_coordinate =
        it->ndims == 1 && !is_taken && (!it->names[0] || !strcmp(it->names[0], last_part(path)));
    return true;
}

void datasets_free(struct buffer *datasets)
{
    for_each_item (struct dataset, it, *datasets) {
        free(it->path);
        free(it->text);
    }
    buffer_free(datasets);
}

/* Finding an axis for each name */

static int by_path(const void *left, const void *right)
{
    return strcmp(((const struct axis *)left)->path, ((const struct axis *)right)->path);
}

static struct axis *find_axis(const struct axes *axes, char *path)
{
    struct axis **found = tfind(&(struct axis){.path = path}, &axes->by_path, by_path);
    return found ? *found : NULL;
}

static void free_axis(void *axis)
{
    struct axis *it = axis;
    free(it->path);
    buffer_free(&it->uses);
    free(it);
}

/* The path must be new. Returns NULL on failure, like the next ones. */
static struct axis *add_axis(struct axes *axes, struct axis axis)
{
    struct axis *it = malloc(sizeof *it);
    if (it) {
        *it = axis;
        put(&axes->all, &it, sizeof(struct axis *));
        if ((it->path = strdup(axis.path)) && !axes->all.failed &&
            tsearch(it, &axes->by_path, by_path))
            return it;
        free_axis(it);
    }
    out_of_room();
    return NULL;
}

/* Nothing is written to its dataset, so that takes no space. */
static struct axis *create_axis(struct axes *axes, char *path, sion_int64 length)
{
    struct axis axis = {.path = path, .length = length};
    hid_t scale = dataset_create(axes->file, path, H5T_NATIVE_UINT8, 1, &(hsize_t){(hsize_t)length},
                                 H5P_DEFAULT);
    return release(scale, scale >= 0 && H5Rcreate(&axis.scale, scale, ".", H5R_OBJECT, -1) >= 0)
               ? add_axis(axes, axis)
               : NULL;
}

/* The nearest axis of that name, from the dataset's group upwards; or NULL. */
static struct axis *find_visible(const struct axes *axes, const struct dataset *it,
                                 const char *name)
{
    for (int group = (int)strlen(it->path); group >= 0; group--) {
        if (group && it->path[group - 1] != '/')
            continue;
        char path[MAX_H5_PATH];
        snprintf(path, sizeof path, "%.*s%s", group, it->path, name);
        struct axis *axis = find_axis(axes, path);
        if (axis)
            return axis->above ? axis->above : axis;
    }
    return NULL;
}

/* Readers look an axis up by its name. So once a group uses one from above, the name is taken. */
static struct axis *choose_axis(struct axes *axes, const struct dataset *it, int dim)
{
    const char *name = it->names[dim];
    sion_int64 length = it->shape[dim];
    char path[MAX_H5_PATH];
    snprintf(path, sizeof path, "%.*s%s", (int)(last_part(it->path) - it->path), it->path, name);
    struct axis *own = find_axis(axes, path), *visible = find_visible(axes, it, name);
    htri_t is_taken = own ? 1 : H5Lexists(axes->file, path, H5P_DEFAULT);
    if (is_taken < 0)
        return NULL;
    if (visible && visible->length == length && (own || !is_taken))
        return own || add_axis(axes, (struct axis){path, .above = visible}) ? visible : NULL;
    if (!is_taken)
        return create_axis(axes, path, length);

    snprintf(path, sizeof path, "%s_%s", it->path, name);
    if (find_axis(axes, path)) /* perhaps for one above, which the file does not show */
        snprintf(path, sizeof path, "%s_%s axis", it->path, name); /* nobody can name this */
    if (!path_make_unique(axes->file, path))
        return NULL;
    tool_note("the axis %s of /%s is stored as /%s, since its name is taken", name, it->path, path);
    return create_axis(axes, path, length);
}

/* Linking */

static bool link_dataset(struct axes *axes, const struct dataset *it)
{
    hvl_t scales[SION_MAX_DIMS];
    for (int dim = 0; dim < it->ndims; dim++) {
        struct axis *axis = choose_axis(axes, it, dim);
        if (!axis)
            return false;
        put(&axis->uses, &(struct use){it->reference, dim}, sizeof(struct use));
        if (axis->uses.failed)
            return out_of_room();
        scales[dim] = (hvl_t){1, &axis->scale};
    }
    hid_t dataset = H5Dopen2(axes->file, it->path, H5P_DEFAULT);
    hid_t type = H5Tvlen_create(H5T_STD_REF_OBJ);
    bool ok =
        dataset >= 0 && type >= 0 &&
        add_attribute(dataset, "DIMENSION_LIST", type, &(hsize_t){(hsize_t)it->ndims}, scales);
    return release(dataset, release(type, ok));
}

static bool list_uses(hid_t scale, const struct buffer *uses)
{
    hsize_t count = uses->size / sizeof(struct use);
    hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(struct use));
    bool ok = type >= 0 &&
              H5Tinsert(type, "dataset", offsetof(struct use, dataset), H5T_STD_REF_OBJ) >= 0 &&
              H5Tinsert(type, "dimension", offsetof(struct use, dim), H5T_NATIVE_INT) >= 0 &&
              add_attribute(scale, "REFERENCE_LIST", type, &count, uses->data);
    return release(type, ok);
}

static bool mark_scale(hid_t file, const struct axis *axis)
{
    char no_variable[80]; /* netCDF knows it by these words */
    snprintf(no_variable, sizeof no_variable,
             "This is a netCDF dimension but not a netCDF variable.%10lld", axis->length);
    hid_t scale = H5Dopen2(file, axis->path, H5P_DEFAULT);
    bool ok = scale >= 0 && add_label(scale, "CLASS", "DIMENSION_SCALE") &&
              add_label(scale, "NAME", axis->is_coordinate ? last_part(axis->path) : no_variable) &&
              (!axis->uses.size || list_uses(scale, &axis->uses));
    return release(scale, ok);
}

/* Higher groups come first, so that a new axis never hides one that is in use. */
static int by_depth(const void *left, const void *right)
{
    const struct dataset *a = left, *b = right;
    return a->depth != b->depth ? a->depth - b->depth : strcmp(a->path, b->path);
}

static bool link_all(struct axes *axes, const struct buffer *datasets)
{
    for_each_item (const struct dataset, it, *datasets)
        if (it->is_coordinate &&
            !add_axis(axes, (struct axis){it->path, it->shape[0], it->reference,
                                          .is_coordinate = true, .is_named = it->names[0]}))
            return false;
    for_each_item (const struct dataset, it, *datasets)
        if (it->names[0] && !it->is_coordinate && !link_dataset(axes, it))
            return false;
    for_each_item (struct axis *, it, axes->all)
        if (((*it)->uses.size || (*it)->is_named) && !mark_scale(axes->file, *it))
            return false;
    return true;
}

bool export_axes(struct buffer *datasets, hid_t file)
{
    struct axes axes = {.file = file};
    sort(datasets->data, datasets->size / sizeof(struct dataset), sizeof(struct dataset), by_depth);
    bool ok = link_all(&axes, datasets);
    tdestroy(axes.by_path, free_axis);
    buffer_free(&axes.all);
    return ok;
}
