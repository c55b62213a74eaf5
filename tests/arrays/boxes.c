/* Random boxes with halos, which overlap and leave holes, against a model of the whole array. */
#include "../parallel/frame/ranks.h"
#include "grid.h"

enum { SEEDS = 40, WRITERS = 3, MOST_BOXES = 24, READS = 4, FILL = -7, HALO = -9 };

struct model {
    char name[32];
    bool sparse;
    int nboxes, tasks[WRITERS * MOST_BOXES];
    sion_box whole, boxes[WRITERS * MOST_BOXES];
    int32_t *values; /* FILL where nobody wrote */
};

static int64_t product(const sion_int64 *extents, int ndims)
{
    int64_t all = 1;
    for (int d = 0; d < ndims; d++)
        all *= extents[d];
    return all;
}

static const sion_int64 *buffer_shape(const sion_box *box)
{
    return box->memory_shape[0] ? box->memory_shape : box->count;
}

static int32_t *filled(int64_t count, int32_t value)
{
    int32_t *data = calloc(count + 1, sizeof *data);
    REQUIRE(data);
    for (int64_t i = 0; i < count; i++)
        data[i] = value;
    return data;
}

struct indices {
    int64_t in_array, in_buffer;
};

static struct indices locate(const sion_box *box, int64_t nth)
{
    struct indices at = {0, 0}, pitch = {1, 1};
    for (int d = box->ndims - 1; d >= 0; nth /= box->count[d--]) {
        at.in_array += pitch.in_array * (box->start[d] + nth % box->count[d]);
        at.in_buffer += pitch.in_buffer * (box->memory_start[d] + nth % box->count[d]);
        pitch.in_array *= box->shape[d];
        pitch.in_buffer *= buffer_shape(box)[d];
    }
    return at;
}

static sion_box random_box(sion_box box, uint64_t *seed)
{
    bool has_halo = draw(seed, 2);
    for (int d = 0; d < box.ndims; d++) {
        if (draw(seed, 3)) {
            box.start[d] = draw(seed, box.shape[d]);
            box.count[d] = draw(seed, 40) ? 1 + draw(seed, box.shape[d] - box.start[d]) : 0;
        }
        box.memory_start[d] = has_halo ? draw(seed, 3) : 0;
        box.memory_shape[d] = has_halo ? box.memory_start[d] + box.count[d] + draw(seed, 2) : 0;
        box.memory_shape[d] += has_halo && !box.memory_shape[d];
    }
    return box;
}

/* Writes the boxes of one task, if there is a handle. The first seeds make arrays that are large
 * enough to be read in slices. */
static struct model make_model(int number, int sid, int writer)
{
    static const int large_sides[] = {400000, 640, 75},
                     small_sides[] = {200, 30, 12, 7, 5, 4, 3, 3};
    uint64_t seed = number;
    bool large = number < COUNT(large_sides);
    struct model it = {.sparse = large || draw(&seed, 2),
                       .whole.ndims = 1 + number % SION_MAX_DIMS};
    int ndims = it.whole.ndims;
    snprintf(it.name, sizeof it.name, "level %d", number);
    for (int d = 0; d < ndims; d++)
        it.whole.shape[d] = it.whole.count[d] =
            large ? large_sides[number] : 1 + draw(&seed, small_sides[ndims - 1]);
    it.values = filled(product(it.whole.shape, ndims), FILL);
    if (it.sparse && writer == number % WRITERS)
        CHECK(sion_attr_write(sid, it.name, "_FillValue", GRID_TYPE, 1, &(int32_t){FILL}));

