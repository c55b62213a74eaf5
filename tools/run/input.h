/* Each try gets all of sionrun's standard input, such as an input deck. A file is wound back. What
 * comes from a pipe is kept, and given to each try through a pipe of its own. */
#ifndef RUN_INPUT_H
#define RUN_INPUT_H

#include <stdbool.h>

/* Before each try, while standard input is the last try's. Tells of a failure. */
bool input_renew(void);

#endif
