/* The index of one physical file: everything in it that is not the tasks' data.
 *
 *     | header | padding | block 0: chunk 0 .. n-1 | block 1 | ... | fills | mapping | trailer |
 *
 * This layer is arithmetic and the codec between an index and its bytes. It makes no system call,
 * and it alone parses a file, so it trusts no number. doc/format.md describes the bytes. */
#ifndef FORMAT_INDEX_H
#define FORMAT_INDEX_H

#include "format/contents.h"

#define MAX_TASKS (1 << 26)
#define MAX_OFFSET ((int64_t)1 << 62)
#define MAX_METADATA (16384 * MiB) /* for the tables of one file, and for its trailer */

#define MAGIC "sion"
#define PREFIX_SIZE 1024
#define FLAG2_AT 44
#define FIXED_HEADER_SIZE 1076
#define CLOSING_SIZE 12 /* the header's last two fields, which close writes */

struct header {
    unsigned char endianness[4];
    int32_t library_version, patch_level, format;
    int32_t fsblksize;
    int32_t slots, files, number;
    int64_t flag1, flag2;
    char prefix[PREFIX_SIZE + 1];
    int32_t blocks;
    int64_t table_at; /* 0 until the file is closed */
};

struct slot {
    int64_t label; /* the "global rank" */
    int64_t size;  /* as stored */
    int64_t start; /* of chunk 0 */
    struct contents contents;
};

struct place {
    int32_t file, slot;
};

/* The kinds of redundancy. The numbers are stored. */
enum scheme { NO_REDUNDANCY, BUDDY, PARITY, SCHEMES };

/* What the trailer says of the container as a whole. It is the same in all its files. */
struct stamp {
    int64_t identity;   /* random, or 0 if the files have none */
    int64_t created;    /* in nanoseconds since 1970 */
    int64_t generation; /* above that of every container that this one has replaced */
    int32_t scheme;
    int32_t layers; /* redundancy files for each physical file */

    int64_t trailer_size; /* of the one file; only decode_stamp gives it */
};

struct index {
    struct header header;
    struct slot *slots;
    int64_t first, stride; /* where block 0 starts, and the size of a block */
    int64_t absent_fill;   /* what the table holds for a chunk that a slot lacks */

    /* In file 0 of several. */
    int32_t tasks;
    struct place *mapping;
    int64_t *labels; /* by task; NULL if every label is its task's number */

    /* From the trailer. */
    bool has_trailer, has_checksums;
    bool repaired; /* closed by a repair, so its streams may lack their ends */
    struct stamp stamp;
    int64_t pieces_at; /* where the checksums lie in the file that this was decoded from; else 0 */
};

/* Where the bytes of a file come from. */
struct source {
    const char *path;
    int64_t size;
    int (*read)(const void *file, void *data, size_t size, int64_t at);
    const void *file;
};

/* While a file is open for writing, flag2 holds a *mark*: the three flags below in its top bits,
 * and the container's identity in the rest. MARK_OPEN makes it negative. */
#define IDENTITY_MASK (MARK_APPENDING - 1)
#define MARK_OPEN INT64_MIN
#define MARK_RELABELLED ((int64_t)1 << 62) /* the labels are not the task numbers */
#define MARK_APPENDING ((int64_t)1 << 61)

static inline bool header_is_marked(const struct header *header)
{
    return header->format >= 5 && header->flag2 < 0;
}

/* The header as it is while its file is being written. */
static inline void header_set_open(struct header *header, int64_t mark)
{
    header->flag2 = mark;
    header->blocks = 0;
    header->table_at = 0;
}

static inline bool metadata_is_big_endian(const struct header *header)
{
    return header->endianness[0] & 1;
}

static inline bool data_is_big_endian(const struct header *header)
{
    return header->endianness[1] & 1;
}

/* The serial writer numbers its only file 1. */
static inline int file_number(const struct header *header)
{
    return header->files == 1 ? 0 : header->number;
}

static inline bool heads_a_set(const struct header *header)
{
    return header->files > 1 && header->number == 0;
}

static inline int64_t header_size(int64_t slots)
{
    return FIXED_HEADER_SIZE + 16 * slots + CLOSING_SIZE;
}

static inline int64_t slot_capacity(const struct index *index, const struct slot *slot)
{
    return index->header.format == 3 ? round_up(slot->size, index->header.fsblksize) : slot->size;
}

static inline int64_t chunk_start(const struct index *index, const struct slot *slot, int64_t chunk)
{
    return slot->start + chunk * index->stride;
}

/* layout.c */
void header_init(struct header *header, const char *prefix, bool keyval, bool big_endian_data);
bool header_is_keyval(const struct header *header);
int index_add_slots(struct index *index, int slots);
bool index_lay_out(struct index *index); /* false if the chunks do not fit a file */
void index_count_blocks(struct index *index);
void index_drop_slots(struct index *index);
void index_free(struct index *index);

/* message.c. What is taken must be freed, even after an error. */
void index_put(struct buffer *buffer, const struct index *index);
int index_take(struct reader *reader, struct index *index);

/* encode.c */
void encode_header(struct buffer *buffer, const struct index *index);
int encode_tables(struct buffer *buffer, const struct index *index);

/* decode.c. decode_header works on an unclosed file too, and decode_index only on a closed one.
 * Without `verify`, checksums are left out and a damaged trailer is ignored. */
int decode_header(const struct source *source, struct index *index);
int decode_index(const struct source *source, struct index *index, bool verify);

/* Reads only the header's fixed part and the stamp, and verifies no checksum. The stamp of an open
 * file has just the identity. That of a closed file without a trailer is all 0. */
int decode_stamp(const struct source *source, struct header *header, struct stamp *stamp);

/* As decode_index, for a file whose close ended between its two writes to the header. */
int decode_half_closed(const struct source *source, struct index *index);

/* trailer.c: for each slot, the offset of its pieces. */
void index_locate_pieces(const struct index *index, int64_t *at);

/* Reads a range that the caller has checked against the file's size. */
int source_load(const struct source *source, struct buffer *buffer, int64_t size, int64_t at);

#endif
