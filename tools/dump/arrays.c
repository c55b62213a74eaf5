/* The list of a container's arrays: name, type and shape. */
#include <ctype.h>

#include <sion_array.h>

#include "../common/tool.h"
#include "report.h"

/* A name may hold any byte, but it gets one line and must not command the terminal. */
static void print_name(const char *name)
{
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        if (iscntrl(*at) || *at == '\\')
            printf("\\x%02x", *at);
        else
            putchar(*at);
}

static void print_type(int type)
{
    static const char *const kinds[] = {"int", "uint", "float", "complex"};
    if (type < 0)
        printf("record of %d bytes", SION_TYPE_SIZE(type));
    else
        printf("%s%d", kinds[type / 0x100 - 1], CHAR_BIT * SION_TYPE_SIZE(type));
}

static bool print_array(const struct input *in, const char *name)
{
    int type, ndims;
    sion_int64 shape[SION_MAX_DIMS];
    bool readable = sion_array_inquire(in->sid, name, &type, &ndims, shape);

    fputs("siondump: array:                     ", stdout);
    print_name(name);
    fputs(readable ? ": " : ": unreadable", stdout);
    if (readable)
        print_type(type);
    for (int dim = 0; readable && dim < ndims; dim++)
        printf("%s%lld", dim ? " x " : ", ", shape[dim]);
    putchar('\n');
    return readable;
}

bool report_arrays(const struct input *in)
{
    int count = input_count_arrays(in);
    bool ok = count >= 0;
    for (int index = 0; index < count; index++)
        ok &= print_array(in, sion_array_name(in->sid, index));
    return ok;
}
