/* OpenMP handles and the parallel regions around them. */
#include <omp.h>

#include "frame/sample.h"
#include "sion_omp.h"

enum { THREADS = 4 };

static struct task thread_of(const struct kind *kind)
{
    return (struct task){kind, omp_get_thread_num(), .size = omp_get_num_threads()};
}

KIND_TEST(outside_a_region_the_team_is_one_thread, ON_OPENMP)
{
    struct task task = thread_of(kind);
    write_sample(&task, "single", "bw", 1);
    check_sample(&task, "single");
}

KIND_TEST(close_may_come_in_a_later_region_of_the_same_size, ON_OPENMP)
{
    int sids[THREADS];
#pragma omp parallel num_threads(THREADS)
    {
        struct task task = thread_of(kind);
        sids[task.rank] = open_as(&task, writing(&task, "later", "bw", 1));
    }
#pragma omp parallel num_threads(THREADS - 1)
    CHECK_REFUSED_WITH(sion_parclose_omp(sids[omp_get_thread_num()]), 0, "later", "thread");

    for (int thread = 0; thread < THREADS; thread++)
        CHECK(put_sample(sids[thread], thread, NULL));
#pragma omp parallel num_threads(THREADS)
    {
        struct task task = thread_of(kind);
        CHECK_CLOSES(&task, sids[task.rank]);
        check_sample(&task, "later");
    }
}

KIND_TEST(nested_teams_write_their_own_containers, ON_OPENMP)
{
    int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    {
        const char *name = omp_get_thread_num() ? "second" : "first";
#pragma omp parallel num_threads(3)
        for (int round = 0; round < 10; round++) {
            struct task task = thread_of(kind);
            write_sample(&task, name, "bw", 1);
            check_sample(&task, name);
        }
    }
    omp_set_max_active_levels(levels);
}
