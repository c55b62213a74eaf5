/* Job follows job, with other ranks, partitions and words. Each must get the state of the last. */
#include "../series/levels.h"
#include "format/codec.h"
#include "program.h"

extern int64_t least_round_bytes, most_fetched_in_series, catalog_most_pooled;

struct job {
    struct plan plan;
    struct path words;
    int step;         /* that it finds */
    int ranks_before; /* of the last job */
    int shift;        /* from each rank to its node, with two levels; else -1 */
};

static unsigned drawn;

static int draw(int count)
{
    drawn = drawn * 1664525 + 1013904223;
    return (int)(drawn >> 12) % count;
}

static void run_one_job(const struct task *task)
{
    const struct job *job = task->argument;
    struct program program;
    sion_int64 step = 0;
    allow_messages();
    program_init(&program, task, job->plan);
    move_to_node(job->shift < 0 ? 0 : (task->rank + job->shift) % task->size);
    int run = job->shift < 0 ? open_series(task, FOLDER, job->words.text)
                             : open_levels(task, job->words.text);
    CHECK_EQ(sion_series_restore(run, program_describe, &program, &step), job->step > 0);
    CHECK_EQ(step, job->step);
    if (step) {
        program_check(&program, job->step);
        CHECK_EQ(program.has_seed_of_rank, task->size == job->ranks_before);
    }
    for (int next = job->step + 1; next <= job->step + 2; next++) {
        program_compute(&program, next);
        CHECK_EQ(sion_series_step(run, next, next == job->step + 2), next == job->step + 2);
    }
    program_compute(&program, 0); /* the background must have its own copy */
    CHECK(sion_series_close(run));
    program_free(&program);
    unsetenv("SION_NODE");
}

static struct path draw_words(int ranks, bool has_nodes)
{
    static const char *const words[] = {
        "steps=1",      "background",     "background=8K", "complete=no", "atomic=no",
        "overlaps=any", "nochecksum",     "keep=1",        "files=2",     "collective",
        "async=64K",    "endianness=big", "compress=lz4"};
    struct path text = {"quiet"};
    bool has_codec = !codec_check_built(LZ4);
    error_forget();
    for (int i = 0; i < COUNT(words); i++) {
        bool is_possible = !strstr(words[i], "compress") || has_codec;
        if (draw(4) == 0 && is_possible && !(has_nodes && strstr(words[i], "files")))
            text = path_of("%s,%s", text.text, words[i]);
    }
    return has_nodes && ranks > 2 && !strstr(text.text, "nochecksum") && draw(2)
               ? path_of("%s,parity", text.text)
               : text;
}

KIND_TEST(any_job_restores_what_the_last_has_saved, ON_MPI | ON_GENERIC)
{
    static const int sizes[] = {0, 1, 3, 50, 700, 3000};
    int64_t *limits[] = {&least_round_bytes, &most_fetched_in_series, &catalog_most_pooled};
    int64_t usual[] = {*limits[0], *limits[1], *limits[2]};
    for (unsigned seed = 0; seed < (is_full_run() ? 300U : 24U); seed++) {
        drawn = seed;
        struct job job = {{seed, .rows = sizes[draw(COUNT(sizes))]}, .shift = draw(3) ? -1 : 0};
        for (int i = 0; i < COUNT(limits); i++)
            *limits[i] = draw(3) ? (i ? 0 : 64 << draw(8)) + (i ? 0 : job.plan.rows) : usual[i];
        enter_new_folder();
        for (int ranks = 1 + draw(world.size); job.step < 8; job.step += 2) {
            job.ranks_before = ranks;
            ranks = draw(2) ? ranks : 1 + draw(world.size);
            job.plan.partition = draw(3) ? (unsigned)draw(1000) : job.plan.partition;
            job.plan.is_wide |= draw(4) == 0;
            job.plan.has_ghosts = draw(2);
            job.shift = job.shift < 0 ? -1 : draw(ranks);
            job.words = draw_words(ranks, job.shift >= 0);
            at_case("seed %u, step %d, %d ranks after %d, %s", seed, job.step, ranks,
                    job.ranks_before, job.words.text);
            run_team(kind, ranks, run_one_job, &job);
            world_sum(0);
        }
    }
    for (int i = 0; i < COUNT(limits); i++)
        *limits[i] = usual[i];
}
