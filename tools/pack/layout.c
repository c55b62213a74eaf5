/* Between the bytes of an archive and their meaning. All numbers are little-endian. */
#include "layout.h"

static const char magic[8] = {'s', 'i', 'o', 'n', 'p', 'a', 'c', 'k'};

static void encode(unsigned char **next, int width, uint64_t number)
{
    for (int i = 0; i < width; i++)
        *(*next)++ = (unsigned char)(number >> 8 * i);
}

static uint64_t decode(const unsigned char **next, int width)
{
    uint64_t number = 0;
    for (int i = 0; i < width; i++)
        number |= (uint64_t)(*(*next)++) << 8 * i;
    return number;
}

void put_archive_header(struct buffer *to, uint64_t entries)
{
    unsigned char bytes[HEADER_SIZE], *next = bytes + sizeof magic;
    memcpy(bytes, magic, sizeof magic);
    encode(&next, 4, LAYOUT_VERSION);
    encode(&next, 8, entries);
    put(to, bytes, sizeof bytes);
}

bool decode_archive_header(const unsigned char bytes[HEADER_SIZE], struct archive_header *header)
{
    const unsigned char *next = bytes + sizeof magic;
    header->version = (uint32_t)decode(&next, 4);
    header->entries = decode(&next, 8);
    return memcmp(bytes, magic, sizeof magic) == 0;
}

void put_head(struct buffer *to, const struct head *head)
{
    unsigned char bytes[HEAD_SIZE], *next = bytes;
    encode(&next, 1, head->kind);
    encode(&next, 2, head->mode);
    encode(&next, 8, (uint64_t)head->modified.tv_sec);
    encode(&next, 4, (uint64_t)head->modified.tv_nsec);
    encode(&next, 8, (uint64_t)head->size);
    encode(&next, 2, head->path_length);
    put(to, bytes, sizeof bytes);
}

struct head decode_head(const unsigned char bytes[HEAD_SIZE])
{
    struct head head;
    head.kind = (enum kind)decode(&bytes, 1);
    head.mode = (unsigned)decode(&bytes, 2);
    head.modified.tv_sec = (time_t)decode(&bytes, 8);
    head.modified.tv_nsec = (long)decode(&bytes, 4);
    head.size = (int64_t)decode(&bytes, 8);
    head.path_length = decode(&bytes, 2);
    return head;
}

static int weight(char byte)
{
    if (byte == '/')
        return 1;
    return byte ? (unsigned char)byte + 1 : 0;
}

int compare_paths(const char *left, const char *right)
{
    while (*left && *left == *right)
        left++, right++;
    return weight(*left) - weight(*right);
}
