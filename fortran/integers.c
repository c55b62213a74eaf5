/* Checks and converts integer arguments. */
#include "integers.h"

#include "base/error.h"
#include "buffer.h"

static int check_integers(const char *name, const struct argument *it,
                          const struct section *section, int64_t count)
{
    bool is_integer =
        it->family == INTEGER ? it->size <= 8 : it->family == UNKNOWN && it->size == 8;
    if (count && it->base && !is_integer)
        return refuse("%.200s must be an integer of up to 8 bytes", name);
    return product(count, max64(it->size, 1)) <= section->bytes
               ? 0
               : refuse("%.200s has %" PRId64 " elements, and the call needs %" PRId64, name,
                        section->bytes / max64(it->size, 1), count);
}

int take_integers(const char *name, const struct argument *from, int64_t count, sion_int64 *to)
{
    struct section section = storage_of(from);
    int err = check_integers(name, from, &section, count);
    if (!err)
        section_convert(&section, PACK, count, from->size, (char *)to, sizeof *to);
    return err;
}

int give_integers(const char *name, const struct argument *to, int64_t count,
                  const sion_int64 *from)
{
    struct section section = storage_of(to);
    int err = check_integers(name, to, &section, count);
    for (int64_t i = 0; !err && to->size < 8 && i < count; i++)
        if (from[i] >> (8 * to->size - 1) > 0)
            err = refuse("%.200s is an integer(%" PRId64 "), which cannot hold %lld", name,
                         to->size, from[i]);
    if (!err)
        section_convert(&section, UNPACK, count, to->size, (char *)from, sizeof *from);
    return err;
}

sion_int64 take_integer(const char *name, const struct descriptor *from)
{
    struct argument argument = argument_of(from);
    sion_int64 value = -1;
    (void)take_integers(name, &argument, 1, &value);
    return value;
}

int give_integer(const char *name, const struct descriptor *to, sion_int64 value)
{
    struct argument argument = argument_of(to);
    return give_integers(name, &argument, 1, &value);
}

void give_count(int sid, const struct descriptor *to, sion_int64 count)
{
    if (!give_integer("count", to, count))
        return;
    (void)give_integer("count", to, -1);
    (void)report_refusal(sid);
}
