/* A restart by a build that lacks the codec of the newest checkpoint. */
#include <string.h>
#include <unistd.h>

#include "../support/corpus.h"
#include "../support/harness.h"
#include "sion.h"
#include "sion_series.h"

static void a_missing_codec_never_leads_to_an_older_step(void)
{
    const sion_box corner = {.ndims = 2, .shape = {300, 300}, .count = {1, 1}};
    sion_int32 value = 1;
    sion_int64 step = 0;
    int run = sion_series_open("run", "quiet,complete=no"), sid = sion_series_begin(run, 1);
    CHECK(sion_box_write(sid, "lz4", SION_TYPE_INT32, &corner, &value));
    CHECK(sion_series_end(run, sid) && sion_series_close(run));
    CHECK(!symlink(corpus_path("../samples/compressed-1.sion").text, "run/step-0000000002.sion"));

    run = sion_series_open("run", "quiet");
    sid = sion_series_restart(run, &step);
    CHECK(sid >= 0 && step == 2);
    CHECK(!sion_box_read(sid, "lz4", SION_TYPE_INT32, &corner, &value));
    CHECK(!sion_series_end(run, sid));
    CHECK_EQ(sion_series_restart(run, &step), -1);
    CHECK(strstr(sion_last_error(), "Blosc"));
    CHECK_EQ(sion_series_begin(run, 3), -1);
    CHECK(sion_series_close(run));
}

RUN_TESTS(TEST(a_missing_codec_never_leads_to_an_older_step))
