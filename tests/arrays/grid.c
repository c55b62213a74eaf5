/* Writing and checking grids. */
#include "grid.h"

int draw(uint64_t *seed, int64_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % limit);
}

sion_box patch(int side, int row, int rows, int column, int columns)
{
    return (sion_box){2, {side, side}, .start = {row, column}, .count = {rows, columns}};
}

sion_box share(int side, int axis, int parts, int part)
{
    sion_box box = patch(side, 0, side, 0, side);
    CHECK(sion_split(side, parts, part, &box.start[axis], &box.count[axis]));
    return box;
}

static int32_t element(const sion_box *box, int64_t row, int64_t column)
{
    return (int32_t)((box->start[0] + row) * box->shape[1] + box->start[1] + column + 1);
}

int32_t *room_for(sion_box box)
{
    int32_t *data = calloc(box.count[0] * box.count[1] + 1, sizeof *data);
    REQUIRE(data);
    return data;
}

bool holds_grid(const int32_t *data, sion_box box)
{
    for (int64_t row = 0; row < box.count[0]; row++)
        for (int64_t column = 0; column < box.count[1]; column++)
            if (*data++ != element(&box, row, column))
                return false;
    return true;
}

bool write_grid(int sid, const char *name, sion_box box)
{
    int32_t *data = room_for(box), *next = data;
    for (int64_t row = 0; row < box.count[0]; row++)
        for (int64_t column = 0; column < box.count[1]; column++)
            *next++ = element(&box, row, column);
    bool written = sion_box_write(sid, name, GRID_TYPE, &box, data);
    free(data);
    return written;
}

bool reads_grid(box_reader *read, int sid, const char *name, sion_box box)
{
    int32_t *data = room_for(box);
    bool was_read = read(sid, name, GRID_TYPE, &box, data);
    CHECK(!was_read || holds_grid(data, box));
    free(data);
    return was_read;
}

int64_t offset_in_file(const char *path, const void *bytes, size_t size)
{
    size_t length;
    unsigned char *file = load_file(path, &length);
    const unsigned char *found = memmem(file, length, bytes, size);
    REQUIRE(found);
    int64_t offset = found - file;
    free(file);
    return offset;
}

int kib_read(void)
{
    char line[64] = "rchar: ";
    FILE *io = fopen("/proc/self/io", "r");
    REQUIRE(io && fgets(line, sizeof line, io) && !fclose(io));
    return (int)(strtoll(line + strlen("rchar: "), NULL, 10) >> 10);
}
