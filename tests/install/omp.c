/* An OpenMP client, which prints "0 1". It needs -DSION_OMP. */
#include <omp.h>

#include "client.h"

int main(void)
{
    int failures = 0;
#pragma omp parallel num_threads(2) reduction(+ : failures)
    {
        int thread = omp_get_thread_num();
        sion_int64 chunk_size = 64;
        sion_int32 block_size = -1;
        int sid = sion_paropen_omp(CONTAINER, "bw", &chunk_size, &block_size, &thread, NULL, NULL);
        failures += !write_number(sid, thread);
        failures += !sion_parclose_omp(sid);
    }
    return failures ? 1 : print_numbers();
}
