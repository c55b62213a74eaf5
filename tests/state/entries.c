/* When a step saves, and what becomes of fields, values and per-rank entries. */
#include <complex.h>
#include <signal.h>

#include "described.h"

static double elapsed;
static int calls;

DESCRIPTION(a_clock)
{
    calls++;
    sion_value(sid, "time", SION_TYPE_FLOAT64, 1, &elapsed);
}

SERIES_TEST(a_step_saves_at_multiples_and_at_the_last)
{
    sion_int64 step = 5;
    int run = open_series(task, FOLDER, "steps=4,keep=all");
    calls = 0;
    CHECK_EQ(sion_series_restore(run, a_clock, NULL, &step), 0);
    CHECK_EQ(step, 5);
    CHECK_EQ(calls, 0);
    for (step = 1; step <= 10; step++) {
        elapsed = (double)step / 2;
        CHECK_EQ(sion_series_step(run, step, step == 10), step == 10);
    }
    CHECK(sion_series_close(run));
    CHECK_HOLDS(task, "4 8 10");

    run = open_series(task, FOLDER, "");
    for (int again = 0; again < 2; again++) {
        elapsed = 0;
        CHECK_EQ(sion_series_restore(run, a_clock, NULL, &step), 1);
        CHECK(step == 10 && elapsed == 5);
    }
    CHECK(sion_series_close(run));
}

SERIES_TEST(a_step_saves_and_stops_at_the_warning_signal)
{
    int run = open_series(task, FOLDER, "signal=USR1,background"), step = 0;
    CHECK_EQ(sion_series_restore(run, a_clock, NULL, NULL), 0);
    while (!sion_series_step(run, ++step, false) && step < 100)
        if (step == 3 && is_last(task))
            raise(SIGUSR1);
    CHECK(sion_series_close(run));
    CHECK_HOLDS(task, task->size == 1 ? "4" : "5");
}

SERIES_TEST(steps_without_the_call_for_them_get_a_warning)
{
    int run = open_series(task, FOLDER, "steps=1");
    CHECK_EQ(sion_series_due(run), SION_DUE_NOT);
    CHECK_WARNED(task, "steps=N has no effect");
    CHECK_FAILS(sion_series_step(run, 1, true), -1, USAGE, "sion_series_restore must come before");
    CHECK(!sion_series_close(run));
    CHECK_FAILS(open_series(task, FOLDER, "steps=-1"), -1, USAGE, "steps");
}

DESCRIPTION(narrow_numbers)
{
    sion_box box = box_of(task);
    int16_t cells[CELLS];
    for (int i = 0; i < box.count[0]; i++)
        cells[i] = (int16_t)(-box.start[0] - i);
    sion_field(sid, "cells", SION_TYPE_INT16, &box, cells);
    sion_value(sid, "large", SION_TYPE_UINT32, 1, &(uint32_t){UINT32_MAX});
    sion_value(sid, "phase", SION_TYPE_COMPLEX64, 1, &(float complex){1.5F - 2 * I});
    sion_value(sid, "flags", SION_TYPE_BOOL, 2, (bool[]){false, true});
    sion_value(sid, "title", SION_TYPE_TEXT, 3, (char[]){"abc"});
    sion_expect(sid, "size", SION_TYPE_INT64, 1, &(int64_t){7});
    sion_per_rank(sid, "own", SION_TYPE_FLOAT32, task->rank, (float[]){.5F, 1.5F, 2.5F});
}

DESCRIPTION(wide_numbers)
{
    sion_box whole = {1, {CELLS}, .count = {CELLS}};
    double cells[CELLS] = {1}, own[3] = {0};
    int64_t large = 0, again[CELLS] = {1};
    double complex phase = 0;
    bool flags[2] = {true, false};
    char title[4] = "";
    CHECK(sion_field(sid, "cells", SION_TYPE_FLOAT64, &whole, cells));
    CHECK(sion_field(sid, "cells", SION_TYPE_INT64, &whole, again));
    CHECK(sion_value(sid, "large", SION_TYPE_INT64, 1, &large) && large == UINT32_MAX);
    CHECK(sion_value(sid, "phase", SION_TYPE_COMPLEX128, 1, &phase) && phase == 1.5 - 2 * I);
    CHECK(sion_value(sid, "flags", SION_TYPE_BOOL, 2, flags) && !flags[0] && flags[1]);
    CHECK(sion_value(sid, "title", SION_TYPE_TEXT, 3, title) && !strcmp(title, "abc"));
    CHECK(sion_expect(sid, "size", SION_TYPE_INT8, 1, &(int8_t){7}));
    CHECK(sion_per_rank(sid, "own", SION_TYPE_FLOAT64, task->rank, own));
    CHECK(!task->rank || own[task->rank - 1] == task->rank - .5);
    CHECK(sion_has(sid, "cells") && sion_has(sid, "size") && !sion_has(sid, "cell"));
    CHECK(sion_restoring(sid) && cells[0] == 1);
    CHECK(sion_wait(sid));
    for (int i = 0; i < CELLS; i++)
        CHECK(cells[i] == -i && again[i] == -i);
}

