/* Fuzzes descriptions, attributes, summaries and selections through the public calls. A selection
 * within the shape gives what its elements give one by one, and any other is refused. */
#include "fuzz.h"

#include "format/crc.h"
#include "sion_array.h"
#include "sion_serial.h"

enum { MOST_ELEMENTS = 32, LARGEST_ELEMENT = 4096, SELECTIONS = 4 };

struct array {
    int sid, type, ndims;
    const char *name;
    sion_int64 shape[SION_MAX_DIMS];
};

struct selection {
    sion_int64 start[SION_MAX_DIMS], stride[SION_MAX_DIMS];
    sion_int64 count[SION_MAX_DIMS], block[SION_MAX_DIMS];
    int64_t elements;
};

/* Often near the first or the last element, where a huge array's boxes are likely to be. */
static struct selection select_within(const struct array *array, unsigned *seed)
{
    struct selection chosen = {.elements = 1};
    for (int d = array->ndims - 1; d >= 0; d--) {
        int64_t extent = array->shape[d], skip = extent ? rand_r(seed) % min64(extent, 8) : 0;
        int64_t start = !extent || rand_r(seed) % 4 ? skip : extent - 1 - skip;
        int64_t room = MOST_ELEMENTS / max64(1, chosen.elements);
        int64_t block = max64(1, min64(1 + rand_r(seed) % 3, min64(extent - start, room)));
        int64_t stride = block + (rand_r(seed) % 8 ? rand_r(seed) % 3 : extent / 2);
        int64_t most = extent ? min64(1 + (extent - start - block) / stride, room / block) : 0;
        chosen.start[d] = start;
        chosen.stride[d] = stride;
        chosen.block[d] = block;
        chosen.count[d] = min64(most, 1 + rand_r(seed) % 6);
        chosen.elements *= chosen.count[d] * block;
    }
    return chosen;
}

static bool read_selection(const struct array *array, const struct selection *chosen, void *data)
{
    return sion_array_read(array->sid, array->name, chosen->start, chosen->stride, chosen->count,
                           chosen->block, data);
}

static bool read_element(const struct array *array, const struct selection *chosen, int64_t nth,
                         void *data)
{
    sion_int64 at[SION_MAX_DIMS], ones[SION_MAX_DIMS];
    for (int d = array->ndims - 1; d >= 0; d--) {
        int64_t block = chosen->block[d], length = chosen->count[d] * block, i = nth % length;
        at[d] = chosen->start[d] + i / block * chosen->stride[d] + i % block;
        ones[d] = 1;
        nth /= length;
    }
    return sion_array_read(array->sid, array->name, at, NULL, ones, NULL, data);
}

static void check_overreach_refused(const struct array *array, struct selection chosen, void *data,
                                    unsigned *seed)
{
    int d = rand_r(seed) % array->ndims;
    sion_int64 *fields[] = {chosen.start, chosen.count, chosen.block, chosen.stride};
    int field = rand_r(seed) % (chosen.count[d] > 1 ? 4 : 3);
    const sion_int64 wrong[] = {-1, INT64_MIN, INT64_MAX};
    fields[field][d] = wrong[rand_r(seed) % (array->shape[d] < INT64_MAX ? 3 : 2)];
    REQUIRE(!read_selection(array, &chosen, data));
}

static void check_selection(const struct array *array, size_t size, unsigned *seed)
{
    struct selection chosen = select_within(array, seed);
    char *together, *apart;
    REQUIRE(!ALLOCATE(together, chosen.elements * size) &&
            !ALLOCATE(apart, chosen.elements * size));
    bool readable = true;
    for (int64_t nth = 0; readable && nth < chosen.elements; nth++)
        readable = read_element(array, &chosen, nth, apart + nth * size);
    REQUIRE(read_selection(array, &chosen, together) == readable);
    REQUIRE(!readable || !memcmp(together, apart, chosen.elements * size));
    if (chosen.elements)
        check_overreach_refused(array, chosen, together, seed);
    free(together);
    free(apart);
}

static void check_attributes(int sid, const char *array)
{
    const char *previous = "";
    for (int i = 0, type, count = sion_attr_count(sid, array); i < count; i++) {
        const char *name = sion_attr_name(sid, array, i, &type);
        REQUIRE(name && strlen(name) <= 1024 && strcmp(previous, name) < 0);
        previous = name;
        sion_int64 elements = sion_attr_read(sid, array, name, type, 0, NULL);
        char *values;
        REQUIRE(elements >= 0 && elements * SION_TYPE_SIZE(type) <= 16 * MiB);
        REQUIRE(!ALLOCATE(values, elements * SION_TYPE_SIZE(type)));
        REQUIRE(sion_attr_read(sid, array, name, type, elements, values) == elements);
        free(values);
    }
}

static void check_boxes(const struct array *array)
{
    sion_box box;
    for (sion_int64 i = sion_box_count(array->sid, array->name); i-- > 0;) {
        REQUIRE(sion_box_inquire(array->sid, array->name, i, &box, NULL));
        for (int d = 0; d < array->ndims; d++)
            REQUIRE(box.start[d] >= 0 && box.count[d] > 0 &&
                    box.count[d] <= array->shape[d] - box.start[d]);
    }
}

static void check_array(struct array *array, unsigned *seed)
{
    if (!sion_array_inquire(array->sid, array->name, &array->type, &array->ndims, array->shape))
        return;
    REQUIRE(array->ndims >= 1 && array->ndims <= SION_MAX_DIMS);
    for (int d = 0; d < array->ndims; d++)
        REQUIRE(array->shape[d] >= 0);
    check_boxes(array);
    int size = SION_TYPE_SIZE(array->type);
    REQUIRE(size >= 1);
    for (int i = 0; size <= LARGEST_ELEMENT && i < SELECTIONS; i++)
        check_selection(array, size, seed);
}

void fuzz(char *bytes, int64_t size)
{
    drop_trailer(bytes, size);
    unsigned seed = crc32c(0, bytes, size);
    int sid = open_bytes(bytes, size);
    if (sid < 0)
        return;
    const char *previous = "";
    for (int i = 0, count = sion_array_count(sid); i < count; i++) {
        struct array array = {.sid = sid, .name = sion_array_name(sid, i)};
        REQUIRE(array.name && strlen(array.name) <= 1024 && strcmp(previous, array.name) < 0);
        previous = array.name;
        check_array(&array, &seed);
        check_attributes(sid, array.name);
    }
    check_attributes(sid, NULL);
    (void)sion_close(sid); /* it repeats any damage that was met */
}
