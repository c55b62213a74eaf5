/* The time of day as the library sees it. The program links with --wrap=clock_gettime and
 * --wrap=time. */
#ifndef TESTS_CLOCK_H
#define TESTS_CLOCK_H

/* From now on, this process's clock is so many seconds fast. */
void set_clock_error(int seconds);

#endif
