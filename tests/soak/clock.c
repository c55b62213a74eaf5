/* A clock that can be set. The monotonic one never jumps, and is left alone. */
#include "clock.h"

#include <stdatomic.h>
#include <time.h>

static atomic_int error;

void set_clock_error(int seconds)
{
    error = seconds;
}

/* NOLINTBEGIN: the linker dictates the reserved names. */
__typeof__(clock_gettime) __real_clock_gettime, __wrap_clock_gettime;
__typeof__(time) __wrap_time;

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = __real_clock_gettime(clock, now);
    now->tv_sec += clock == CLOCK_REALTIME ? error : 0;
    return result;
}

time_t __wrap_time(time_t *seconds)
{
    struct timespec now;
    __wrap_clock_gettime(CLOCK_REALTIME, &now);
    return seconds ? *seconds = now.tv_sec : now.tv_sec;
}
/* NOLINTEND */
