/* Blosc first sorts the bytes by their place in an element, which is what lets numbers shrink. */
#include "format/codec.h"

#include <blosc.h>

enum { THREADS = 1, LZ4_LEVEL = 5, ZSTD_LEVEL = 1 };

int codec_check_built(enum codec codec)
{
    if (blosc_compname_to_compcode(codec_name(codec)) >= 0)
        return 0;
    return with_cause(SION_CAUSE_TOO_NEW,
                      refuse("arrays compressed with %s need a Blosc that has this codec, but the "
                             "one in use was built without it",
                             codec_name(codec)));
}

int64_t codec_compress(enum codec codec, int64_t element_size, const void *bytes, int64_t size,
                       void *frame)
{
    if (size <= BLOSC_MIN_HEADER_LENGTH)
        return 0;
    int shuffled = element_size <= BLOSC_MAX_TYPESIZE ? (int)element_size : 1;
    return max64(0, blosc_compress_ctx(codec == LZ4 ? LZ4_LEVEL : ZSTD_LEVEL, BLOSC_SHUFFLE,
                                       shuffled, size, bytes, frame, size - 1, codec_name(codec),
                                       size, THREADS));
}

bool codec_expand(const void *frame, int64_t frame_size, void *bytes, int64_t size)
{
    size_t expanded, compressed, block;
    if (frame_size < BLOSC_MIN_HEADER_LENGTH ||
        blosc_cbuffer_validate(frame, frame_size, &expanded))
        return false;
    /* Blosc allocates by the frame's own block size. */
    blosc_cbuffer_sizes(frame, &expanded, &compressed, &block);
    return (int64_t)expanded == size && block <= expanded &&
           blosc_decompress_ctx(frame, bytes, size, THREADS) == size;
}