    for (int task = 0; task < WRITERS; task++)
        for (int left = 1 + draw(&seed, large ? 2 : MOST_BOXES); left > 0; left--) {
            sion_box box = random_box(it.whole, &seed);
            int32_t *data = filled(product(buffer_shape(&box), ndims), HALO);
            int64_t elements = product(box.count, ndims);
            for (int64_t nth = 0; nth < elements; nth++) {
                struct indices at = locate(&box, nth);
                it.values[at.in_array] = data[at.in_buffer] = (int32_t)(nth * 128 + it.nboxes);
            }
            if (task == writer)
                CHECK(sion_box_write(sid, it.name, GRID_TYPE, &box, data));
            free(data);
            it.boxes[it.nboxes] = box;
            it.tasks[it.nboxes] = task;
            it.nboxes += elements > 0;
        }
    return it;
}

static void check_listed_boxes(int sid, const struct model *model)
{
    CHECK_EQ(sion_box_count(sid, model->name), model->nboxes);
    for (int i = 0, task; i < model->nboxes; i++) {
        sion_box got, written = model->boxes[i];
        memset(written.memory_shape, 0, sizeof written.memory_shape);
        memset(written.memory_start, 0, sizeof written.memory_start);
        CHECK(sion_box_inquire(sid, model->name, i, &got, &task));
        CHECK(task == model->tasks[i] && got.ndims == written.ndims);
        size_t rows = offsetof(sion_box, shape);
        CHECK(!memcmp((char *)&got + rows, (char *)&written + rows, sizeof got - rows));
    }
    CHECK_FAILS(sion_box_inquire(sid, model->name, model->nboxes, NULL, NULL), 0, NOT_FOUND, "box");
}

static void check_box(const struct task *task, int sid, const struct model *model, bool together,
                      uint64_t *seed)
{
    sion_box box = random_box(model->whole, seed);
    int64_t size = product(buffer_shape(&box), box.ndims);
    int32_t *got = filled(size, HALO), *wanted = filled(size, HALO);
    bool idle = together && !draw(seed, 5), has_hole = false;
    for (int64_t nth = idle ? 0 : product(box.count, box.ndims); nth-- > 0;) {
        struct indices at = locate(&box, nth);
        has_hole |= (wanted[at.in_buffer] = model->values[at.in_array]) == FILL;
    }
    bool readable = !(together ? team_sum(task, has_hole) : has_hole) || model->sparse;
    box_reader *read = together ? sion_coll_box_read : sion_box_read;
    CHECK_EQ(read(sid, model->name, GRID_TYPE, idle ? NULL : &box, got), readable);
    CHECK(!readable || !memcmp(got, wanted, size * sizeof *got));
    free(got);
    free(wanted);
}

static void check_strided(int sid, const struct model *model, uint64_t *seed)
{
    sion_int64 start[SION_MAX_DIMS], stride[SION_MAX_DIMS], count[SION_MAX_DIMS];
    sion_int64 block[SION_MAX_DIMS], extent[SION_MAX_DIMS];
    const sion_int64 *shape = model->whole.shape;
    int ndims = model->whole.ndims;
    REQUIRE(ndims >= 1 && ndims <= SION_MAX_DIMS);
    for (int d = 0; d < ndims; d++) {
        start[d] = draw(seed, (shape[d] + 1) / 2);
        block[d] = 1 + draw(seed, (shape[d] - start[d] + 3) / 4);
        stride[d] = block[d] + draw(seed, (shape[d] + 2) / 3);
        count[d] = 1 + (shape[d] - start[d] - block[d]) / stride[d];
        extent[d] = count[d] * block[d];
    }
    int64_t size = product(extent, ndims);
    int32_t *got = filled(size, HALO), *wanted = filled(size, HALO);
    bool readable = true;
    for (int64_t nth = 0; nth < size; nth++) {
        int64_t at = 0, pitch = 1, rest = nth;
        for (int d = ndims - 1; d >= 0; pitch *= shape[d], rest /= extent[d--]) {
            int64_t i = rest % extent[d];
            at += pitch * (start[d] + i / block[d] * stride[d] + i % block[d]);
        }
        readable &= (wanted[nth] = model->values[at]) != FILL || model->sparse;
    }
    CHECK_EQ(sion_array_read(sid, model->name, start, stride, count, block, got), readable);
    CHECK(!readable || !memcmp(got, wanted, size * sizeof *got));
    free(got);
    free(wanted);
}

