/* A trace file for the program's own messages. The library writes nothing to it. */
#ifndef SION_SION_DEBUG_H
#define SION_SION_DEBUG_H

#include <stdio.h>

#include "sion_platform.h"

#ifdef __cplusplus
extern "C" {
#endif

#define _SION_DEFAULT_RANK (-1)

void sion_debug_on(int mask, const char *filename);
void sion_debug_off(void);
int sion_isdebug(void);
FILE *sion_get_dfile(void);
void sion_dclose(void);
int sion_dprintf(int mask, const char *format, ...);
int sion_dprintfp(int mask, const char *function, int rank, const char *format, ...);
int _sion_debug_init(void);
int _sion_debug_set_query_thread_num_function(int (*get_thread_num)(void));

/* These replace the empty ones of sion_common.h. */
#undef DPRINTF
#undef DPRINTFP
#undef DPRINTTS
#undef DPRINTFTS2
#ifdef SION_DEBUG
#define DPRINTF(arguments) sion_dprintf arguments
#define DPRINTFP(arguments) sion_dprintfp arguments
#define ONLY_DEBUG(x) x
#else
#define DPRINTF(arguments)
#define DPRINTFP(arguments)
#define ONLY_DEBUG(x)
#endif
#define DPRINTTS(a, b)
#define DPRINTFTS(a, b)
#define DPRINTFTS2(a, b)

#ifdef __cplusplus
}
#endif

#endif
