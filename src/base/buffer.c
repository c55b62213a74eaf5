/* Growing buffers, bounded readers and arrays. */
#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

static bool enlarge(void *array, size_t *room, size_t count, size_t item)
{
    if (count <= *room)
        return true;
    size_t wanted = count > 2 * *room ? count : 2 * *room;
    if (wanted > PTRDIFF_MAX / item)
        return false;
    void *items;
    memcpy(&items, array, sizeof items);
    items = realloc(items, wanted * item);
    if (!items)
        return false;
    memcpy(array, &items, sizeof items);
    *room = wanted;
    return true;
}

int grow(void *array, size_t *room, size_t count, size_t item)
{
    return enlarge(array, room, count, item) ? 0 : out_of_memory();
}

int allocate(void *array, size_t count, size_t item)
{
    void *items = calloc(count ? count : 1, item);
    memcpy(array, &items, sizeof items);
    return items ? 0 : out_of_memory();
}

static void *new_pages(size_t size)
{
    if (size > PTRDIFF_MAX - HUGE_PAGE)
        return NULL;
    int64_t page = size > HUGE_PAGE / 4 ? HUGE_PAGE : 4 * KiB,
            rounded = round_up(max64((int64_t)size, 1), page);
    void *pages = aligned_alloc(page, rounded);
    if (pages && page == HUGE_PAGE)
        (void)madvise(pages, rounded, MADV_HUGEPAGE); /* a wish */
    return pages;
}

int allocate_pages(void *bytes, size_t size)
{
    void *pages = new_pages(size);
    memcpy(bytes, &pages, sizeof pages);
    return pages ? 0 : out_of_memory();
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
    if (buffer->failed || size > PTRDIFF_MAX ||
        !enlarge(&buffer->data, &buffer->room, max64((int64_t)(buffer->size + size), 256), 1)) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

void buffer_reserve(struct buffer *buffer, size_t size)
{
    if (!buffer->room && size && (buffer->data = new_pages(size)))
        buffer->room = size;
}

void put32(struct buffer *buffer, uint32_t value)
{
    value = ordered32(value, buffer->big_endian);
    put(buffer, &value, sizeof value);
}

void put64(struct buffer *buffer, uint64_t value)
{
    value = ordered64(value, buffer->big_endian);
    put(buffer, &value, sizeof value);
}

void put_text(struct buffer *buffer, const char *text)
{
    put(buffer, text, strlen(text) + 1);
}

void put_formatted(struct buffer *buffer, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    buffer->failed |= length < 0;
    if (length < 0)
        return;
    put(buffer, text, length);
    free(text);
}

const void *view(struct reader *reader, size_t size)
{
    if (reader->failed || size > reader->left) {
        reader->failed = true;
        reader->left = 0;
        return NULL;
    }
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

void take(struct reader *reader, void *data, size_t size)
{
    if (!size)
        return;
    const void *from = view(reader, size);
    if (from)
        memcpy(data, from, size);
    else
        memset(data, 0, size);
}

int32_t take32(struct reader *reader)
{
    uint32_t value;
    take(reader, &value, sizeof value);
    return (int32_t)ordered32(value, reader->big_endian);
}

int64_t take64(struct reader *reader)
{
    uint64_t value;
    take(reader, &value, sizeof value);
    return (int64_t)ordered64(value, reader->big_endian);
}

const char *take_text(struct reader *reader)
{
    const char *text = view(reader, strnlen(reader->next, reader->left) + 1);
    return text ? text : "";
}

int take_array(struct reader *reader, void *array, size_t count, size_t item)
{
    void *items;
    int err = allocate(&items, count, item);
    if (!err)
        take(reader, items, count * item);
    memcpy(array, &items, sizeof items);
    return err;
}

int print_new(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(text, format, arguments);
    va_end(arguments);
    if (length >= 0)
        return 0;
    *text = NULL;
    return out_of_memory();
}

void sort(void *array, size_t count, size_t item, int compare(const void *, const void *))
{
    const char *items = array;
    for (size_t i = 1; i < count; i++)
        if (compare(items + (i - 1) * item, items + i * item) > 0) {
            qsort(array, count, item, compare);
            return;
        }
}

void reverse_each(void *items, size_t size, size_t count)
{
    for (char *item = items; count--; item += size)
        for (char *low = item, *high = item + size - 1; low < high; low++, high--) {
            char byte = *low;
            *low = *high;
            *high = byte;
        }
}