SERIES_TEST(numbers_are_widened)
{
    CHECK_EQ(save_with(task, "", narrow_numbers), 1);
    CHECK_EQ(restore_with(task, wide_numbers), 1);
}

static const int numbers[] = {SION_TYPE_INT8,    SION_TYPE_INT16,     SION_TYPE_INT32,
                              SION_TYPE_INT64,   SION_TYPE_UINT8,     SION_TYPE_UINT16,
                              SION_TYPE_UINT32,  SION_TYPE_UINT64,    SION_TYPE_FLOAT32,
                              SION_TYPE_FLOAT64, SION_TYPE_COMPLEX64, SION_TYPE_COMPLEX128,
                              SION_TYPE_BOOL};

/* For each stored type, the types that it can become, in the order above. */
static const char *const widenings[] = {
    "xxxx....xx...", ".xxx....xx...", "..xx.....x...", "...x.........", ".xxxxxxxxx...",
    "..xx.xxxxx...", "...x..xx.x...", ".......x.....", "........xx...", ".........x...",
    "..........xx.", "...........x.", "............x"};

/* The number of each type that is furthest from 0, as each type that holds it. */
static void store_extreme(void *to, int stored, int wanted)
{
    static const long double extremes[] = {INT8_MIN,   INT16_MIN,  INT32_MIN,  INT64_MIN, UINT8_MAX,
                                           UINT16_MAX, UINT32_MAX, UINT64_MAX, -3e38F,    -1e308,
                                           -3e38F,     -1e308,     1};
    long double it = extremes[stored];
#define AS(number, type)                                                                           \
    if (wanted == (number))                                                                        \
    *(type *)to = (type)it
    AS(0, int8_t);
    AS(1, int16_t);
    AS(2, int32_t);
    AS(3, int64_t);
    AS(4, uint8_t);
    AS(5, uint16_t);
    AS(6, uint32_t);
    AS(7, uint64_t);
    AS(8, float);
    AS(9, double);
    AS(10, float complex);
    AS(11, double complex);
    AS(12, bool);
}

KIND_TEST(a_box_is_read_as_every_type_that_loses_nothing, ON_GENERIC)
{
    sion_box box = {1, {1}, .count = {1}};
    double complex got, expected;
    int run = sion_series_open(FOLDER, "quiet"), sid = sion_series_begin(run, 1);
    (void)kind;
    for (int stored = 0; stored < COUNT(numbers); stored++) {
        store_extreme(&got, stored, stored);
        CHECK(sion_box_write(sid, path_of("%d", stored).text, numbers[stored], &box, &got));
    }
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
    sid = sion_open(file_of(1, "").text, "br,quiet", NULL, NULL, NULL, NULL, NULL, NULL);
    for (int stored = 0; stored < COUNT(numbers); stored++)
        for (int wanted = 0; wanted < COUNT(numbers); wanted++) {
            bool is_widening = widenings[stored][wanted] == 'x';
            at_case("type %d as %d", stored, wanted);
            got = expected = 0;
            if (is_widening)
                store_extreme(&expected, stored, wanted);
            CHECK_EQ(sion_box_read(sid, path_of("%d", stored).text, numbers[wanted], &box, &got),
                     is_widening);
            CHECK(!memcmp((char *)&got, (char *)&expected, sizeof got));
        }
    CHECK(sion_close(sid));
}

enum { MANY = 3000 };
static int32_t many[MANY];

/* Each element is a box, and a restore asks for those of another rank, in pairs that overlap. */
DESCRIPTION(many_boxes)
{
    int restoring = sion_restoring(sid);
    for (int i = (task->rank + restoring) % task->size; i < MANY - restoring; i += task->size) {
        many[i] = restoring ? -1 : i;
        sion_field(sid, "many", SION_TYPE_INT32,
                   &(sion_box){1, {MANY}, {i}, .count = {1 + restoring}}, &many[i]);
    }
    CHECK(sion_wait(sid));
    for (int i = (task->rank + 1) % task->size; restoring && i < MANY - 1; i += task->size)
        CHECK(many[i] == i && many[i + 1] == i + 1);
}

SERIES_TEST(a_rank_has_any_number_of_boxes)
{
    CHECK_EQ(save_with(task, "", many_boxes), 1);
    CHECK_EQ(restore_with(task, many_boxes), 1);
}

DESCRIPTION(ordinary_calls)
{
    char unit[2] = "";
    if (!sion_restoring(sid)) {
        CHECK(write_state(task, sid, 4) &&
              sion_attr_write(sid, "u", "unit", SION_TYPE_TEXT, 1, "K"));
        return;
    }
    CHECK_EQ(sion_attr_read(sid, "u", "absent", SION_TYPE_TEXT, 2, unit), -1);
    CHECK(sion_attr_read(sid, "u", "unit", SION_TYPE_TEXT, 2, unit) == 1 && *unit == 'K');
    CHECK_EQ(read_state(task, sid), 4);
}

SERIES_TEST(the_handle_is_an_ordinary_one)
{
    CHECK_EQ(save_with(task, "background", ordinary_calls), 1);
    CHECK_EQ(restore_with(task, ordinary_calls), 1);
    CHECK_EQ(restored_with(task, ""), 4);
}
