/* siondiff: compares what two containers hold, however it is stored. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/checkpoint.h"
#include "../common/records.h"
#include "diff.h"

enum { ABSOLUTE = FIRST_LONG_OPTION, RELATIVE, BITS };
enum { SAME, DIFFERENT, TROUBLE };

static const struct tool siondiff = {
    .name = "siondiff",
    .options = TOOL_OPTIONS "q",
    .long_options = {{"absolute", required_argument, NULL, ABSOLUTE},
                     {"relative", required_argument, NULL, RELATIVE},
                     {"atol", required_argument, NULL, ABSOLUTE},
                     {"rtol", required_argument, NULL, RELATIVE},
                     {"bits", no_argument, NULL, BITS},
                     {"brief", no_argument, NULL, 'q'},
                     {"quiet", no_argument, NULL, 'q'}},
    .synopsis = "A B",
    .operands = 2,
    .help = "Compare the streams, keys, arrays and attributes of the containers A and B.\n"
            "The rows of a set, and records with a member id, are matched by their ids.\n"
            "The exit status is 0 if they are equal, 1 if they differ, and 2 for trouble.\n"
            "The folder of a series means the checkpoint that a restart would take.\n\n"
            "  --absolute X   numbers are equal if they differ by at most X; also --abs, --atol\n"
            "  --relative X   or by at most X times the larger magnitude; also --rel, --rtol\n"
            "  --bits         or only if all their bits are, so 0 differs from -0\n"
            "  -q, --quiet    print no differences; also --brief\n",
};

/* The locale is never set, so a number means the same everywhere. */
static bool read_tolerance(const char *option, double *tolerance)
{
    char *end;
    errno = 0;
    *tolerance = strtod(optarg, &end);
    bool is_decimal = !optarg[strspn(optarg, "0123456789.eE+-")];
    return (is_decimal && end != optarg && !*end && !errno && *tolerance >= 0) ||
           tool_fail("option %s takes a number from 0 up, such as 0.001 or 1e-9, not '%s'", option,
                     optarg);
}

static bool has_whole_arrays(const struct input *in)
{
    bool found = false;
    return (!in->is_part || records_find_arrays(in, &found)) &&
           (!found || tool_fail("%s has only a part of each array and list", in->path));
}

static bool compare(struct diff *diff)
{
    if (!has_whole_arrays(&diff->in[A]) || !has_whole_arrays(&diff->in[B]))
        return false;
    bool ok = compare_streams(diff);
    ok &= compare_attributes(diff, NULL);
    return compare_arrays(diff) && ok;
}

static bool open_and_compare(struct diff *diff, char **paths)
{
    if (!input_open(&diff->in[A], paths[A]))
        return false;
    bool ok = input_open(&diff->in[B], paths[B]);
    if (ok) {
        ok = compare(diff);
        ok &= input_close(&diff->in[B]);
    }
    return input_close(&diff->in[A]) && ok;
}

static bool compare_operands(struct diff *diff, char **operands)
{
    char *paths[2] = {NULL, NULL};
    bool ok = (paths[A] = container_meant_by(operands[A])) &&
              (paths[B] = container_meant_by(operands[B])) && open_and_compare(diff, paths);
    free(paths[A]);
    free(paths[B]);
    return ok;
}

/* The code that all tools share exits with 1 for a wrong command line, which here would say that
 * the containers differ. */
static void turn_failure_into_trouble(int status, void *diff)
{
    if (status == EXIT_FAILURE && !((struct diff *)diff)->differs)
        _exit(TROUBLE);
}

int main(int argc, char **argv)
{
    static struct diff diff;
    bool ok = on_exit(turn_failure_into_trouble, &diff) == 0, has_tolerance = false;

    tool_start(&siondiff, argc, argv);
    tool_ignore_tuning();
    for (int option; (option = tool_next_option());) {
        has_tolerance |= option == ABSOLUTE || option == RELATIVE;
        if (option == ABSOLUTE)
            ok &= read_tolerance("--absolute", &diff.tolerance.absolute);
        else if (option == RELATIVE)
            ok &= read_tolerance("--relative", &diff.tolerance.relative);
        else if (option == BITS)
            diff.tolerance.is_bitwise = true;
        else if (option == 'q')
            diff.quiet = true;
    }
    if (has_tolerance && diff.tolerance.is_bitwise)
        ok = tool_fail("option --bits allows no difference, so it does not go with a tolerance");
    if (tool_finish(ok && compare_operands(&diff, argv + optind)) != EXIT_SUCCESS)
        return TROUBLE;
    return diff.differs ? DIFFERENT : SAME;
}
