/* Where things lie in a physical file. */
#include "format/index.h"

#include "sion_const.h"

void header_init(struct header *header, const char *prefix, bool keyval, bool big_endian_data)
{
    *header = (struct header){
        .endianness = {HOST_IS_BIG_ENDIAN, big_endian_data, big_endian_data, HOST_IS_BIG_ENDIAN},
        .library_version = 1000 * SION_MAIN_VERSION + SION_SUB_VERSION,
        .patch_level = SION_VERSION_PATCHLEVEL,
        .format = SION_FILEFORMAT_VERSION,
        .flag1 = (int64_t)(keyval ? SION_KEYVAL_INLINE : SION_KEYVAL_NONE) << 32,
    };
    memcpy(header->prefix, prefix, strnlen(prefix, PREFIX_SIZE - 1));
}

bool header_is_keyval(const struct header *header)
{
    return header->format >= 5 && header->flag1 >> 32 == SION_KEYVAL_INLINE;
}

int index_add_slots(struct index *index, int slots)
{
    index->header.slots = slots;
    return ALLOCATE(index->slots, slots);
}

bool index_lay_out(struct index *index)
{
    index->first = round_up(header_size(index->header.slots), index->header.fsblksize);
    int64_t at = index->first;
    for (struct slot *slot = index->slots; slot < index->slots + index->header.slots; slot++) {
        if (slot->size < 0 || slot->size > MAX_OFFSET ||
            slot_capacity(index, slot) > MAX_OFFSET - at)
            return false;
        slot->start = at;
        at += slot_capacity(index, slot);
    }
    index->stride = at - index->first;
    return true;
}

void index_count_blocks(struct index *index)
{
    struct header *header = &index->header;
    header->blocks = 1;
    for (int i = 0; i < header->slots; i++)
        header->blocks = (int32_t)max64(header->blocks, index->slots[i].contents.chunks);
}

void index_drop_slots(struct index *index)
{
    for (int i = 0; index->slots && i < index->header.slots; i++)
        contents_free(&index->slots[i].contents);
    free(index->slots);
    index->slots = NULL;
}

void index_free(struct index *index)
{
    index_drop_slots(index);
    free(index->mapping);
    free(index->labels);
    *index = (struct index){0};
}
