/* The locale is not asked, so that a message is the same in a batch job as at the prompt. */
#include "base/escape.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static bool is_printable(uint32_t code)
{
    bool controls = code < 0x20 || (code >= 0x7f && code < 0xa0);
    bool breaks_or_reorders =
        (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool no_character = (code >= 0xd800 && code <= 0xdfff) || code > 0x10ffff;
    return !controls && !breaks_or_reorders && !no_character;
}

/* The length of the printable character that starts here, or 0. */
static int printable_length(const unsigned char *at)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (*at < 0x80)
        return is_printable(*at) && !(at[0] == '\\' && at[1] == 'x');
    if (*at < 0xc0 || *at >= 0xf8)
        return 0;
    int length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t code = *at & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    return code >= smallest[length] && is_printable(code) ? length : 0;
}

void escape_text(char *to, size_t room, const char *text)
{
    size_t used = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = printable_length(at), width = length ? length : WIDEST_ESCAPE;
        if (used + width >= room)
            break;
        if (length)
            memcpy(to + used, at, length);
        else
            (void)snprintf(to + used, width + 1, "\\x%02x", *at);
        used += width;
        at += length ? length : 1;
    }
    to[used] = '\0';
}
