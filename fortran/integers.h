/* A program's integers of any kind, on their way to a C call and back. What does not fit makes an
 * error pending. */
#ifndef SION_FORTRAN_INTEGERS_H
#define SION_FORTRAN_INTEGERS_H

#include "section.h"

/* The first `count` of an argument's integers. */
int take_integers(const char *name, const struct argument *from, int64_t count, sion_int64 *to);
int give_integers(const char *name, const struct argument *to, int64_t count,
                  const sion_int64 *from);

/* Gives -1 after a refusal. */
sion_int64 take_integer(const char *name, const struct descriptor *from);
int give_integer(const char *name, const struct descriptor *to, sion_int64 value);

/* For a count that is a call's result: one that cannot be given is reported, and becomes -1. */
void give_count(int sid, const struct descriptor *to, sion_int64 count);

#endif
