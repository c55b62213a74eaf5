/* Types and the values of attributes, in words that fit a line. */
#include "values.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sion_array.h>

enum { SHOWN_ELEMENTS = 6, SHOWN_TEXT = 60, SHOWN_OF_RECORD = 16 };

void words_add(struct words *words, const char *format, ...)
{
    size_t used = strlen(words->text);
    va_list args;
    va_start(args, format);
    vsnprintf(words->text + used, sizeof words->text - used, format, args);
    va_end(args);
}

struct words words_of_type(int type, sion_int64 count)
{
    static const char *const kinds[] = {
        [SIGNED] = "int", [UNSIGNED] = "uint", [REAL] = "float", [COMPLEX] = "complex"};
    struct words words = {""};
    if (count != 1 && type != SION_TYPE_TEXT)
        words_add(&words, "%lld x ", count);
    if (type == SION_TYPE_TEXT)
        words_add(&words, "text of %lld bytes", count);
    else if (type == SION_TYPE_BOOL)
        words_add(&words, "bool");
    else if (type < 0)
        words_add(&words, "record of %d bytes", SION_TYPE_SIZE(type));
    else
        words_add(&words, "%s%d", kinds[kind_of_type(type)], CHAR_BIT * SION_TYPE_SIZE(type));
    return words;
}

struct words words_of_array(int type, int ndims, const sion_int64 *shape)
{
    struct words words = words_of_type(type, 1);
    for (int dim = 0; dim < ndims; dim++)
        words_add(&words, "%s%lld", dim ? " x " : ", ", shape[dim]);
    return words;
}

uint64_t unsigned_at(const void *value, int size)
{
    return size == 1   ? *(const uint8_t *)value
           : size == 2 ? *(const uint16_t *)value
           : size == 4 ? *(const uint32_t *)value
                       : *(const uint64_t *)value;
}

int64_t signed_at(const void *value, int size)
{
    uint64_t sign = UINT64_C(1) << (CHAR_BIT * size - 1);
    return (int64_t)((unsigned_at(value, size) ^ sign) - sign);
}

double real_at(const void *value, int size)
{
    return size == sizeof(float) ? *(const float *)value : *(const double *)value;
}

/* With the fewest digits that give the number back, so that 0.1 is shown as it was typed. */
static void add_real(struct words *words, const void *value, int size, bool with_sign)
{
    bool single = size == sizeof(float);
    double number = real_at(value, size);
    char text[32];
    for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, with_sign ? "%+.*g" : "%.*g", digits, number);
        if ((single ? strtof(text, NULL) : strtod(text, NULL)) == number)
            break;
    }
    words_add(words, "%s", text);
}

static void add_element(struct words *words, int type, const unsigned char *value)
{
    int size = SION_TYPE_SIZE(type);
    if (type < 0) {
        for (int i = 0; i < size && i < SHOWN_OF_RECORD; i++)
            words_add(words, "%02x", value[i]);
        words_add(words, "%s", size > SHOWN_OF_RECORD ? "..." : "");
    } else if (type == SION_TYPE_BOOL && *value <= 1) {
        words_add(words, "%s", *value ? "true" : "false");
    } else if (kind_of_type(type) == SIGNED) {
        words_add(words, "%" PRId64, signed_at(value, size));
    } else if (kind_of_type(type) == UNSIGNED || type == SION_TYPE_BOOL) {
        words_add(words, "%" PRIu64, unsigned_at(value, size));
    } else if (kind_of_type(type) == REAL) {
        add_real(words, value, size, false);
    } else {
        add_real(words, value, size / 2, false);
        add_real(words, value + size / 2, size / 2, true);
        words_add(words, "i");
    }
}

struct words words_of_element(int type, const void *value)
{
    struct words words = {""};
    add_element(&words, type, value);
    return words;
}

/* The cut comes at a NUL, or else between two characters of UTF-8. */
static void add_text(struct words *words, const char *text, sion_int64 bytes)
{
    int shown = (int)strnlen(text, SHOWN_TEXT);
    while (shown > SHOWN_TEXT - 3 && (text[shown] & 0xC0) == 0x80)
        shown--;
    words_add(words, "\"%.*s\"%s", shown, text, shown < bytes ? "..." : "");
}

struct words words_of_attribute(const struct input_attribute *it)
{
    struct words words = words_of_type(it->type, it->count);
    if (it->type == SION_TYPE_TEXT) {
        words_add(&words, " = ");
        add_text(&words, it->values, it->count);
        return words;
    }
    const unsigned char *next = it->values;
    for (int i = 0; i < it->count && i < SHOWN_ELEMENTS; i++, next += SION_TYPE_SIZE(it->type)) {
        words_add(&words, "%s", i ? ", " : " = ");
        add_element(&words, it->type, next);
    }
    words_add(&words, "%s", it->count > SHOWN_ELEMENTS ? ", ..." : "");
    return words;
}
