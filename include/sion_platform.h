/* The platform macro that programs written for SIONlib test. */
#ifndef SION_SION_PLATFORM_H
#define SION_SION_PLATFORM_H

#if defined(__linux__) && !defined(_SION_LINUX)
#define _SION_LINUX
#endif

#endif
