/* Checking, coding and comparing attributes. */
#include "array/attribute.h"

enum { ATTRIBUTE_VERSION = 1, IS_MEMBER = 1, IS_BIG_ENDIAN = 2 };

static bool is_name(const char *text)
{
    return text && *text && strnlen(text, MAX_ARRAY_NAME + 1) <= MAX_ARRAY_NAME;
}

int attribute_check(const struct attribute *it)
{
    const char *noun = it->is_member ? "member" : "attribute";
    if (!is_name(it->name) || ((*it->array || it->is_member) && !is_name(it->array)))
        return refuse("the names of an array and of its %s have 1 to %d bytes", noun,
                      MAX_ARRAY_NAME);
    if (!is_element_type(it->type) && it->type != SION_TYPE_TEXT)
        return refuse("%s %.200s: %d is not a type", noun, it->name, it->type);
    int64_t most = (it->is_member ? INT_MAX : MAX_VALUES) / element_size(it->type);
    if (it->count < it->is_member || it->count > most)
        return refuse("%s %.200s can have %d to %" PRId64 " elements, not %" PRId64, noun, it->name,
                      it->is_member, most, it->count);
    if (it->offset < 0 || it->offset > INT_MAX - attribute_bytes(it))
        return refuse("member %.200s lies beyond the end of any record", it->name);
    if (!it->is_member && it->count && !it->values)
        return refuse("attribute %.200s: the values are missing", it->name);
    return 0;
}

static int64_t value_bytes(const struct attribute *it)
{
    return it->is_member ? 0 : attribute_bytes(it);
}

void attribute_put(struct buffer *buffer, const struct attribute *it)
{
    put32(buffer, ATTRIBUTE_VERSION);
    put32(buffer, (it->is_member ? IS_MEMBER : 0) | (it->big_endian ? IS_BIG_ENDIAN : 0));
    put32(buffer, it->type);
    put64(buffer, it->count);
    put64(buffer, it->offset);
    put_text(buffer, it->array);
    put_text(buffer, it->name);
    put(buffer, it->values, value_bytes(it));
}

int attribute_take(struct reader *reader, struct attribute *it)
{
    int version = take32(reader), flags = take32(reader);
    *it = (struct attribute){.is_member = flags & IS_MEMBER, .big_endian = flags & IS_BIG_ENDIAN};
    it->type = take32(reader);
    it->count = take64(reader);
    it->offset = take64(reader);
    it->array = take_text(reader);
    it->name = take_text(reader);
    it->values = reader->next;
    if (version < 1)
        return refuse("an attribute has no version");
    if (version > ATTRIBUTE_VERSION || (flags & ~(IS_MEMBER | IS_BIG_ENDIAN)))
        return with_cause(
            SION_CAUSE_TOO_NEW,
            refuse("an attribute of version %d with flags %d is unknown", version, flags));
    int err = reader->failed ? refuse("an attribute is cut short") : attribute_check(it);
    if (!err && (int64_t)reader->left != value_bytes(it))
        err = refuse("the values of attribute %.200s are of another size", it->name);
    return err;
}

int attribute_order(const struct attribute *a, const struct attribute *b)
{
    int order = strcmp(a->array, b->array);
    return order                          ? order
           : a->is_member != b->is_member ? a->is_member - b->is_member
                                          : strcmp(a->name, b->name);
}

bool attributes_agree(const struct attribute *a, const struct attribute *b)
{
    return a->type == b->type && a->count == b->count && a->offset == b->offset &&
           a->big_endian == b->big_endian && !memcmp(a->values, b->values, value_bytes(a));
}
