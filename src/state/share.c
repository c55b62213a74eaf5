/* Finding a set's lists, and a member's share of them. */
#include "state/route.h"

#include "array/read.h"

int64_t column_width(const struct catalog *catalog, const struct array *list, int64_t otherwise)
{
    const struct attribute *mark = attribute_named(catalog, list->name, WIDTH);
    uint64_t width;
    if (!mark || mark->type != SION_TYPE_INT64 || mark->count != 1)
        return otherwise;
    memcpy(&width, mark->values, sizeof width);
    width = ordered64(width, mark->big_endian);
    return width <= INT_MAX ? (int64_t)width : otherwise;
}

static bool counts_rows(const struct catalog *catalog, const struct array *array,
                        const char *column)
{
    const char *slash = strchr(column, '/');
    if (array->description.ndims != 1)
        return false;
    return slash ? !strcmp(slash, LENGTHS) && column_width(catalog, array, -1) < 0
                 : column_width(catalog, array, !strcmp(column, ID_COLUMN)) > 0;
}

const struct array *set_find(const struct catalog *catalog, const char *set)
{
    struct list_name start;
    size_t length = strnlen(set, MAX_ARRAY_NAME);
    memcpy(start.text, set, length);
    memcpy(start.text + length++, "/", 2);
    for (size_t i = catalog_position(catalog, start.text); i < catalog->narrays; i++) {
        const struct array *it = &catalog->arrays[i];
        if (strncmp(it->name, start.text, length) != 0)
            break;
        if (counts_rows(catalog, it, it->name + length))
            return it;
    }
    return NULL;
}

void list_share(const struct container *container, const struct array *list, int rank,
                int64_t *first, int64_t *count)
{
    box_ref outline = list->map->count ? array_outline(container, list, rank) : NULL;
    bool has_any = outline && outline->task == rank;
    *first = has_any ? *outline->from : 0;
    *count = has_any ? *outline->to - *outline->from : 0;
}

static bool was_saved_by_these_ranks(const struct container *container, const struct array *column,
                                     int64_t width, bool evenly)
{
    const struct box_set *map = column->map;
    int64_t ranks = container->team->size, least = column->description.shape[0] / width / ranks;
    if (container->nstreams != ranks || !column->description.list ||
        (evenly && least && (int64_t)map->count < ranks))
        return false;
    for (box_ref it = map->items; it < map->items + map->count; it++) {
        int64_t elements = *it->to - *it->from, rows = elements / width;
        if (elements % width || (evenly && rows != least && rows != least + 1))
            return false;
    }
    return true;
}

int route_begin(struct route *route, struct container *container, const struct array *column,
                int64_t width, bool evenly)
{
    const struct team *team = container->team;
    int64_t elements = column->description.shape[0];
    *route = (struct route){container, .stored = elements / width};
    if (column->description.ndims != 1 || elements % width)
        return refuse("%.200s is no list of rows with %" PRId64 " elements", column->name, width);
    route->is_as_saved = was_saved_by_these_ranks(container, column, width, evenly);
    if (route->is_as_saved) {
        list_share(container, column, team->rank, &route->first, &route->count);
        route->first /= width;
        route->count /= width;
    } else {
        split_evenly(route->stored, team->size, team->rank, &route->first, &route->count);
    }
    return route->count <= MOST_ROWS
               ? 0
               : refuse("%.200s has more than %d rows for each rank", column->name, MOST_ROWS);
}

void route_free(struct route *route)
{
    buffer_free(&route->moves);
    free(route->held);
}

int share_read(const struct route *route, int err, const struct array *list, int64_t first,
               int64_t count, void *data)
{
    struct container *container = route->container;
    struct view view = view_of(&(struct region){1, {first}, {first + count}},
                               element_size(list->description.type), data);
    if (share_is_read_together(route))
        return array_read_together(container, container->team, err, list, &view, 1);
    return err ? err : array_read(container, list, &view);
}
