/* Makes one system call or allocation fail. A program that uses this links libfault.la and the
 * library's convenience archives with $(FAULT_WRAPS). Its own calls count too while armed. */
#ifndef TESTS_FAULT_H
#define TESTS_FAULT_H

#include <stdbool.h>

/* In place of an errno: only pread and pwrite count, and the chosen one moves half its bytes. */
enum { FAULT_SHORT = -1 };

/* Call number `nth` from now, counted from 1, fails with `error`; an allocation with ENOMEM. */
void fault_arm(int nth, int error);

/* The name of the call that failed, or NULL if the run ended before call number `nth`. */
const char *fault_disarm(void);

/* Every lock fails with `error`, as on a file system that has none, until this is called with 0. */
void fault_refuse_locks(int error);

/* While the disk is full, every write and every new folder or temporary file fails with ENOSPC. */
void fault_fill_disk(bool full);

/* While this is on, link makes a symbolic link and reports success, as BeeGFS can be set to. */
void fault_make_links_symbolic(bool symbolic);

/* `before` is told of each call but allocations, by the thread that makes it, until it is replaced
 * by NULL. `synced` is the descriptor of an fsync or fdatasync, and -1 for other calls. */
typedef void fault_observer(const char *call, int synced);
void fault_observe(fault_observer *before);

#endif
