/* The integer types of the interface. They are macros for the plain C types, so that programs
 * can print them with %d and %lld. */
#ifndef SION_SION_DATATYPES_H
#define SION_SION_DATATYPES_H

#include "sion_platform.h"

#define sion_int32 int
#define sion_uint32 unsigned int
#define sion_int64 long long
#define sion_uint64 unsigned long long

#endif
