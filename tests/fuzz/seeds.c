/* Writes small containers into the current folder, with what SIONlib's in tests/corpus lack:
 * trailers, progress records and arrays. A name starts with the target it is meant for. */
#include "fuzz.h"

#include "sion_array.h"
#include "sion_serial.h"

enum { TASKS = 3 };

static const char text[] = "Some bytes for a stream, enough to run through several small chunks.";

static int create(char *name, const char *mode, int files, sion_int64 chunk_size)
{
    int tasks = TASKS, *ranks = (int[]){7, 2, 5};
    sion_int64 *sizes = (sion_int64[]){chunk_size, chunk_size + 8, chunk_size};
    sion_int32 fsblksize = 8;
    int sid = sion_open(name, mode, &tasks, &files, &sizes, &fsblksize, &ranks, NULL);
    REQUIRE(sid >= 0);
    return sid;
}

static void select_task(int sid, int task)
{
    REQUIRE(sion_seek(sid, task, SION_CURRENT_BLOCK, SION_CURRENT_POS));
}

static int write_text(int sid)
{
    for (size_t i = 0; i < 3 * TASKS; i++) {
        size_t task = i % TASKS;
        select_task(sid, (int)task);
        REQUIRE(sion_fwrite(text, 1, 7 * task + 1, sid) == 7 * task + 1);
    }
    return sid;
}

static int write_keys(int sid)
{
    for (size_t i = 0; i < 8; i++) {
        select_task(sid, i < 6 ? 0 : 1);
        REQUIRE(sion_fwrite_key(text, i % 3, 1, 3 * i, sid) == 3 * i);
    }
    return sid;
}

/* The tasks' boxes overlap. */
static int write_arrays(int sid)
{
    for (sion_int64 task = 0; task < TASKS; task++) {
        select_task(sid, (int)task);
        REQUIRE(sion_array_write(sid, "a", SION_TYPE_INT16, 2, (sion_int64[]){4, 5},
                                 (sion_int64[]){task, 0}, (sion_int64[]){2, 5}, text + task));
        REQUIRE(sion_list_write(sid, "l", SION_TYPE_COMPLEX64, task, text));
    }
    return sid;
}

static int write_cube(int sid)
{
    for (sion_int64 half = 0; half < 2; half++)
        REQUIRE(sion_array_write(sid, "cube", SION_TYPE_RECORD(3), 3, (sion_int64[]){2, 3, 4},
                                 (sion_int64[]){0, 0, 2 * half}, (sion_int64[]){2, 3, 2},
                                 text + half));
    return sid;
}

static int write_attributes(int sid)
{
    for (int task = 0; task < TASKS; task++) {
        select_task(sid, task);
        REQUIRE(sion_attr_write(sid, NULL, "title", SION_TYPE_TEXT, 4 + task, text));
        REQUIRE(sion_attr_write(sid, "s", "_FillValue", SION_TYPE_RECORD(2), 1, text));
        REQUIRE(sion_record_member(sid, "s", "m", SION_TYPE_INT8, 1, 1));
        REQUIRE(sion_array_write(sid, "s", SION_TYPE_RECORD(2), 1, (sion_int64[]){9},
                                 (sion_int64[]){task}, (sion_int64[]){2}, text));
    }
    return sid;
}

/* Saves the file as a writer that died after two flushes would leave it. */
static void write_unclosed(const char *name, sion_int64 chunk_size)
{
    static char bytes[64 * KiB];
    int sid = create("open", "bw", 1, chunk_size);
    REQUIRE(sion_flush(write_text(sid)) && sion_flush(write_text(sid)));
    FILE *from = fopen("open", "rb"), *to = fopen(name, "wb");
    REQUIRE(from && to);
    size_t size = fread(bytes, 1, sizeof bytes, from);
    REQUIRE(feof(from) && fwrite(bytes, 1, size, to) == size && !fclose(from) && !fclose(to));
    REQUIRE(sion_close(sid) && !remove("open"));
}

int main(void)
{
    REQUIRE(sion_close(write_text(create("trailer-single", "bw", 1, 16))));
    REQUIRE(sion_close(write_text(create("trailer-set", "bw", 2, 16))));
    REQUIRE(sion_close(write_keys(create("keys-small", "bw,keyval=inline", 1, 40))));
    REQUIRE(sion_close(write_arrays(create("arrays-shared", "bw,keyval=inline", 1, 104))));
    REQUIRE(sion_close(write_cube(create("arrays-cube", "bw,keyval=inline", 1, 304))));
    REQUIRE(sion_close(write_attributes(create("arrays-sparse", "bw,keyval=inline", 1, 304))));
    write_unclosed("progress-narrow", 32);
    write_unclosed("progress-wide", 200);
    return 0;
}
