/* The serial program has no teams of several tasks. */
#include "described.h"

int open_in_team(const struct task *task, const char *folder, const char *mode)
{
    (void)task, (void)folder, (void)mode;
    abort();
}
