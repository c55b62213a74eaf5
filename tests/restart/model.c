/* The model finds each element by itself: it asks every box, in the order of precedence. */
#include "model.h"

enum { BOXES = 3, MAX_ELEMENTS = 600, MAX_BYTES = MAX_ELEMENTS * 16, SELECTIONS = 8 };

struct field {
    char name[32], list[32];
    int seed, type, size, ndims;
    sion_int64 shape[SION_MAX_DIMS];
};

struct box {
    sion_int64 start[SION_MAX_DIMS], count[SION_MAX_DIMS], elements;
};

struct slab {
    sion_int64 start[SION_MAX_DIMS], stride[SION_MAX_DIMS];
    sion_int64 count[SION_MAX_DIMS], block[SION_MAX_DIMS], elements;
};

static int below(uint64_t *state, sion_int64 limit)
{
    *state = (*state ^ *state >> 29) * 6364136223846793005u + 1442695040888963407u;
    return (int)((*state >> 33) % (uint64_t)limit);
}

static struct field field_of(int seed)
{
    static const int types[] = {SION_TYPE_INT8,     SION_TYPE_INT16,     SION_TYPE_INT32,
                                SION_TYPE_INT64,    SION_TYPE_UINT8,     SION_TYPE_UINT16,
                                SION_TYPE_UINT32,   SION_TYPE_UINT64,    SION_TYPE_FLOAT32,
                                SION_TYPE_FLOAT64,  SION_TYPE_COMPLEX64, SION_TYPE_COMPLEX128,
                                SION_TYPE_RECORD(7)};
    struct field it = {.seed = seed, .type = types[seed % COUNT(types)], .ndims = 1 + seed % 8};
    it.size = SION_TYPE_SIZE(it.type);
    snprintf(it.name, sizeof it.name, "fields/%d", seed);
    snprintf(it.list, sizeof it.list, "lists/%d", seed);
    uint64_t state = (uint64_t)seed;
    int room = MAX_ELEMENTS, edge = 2 + 24 / (it.ndims * it.ndims / 3 + 1);
    for (int d = 0; d < it.ndims; d++) {
        it.shape[d] = 1 + below(&state, edge < room ? edge : room);
        room /= (int)it.shape[d];
    }
    return it;
}

/* Boxes are numbered through all tasks, and a box's number chooses its payload. Every third field
 * lacks a first box that covers it, and so has holes. */
static struct box box_of(const struct field *field, int number)
{
    struct box box = {.elements = 1};
    uint64_t state = 1000003u * (uint64_t)field->seed + 7919u * (uint64_t)number;
    for (int d = 0; d < field->ndims; d++) {
        box.count[d] = field->shape[d];
        if ((number > 0 || field->seed % 3 == 0) && below(&state, field->ndims + 1) < 2) {
            box.start[d] = below(&state, field->shape[d]);
            box.count[d] = below(&state, field->shape[d] - box.start[d] + 1);
        }
        box.elements *= box.count[d];
    }
    return box;
}

void write_models(int sid, int seeds, int task)
{
    unsigned char data[MAX_BYTES];
    for (int seed = 0; seed < seeds; seed++) {
        struct field it = field_of(seed);
        for (int number = task * BOXES; number < (task + 1) * BOXES; number++) {
            struct box box = box_of(&it, number);
            payload_fill(data, number, 0, (size_t)(box.elements * it.size));
            CHECK(sion_array_write(sid, it.name, it.type, it.ndims, it.shape, box.start, box.count,
                                   data));
            CHECK(sion_list_write(sid, it.list, it.type, box.elements % 5, data));
        }
    }
}

