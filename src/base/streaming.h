/* Copying to memory that will not be read soon. Streaming stores go past the processor's cache, so
 * the old contents need not be fetched first, and the program's own data stays there. */
#ifndef BASE_STREAMING_H
#define BASE_STREAMING_H

#include "base/base.h"

#ifdef __SSE2__
#include <emmintrin.h>

static inline void copy_streaming(char *to, const char *from, size_t size)
{
    /* A line of the cache must not get both kinds of store. */
    enum { LINE = 64, LEAST = 16 * LINE };
    size_t done = size < LEAST ? size : -(uintptr_t)to % LINE;
    memcpy(to, from, done);
    for (size_t end = size - (size - done) % LINE; done < end; done += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + done), _mm_loadu_si128((const __m128i *)(from + done)));
    memcpy(to + done, from + done, size - done);
}

/* Comes before another thread may read what was copied. */
static inline void finish_streaming(void)
{
    _mm_sfence();
}
#else
#define copy_streaming memcpy
#define finish_streaming() ((void)0)
#endif

#endif
