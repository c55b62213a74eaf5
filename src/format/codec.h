/* Compressing one block, as a Blosc frame. The build has either blosc.c or no_blosc.c. */
#ifndef FORMAT_CODEC_H
#define FORMAT_CODEC_H

#include "base/error.h"

enum codec { NO_CODEC, LZ4, ZSTD };

static inline const char *codec_name(enum codec codec)
{
    return codec == LZ4 ? "lz4" : "zstd";
}

/* Refuses in a build that cannot compress. */
int codec_check_built(void);

/* Gives the size of the frame, which is below `size`; or 0 if the bytes do not shrink. */
int64_t codec_compress(enum codec codec, int64_t element_size, const void *bytes, int64_t size,
                       void *frame);

/* Whether the frame is sound and holds exactly `size` bytes. It trusts nothing in the frame. */
bool codec_expand(const void *frame, int64_t frame_size, void *bytes, int64_t size);

#endif