static void write_levels(const struct task *task)
{
    int sid = sion_paropen_any_mpi("levels", task->argument, comm_of(task));
    for (int number = 0; number < SEEDS; number++)
        free(make_model(number, sid, task->rank).values);
    CHECK(sion_parclose(sid));
}

static void read_levels(const struct task *task)
{
    int sid = sion_paropen_any_mpi("levels", "br", comm_of(task));
    CHECK_EQ(sion_box_count(sid, "absent"), 0);
    for (int number = 0; number < SEEDS; number++) {
        at_case("seed %d on %d ranks", number, task->size);
        struct model model = make_model(number, -1, -1);
        uint64_t seed = (number * MAX_TASKS + task->size) * MAX_TASKS + task->rank;
        check_listed_boxes(sid, &model);
        for (int i = 0; i < READS; i++) {
            check_box(task, sid, &model, i % 2, &seed);
            check_strided(sid, &model, &seed);
        }
        free(model.values);
    }
    CHECK(sion_parclose(sid));
}

static void write_and_restart(const struct kind *kind, const char *mode, int few, int many)
{
    allow_messages();
    run_team(kind, WRITERS, write_levels, mode);
    run_team(kind, few, read_levels, NULL);
    run_team(kind, many, read_levels, NULL);
}

KIND_TEST(every_kind_of_read_agrees_with_the_model, ON_MPI)
{
    write_and_restart(kind, "bw,files=2", 1, 4);
}

#ifdef HAVE_BLOSC
KIND_TEST(boxes_compressed_with_lz4_agree_with_the_model, ON_MPI)
{
    write_and_restart(kind, "bw,files=2,compress=lz4", 1, 4);
}

KIND_TEST(boxes_compressed_with_zstd_agree_with_the_model, ON_MPI)
{
    write_and_restart(kind, "bw,compress=zstd,nochecksum", 2, WRITERS);
}
#endif

TEAM_TEST(a_huge_sparse_level_and_a_list_give_back_their_boxes, ON_MPI, 2)
{
    enum { SIDE = 1 << 20 };
    sion_box own = patch(SIDE, task->rank, 1, (SIDE - 2) * task->rank, 2), got;
    int32_t pair[] = {1, 2}, corner[4], fill = FILL;
    int sid = sion_paropen_any_mpi("huge", "bw,complete", comm_of(task)), writer;
    CHECK(sion_attr_write(sid, "level", "_FillValue", GRID_TYPE, 1, &fill));
    CHECK(sion_box_write(sid, "level", GRID_TYPE, &own, pair));
    CHECK(sion_list_write(sid, "list", task->rank ? GRID_TYPE : SION_TYPE_FLOAT64, 0, NULL));
    CHECK(!task->rank || (sion_list_write(sid, "list", GRID_TYPE, 2, pair) &&
                          sion_list_write(sid, "list", GRID_TYPE, 1, pair)));
    CHECK(sion_parclose(sid));

    sid = sion_paropen_any_mpi("huge", "br", comm_of(task));
    own = patch(SIDE, 0, 2, SIDE - 2, 2);
    CHECK(sion_coll_box_read(sid, "level", GRID_TYPE, &own, corner));
    CHECK(!memcmp(corner, (int32_t[]){FILL, FILL, 1, 2}, sizeof corner));
    CHECK_EQ(sion_box_count(sid, "list"), 2);
    CHECK(sion_box_inquire(sid, "list", 1, &got, &writer));
    CHECK(writer == 1 && got.shape[0] == 3 && got.start[0] == 2 && got.count[0] == 1);
    CHECK(sion_box_read(sid, "list", GRID_TYPE, &got, corner) && corner[0] == 1);
    CHECK(sion_parclose(sid));
}
