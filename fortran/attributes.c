/* Fortran's calls for attributes and record members. A blank array name stands for the container.
 * The names in an array's `dimensions` are stored in C's order, as its shape is. */
#include <stdlib.h>

#include "array/attribute.h"
#include "buffer.h"
#include "externals.h"
#include "indices.h"
#include "text.h"

static const char *owner(const struct name *array)
{
    return *array->text ? array->text : NULL;
}

static bool names_axes(const struct name *array, const struct name *name, int type)
{
    return owner(array) && type == SION_TYPE_TEXT && strcmp(name->text, "dimensions") == 0;
}

static bool is_blank(char letter)
{
    return (unsigned char)letter <= ' ';
}

static void reverse_letters(char *text, sion_int64 from, sion_int64 to)
{
    for (to--; from < to; from++, to--) {
        char letter = text[from];
        text[from] = text[to];
        text[to] = letter;
    }
}

/* Blanks at either end stay where they are. */
static void reverse_words(char *text, sion_int64 end)
{
    sion_int64 first = 0;
    while (first < end && is_blank(text[first]))
        first++;
    while (first < end && is_blank(text[end - 1]))
        end--;
    reverse_letters(text, first, end);
    for (sion_int64 at = first; at <= end; at++)
        if (at == end || is_blank(text[at])) {
            reverse_letters(text, first, at);
            first = at + 1;
        }
}

void fsion_attr_write_(const int *sid, char *array, char *name, const int *type,
                       const sion_int64 *count, const void *values, int *ierr, size_t array_length,
                       size_t name_length)
{
    struct name of = name_of(array, array_length), attribute = name_of(name, name_length);
    char *axes = NULL;
    if (names_axes(&of, &attribute, *type) && *count > 0 && *count <= MAX_VALUES) {
        axes = allocate_copy(*count);
        if (axes)
            reverse_words(memcpy(axes, values, *count), *count);
        values = axes;
    }
    *ierr = sion_attr_write(*sid, owner(&of), attribute.text, *type, *count, values);
    free(axes);
}

/* The first names in Fortran's order are the last that are stored, so all must be read. */
static sion_int64 read_axes(int sid, const char *array, sion_int64 room, char *values)
{
    sion_int64 count = sion_attr_read(sid, array, "dimensions", SION_TYPE_TEXT, 0, NULL);
    if (count <= 0)
        return count;
    char *axes = allocate_copy(count);
    count = sion_attr_read(sid, array, "dimensions", SION_TYPE_TEXT, count, axes);
    if (axes && count > 0) {
        reverse_words(axes, count);
        memcpy(values, axes, min64(room, count));
    }
    free(axes);
    return count;
}

void fsion_attr_read_(const int *sid, char *array, char *name, const int *type,
                      const sion_int64 *room, void *values, sion_int64 *count, size_t array_length,
                      size_t name_length)
{
    struct name of = name_of(array, array_length), attribute = name_of(name, name_length);
    sion_int64 stored =
        names_axes(&of, &attribute, *type) && *room > 0
            ? read_axes(*sid, of.text, *room, values)
            : sion_attr_read(*sid, owner(&of), attribute.text, *type, *room, values);
    if (*type == SION_TYPE_TEXT && stored >= 0 && stored < *room)
        memset((char *)values + stored, ' ', *room - stored);
    *count = stored;
}

void fsion_attr_write_text_(const int *sid, char *array, char *name, char *text, int *ierr,
                            size_t array_length, size_t name_length, size_t text_length)
{
    sion_int64 count = (sion_int64)trimmed_length((struct text){text, text_length});
    fsion_attr_write_(sid, array, name, &(int){SION_TYPE_TEXT}, &count, text, ierr, array_length,
                      name_length);
}

void fsion_attr_read_text_(const int *sid, char *array, char *name, char *text, sion_int64 *count,
                           size_t array_length, size_t name_length, size_t text_length)
{
    sion_int64 room = (sion_int64)text_length;
    fsion_attr_read_(sid, array, name, &(int){SION_TYPE_TEXT}, &room, text, count, array_length,
                     name_length);
}

void fsion_attr_count_(const int *sid, char *array, int *count, size_t array_length)
{
    struct name of = name_of(array, array_length);
    *count = sion_attr_count(*sid, owner(&of));
}

void fsion_attr_name_(const int *sid, char *array, const int *index, char *name, int *type,
                      int *ierr, size_t array_length, size_t name_length)
{
    struct name of = name_of(array, array_length);
    int count = sion_attr_count(*sid, owner(&of));
    *type = 0;
    const char *found =
        count < 0
            ? NULL
            : sion_attr_name(*sid, owner(&of), (int)index_in_c("attribute", *index, count), type);
    _sion_store_padded((struct text){name, name_length}, found ? found : "");
    *ierr = found != NULL;
}

void fsion_record_member_(const int *sid, char *array, char *member, const int *type,
                          const int *count, const sion_int64 *offset, int *ierr,
                          size_t array_length, size_t member_length)
{
    *ierr = sion_record_member(*sid, name_of(array, array_length).text,
                               name_of(member, member_length).text, *type, *count, (size_t)*offset);
}
