/* In place of blosc.c, for a build without Blosc. The first function keeps the others from use. */
#include "format/codec.h"

int codec_check_built(enum codec codec)
{
    return with_cause(
        SION_CAUSE_TOO_NEW,
        refuse("arrays compressed with %s need Blosc, but libsion was built without it",
               codec_name(codec)));
}

int64_t codec_compress(enum codec codec, int64_t element_size, const void *bytes, int64_t size,
                       void *frame)
{
    (void)codec, (void)element_size, (void)bytes, (void)size, (void)frame;
    return 0;
}

bool codec_expand(const void *frame, int64_t frame_size, void *bytes, int64_t size)
{
    (void)frame, (void)frame_size, (void)bytes, (void)size;
    return false;
}
