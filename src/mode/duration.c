/* Reading a duration: with units, as in 1h30m, or as Slurm writes a time limit. */
#include "mode/syntax.h"

#include <ctype.h>

#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define LONGEST (3650 * DAY)

/* Negative if there is none. The point is a point in every locale, so strtod will not do. */
static double take_number(struct slice *rest, bool with_fraction)
{
    struct slice whole = take_while(rest, isdigit), fraction = {0};
    double number = 0, scale = 1;
    if (with_fraction && take_char(rest, '.'))
        fraction = take_while(rest, isdigit);
    for (int i = 0; i < whole.length; i++)
        number = 10 * number + (whole.text[i] - '0');
    for (int i = 0; i < fraction.length; i++)
        number += (scale /= 10) * (fraction.text[i] - '0');
    return whole.length || fraction.length ? number : -1;
}

static int64_t unit_of(struct slice name)
{
    static const struct {
        int64_t length;
        const char *names[5];
    } units[] = {{DAY, {"d", "day", "days"}},
                 {HOUR, {"h", "hr", "hrs", "hour", "hours"}},
                 {MINUTE, {"m", "min", "mins", "minute", "minutes"}},
                 {SECOND, {"s", "sec", "secs", "second", "seconds"}},
                 {SECOND / 1000, {"ms"}}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        for (int k = 0; k < 5 && units[i].names[k]; k++)
            if (is(name, units[i].names[k]))
                return units[i].length;
    return 0;
}

/* Both give a negative number for what is not of their form. Here the units must fall. */
static double with_units(struct slice rest)
{
    double total = rest.length ? 0 : -1;
    for (int64_t before = NEVER, unit; rest.length; before = unit) {
        double number = take_number(&rest, true);
        take_while(&rest, isblank);
        unit = unit_of(take_while(&rest, isalpha));
        take_while(&rest, isblank);
        if (number < 0 || !unit || unit >= before)
            return -1;
        total += number * (double)unit;
    }
    return total;
}

/* H:MM:SS, D-H, D-H:MM or D-H:MM:SS. */
static double with_colons(struct slice rest)
{
    static const int64_t units[] = {HOUR, MINUTE, SECOND};
    double number = take_number(&rest, false), total = 0;
    bool has_days = number >= 0 && take_char(&rest, '-');
    if (has_days) {
        total = number * DAY;
        number = take_number(&rest, false);
    }
    for (int field = 0; number >= 0 && (!field || number < 60); field++) {
        total += number * (double)units[field];
        if (field == 2 || !take_char(&rest, ':'))
            return rest.length || (!has_days && field < 2) ? -1 : total;
        number = take_number(&rest, false);
    }
    return -1;
}

int word_as_duration(const struct word *word, int64_t *duration)
{
    struct slice value = word->value.text ? word->value : (struct slice){"", 0};
    double length = with_units(value);
    if (length < 0)
        length = with_colons(value);
    if (length > LONGEST)
        return refuse_value(word, "a duration of at most ten years");
    if (length >= 0) {
        *duration = (int64_t)length;
        return 0;
    }
    int err = refuse_value(word, "a duration such as 90s, 1h30m, 01:30:00 or 2-00:00:00");
    if (take_number(&value, true) >= 0 &&
        (!take_char(&value, ':') || take_number(&value, false) >= 0) && !value.length)
        error_append(", which is ambiguous without units");
    return err;
}