static struct slab random_slab(const struct field *field, uint64_t *state, bool plain)
{
    struct slab it = {.elements = 1};
    for (int d = 0; d < field->ndims; d++) {
        bool whole = below(state, 2);
        it.start[d] = whole ? 0 : below(state, field->shape[d]);
        sion_int64 rest = field->shape[d] - it.start[d];
        it.block[d] = plain || whole ? 1 : 1 + below(state, (rest + 2) / 3);
        it.stride[d] = plain || whole ? 1 : it.block[d] + below(state, 3);
        sion_int64 most = (rest - it.block[d]) / it.stride[d] + 1;
        it.count[d] = whole ? most : most - below(state, most + !below(state, 10));
        it.elements *= it.count[d] * it.block[d];
    }
    return it;
}

/* The place in the box of element `index` of the selection, or -1. */
static sion_int64 place_in(const struct box *box, const struct slab *slab, int ndims,
                           sion_int64 index)
{
    sion_int64 place = 0, step = 1;
    for (int d = ndims - 1; d >= 0; d--) {
        sion_int64 extent = slab->count[d] * slab->block[d];
        if (!extent)
            return -1;
        sion_int64 i = index % extent;
        sion_int64 at = slab->start[d] + i / slab->block[d] * slab->stride[d] + i % slab->block[d] -
                        box->start[d];
        if (at < 0 || at >= box->count[d])
            return -1;
        place += at * step;
        step *= box->count[d];
        index /= extent;
    }
    return place;
}

static void check_slab(int sid, const struct field *it, int nboxes, const struct slab *slab,
                       bool plain)
{
    unsigned char want[MAX_BYTES + 1] = {0}, got[MAX_BYTES + 1] = {0};
    for (int number = 0; number < nboxes; number++) {
        struct box box = box_of(it, number);
        for (sion_int64 i = 0; i < slab->elements; i++) {
            sion_int64 place = place_in(&box, slab, it->ndims, i);
            if (place >= 0)
                payload_fill(want + i * it->size, number, place * it->size, (size_t)it->size);
        }
    }
    bool has_hole = memchr(want, 0, (size_t)(slab->elements * it->size));
    CHECK_EQ(sion_array_read(sid, it->name, slab->start, plain ? NULL : slab->stride, slab->count,
                             plain ? NULL : slab->block, got),
             !has_hole);
    CHECK(has_hole ? !!strstr(sion_last_error(), "no task wrote") : !memcmp(got, want, sizeof got));
}

static void check_list(int sid, const struct field *it, int nboxes)
{
    unsigned char want[MAX_BYTES], got[MAX_BYTES];
    sion_int64 length = 0, found = -1;
    for (int number = 0; number < nboxes; number++) {
        sion_int64 count = box_of(it, number).elements % 5;
        payload_fill(want + length * it->size, number, 0, (size_t)(count * it->size));
        length += count;
    }
    CHECK(sion_array_inquire(sid, it->list, NULL, NULL, &found));
    CHECK_EQ(found, length);
    for (int part = 0; part < 3; part++) {
        sion_int64 start, count;
        CHECK(sion_split(length, 3, part, &start, &count) &&
              sion_array_read(sid, it->list, &start, NULL, &count, NULL, got + start * it->size));
    }
    CHECK(!memcmp(got, want, (size_t)(length * it->size)));
}

void check_models(int sid, int seeds, int ntasks)
{
    CHECK_EQ(sion_array_count(sid), 2 * seeds);
    for (int seed = 0; seed < seeds; seed++) {
        at_case("seed %d", seed);
        struct field it = field_of(seed), found = {0};
        CHECK(sion_array_inquire(sid, it.name, &found.type, &found.ndims, found.shape));
        CHECK(found.type == it.type && found.ndims == it.ndims &&
              !memcmp(found.shape, it.shape, sizeof it.shape));
        uint64_t state = ~(uint64_t)seed;
        for (int i = 0; i < SELECTIONS; i++) {
            struct slab slab = random_slab(&it, &state, i < 2);
            check_slab(sid, &it, ntasks * BOXES, &slab, i < 2);
        }
        check_list(sid, &it, ntasks * BOXES);
    }
}
