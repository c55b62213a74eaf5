/* Arrays of two dimensions whose every element tells where it belongs, and seeded numbers. */
#ifndef TESTS_GRID_H
#define TESTS_GRID_H

#include "../resilience/folder.h"
#include "../restart/history.h"
#include "sion_array.h"

#define GRID_TYPE SION_TYPE_INT32

/* A number below `limit`. */
int draw(uint64_t *seed, int64_t limit);

/* A packed box of a square array. */
sion_box patch(int side, int row, int rows, int column, int columns);

/* Share `part` of a square array that is cut along one axis. */
sion_box share(int side, int axis, int parts, int part);

int32_t *room_for(sion_box box);
bool holds_grid(const int32_t *data, sion_box box);

bool write_grid(int sid, const char *name, sion_box box);

/* Whether the read succeeds. If it does, it must give the right elements. */
typedef int box_reader(int sid, const char *name, int type, const sion_box *box, void *data);
bool reads_grid(box_reader *read, int sid, const char *name, sion_box box);

/* Where these bytes first occur in a file. */
int64_t offset_in_file(const char *path, const void *bytes, size_t size);

/* What this process has read so far, from any file. */
int kib_read(void);

#define CHECK_FAILS(call, result, cause, text)                                                     \
    (CHECK_REFUSED_WITH(call, result, "", text), CHECK_EQ(sion_last_cause(), SION_CAUSE_##cause))

#endif
