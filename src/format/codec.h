/* Compressing one block, as a Blosc frame. The build has either blosc.c or no_blosc.c. */
#ifndef FORMAT_CODEC_H
#define FORMAT_CODEC_H

#include "base/error.h"

/* The library writes only the first two, but a Blosc frame may be of any. */
enum codec { NO_CODEC, LZ4, ZSTD, BLOSCLZ, SNAPPY, ZLIB };

static inline const char *codec_name(enum codec codec)
{
    static const char *const names[] = {"none", "lz4", "zstd", "blosclz", "snappy", "zlib"};
    return names[codec];
}

/* The codec that the top three bits of a frame's third byte name; NO_CODEC if they name none. */
static inline enum codec codec_of_frame(const void *frame, int64_t frame_size)
{
    static const enum codec codecs[8] = {BLOSCLZ, LZ4, SNAPPY, ZLIB, ZSTD};
    return frame_size < 3 ? NO_CODEC : codecs[((const unsigned char *)frame)[2] >> 5];
}

/* Refuses, with SION_CAUSE_TOO_NEW, if the build has no Blosc or its Blosc lacks this codec. */
int codec_check_built(enum codec codec);

/* Gives the size of the frame, which is below `size`; or 0 if the bytes do not shrink. */
int64_t codec_compress(enum codec codec, int64_t element_size, const void *bytes, int64_t size,
                       void *frame);

/* Whether the frame is sound and holds exactly `size` bytes. It trusts nothing in the frame. */
bool codec_expand(const void *frame, int64_t frame_size, void *bytes, int64_t size);

#endif
