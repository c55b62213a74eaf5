/* The run in tests/samples/series-1, which every later release must restore. */
#include "../support/corpus.h"
#include "described.h"

DESCRIPTION(the_sample)
{
    bool is_on[2] = {false, true};
    double u[4] = {0}, x[2] = {0};
    int32_t links[3] = {0};
    sion_int64 offsets[3] = {0};
    CHECK(sion_expect(sid, "title", SION_TYPE_TEXT, 6, "sample"));
    CHECK(sion_value(sid, "is_on", SION_TYPE_BOOL, 2, is_on) && is_on[0] && !is_on[1]);
    sion_field(sid, "u", SION_TYPE_FLOAT64, &(sion_box){1, .shape = {4}, .count = {4}}, u);
    sion_rows_by_id(sid, "nodes", 0, 2, (sion_int64[]){40, 10});
    sion_column(sid, "nodes", "x", SION_TYPE_FLOAT64, 1, x, 0);
    if (CHECK_EQ(sion_ragged_offsets(sid, "nodes", "links", offsets), 3))
        sion_ragged_column(sid, "nodes", "links", SION_TYPE_INT32, offsets, links);
    CHECK(sion_wait(sid));
    CHECK(u[1] == 1 && u[3] == 3 && x[0] == 4 && x[1] == 1);
    CHECK(offsets[1] == 2 && links[0] == 41 && links[1] == 42 && links[2] == 11);
    if (task->size == 2) {
        int32_t seed = 0;
        CHECK(sion_per_rank(sid, "seed", SION_TYPE_INT32, 1, &seed) && seed == 100 + task->rank);
    }
}

SERIES_TEST(the_sample_of_a_described_state_is_restored)
{
    sion_int64 step = 0;
    int run =
        open_series(task, FOLDER, path_of("from=%s", corpus_path("../samples/series-1").text).text);
    CHECK_EQ(sion_series_restore(run, the_sample, (void *)task, &step), 1);
    CHECK_EQ(step, 7);
    CHECK(sion_series_close(run));
}
