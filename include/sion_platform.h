/* The platform macro that programs written for SIONlib test. Every other header includes this one,
 * to which the variant for tracing tools adds its names. */
#ifndef SION_SION_PLATFORM_H
#define SION_SION_PLATFORM_H

#if defined(__linux__) && !defined(_SION_LINUX)
#define _SION_LINUX
#endif

#endif
