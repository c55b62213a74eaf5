/* The command line, the messages and the exit status of a file tool. */
#include "tool.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "progress.h"

static struct {
    const struct tool *tool;
    int argc;
    char **argv;
    int option, long_index;
} running;

void tool_start(const struct tool *tool, int argc, char **argv)
{
    if (!console_reserve())
        exit(EXIT_FAILURE);
    running.tool = tool;
    running.argc = argc;
    running.argv = argv;
    /* A file size limit is then a failed write, which we report and clean up after. */
    signal(SIGXFSZ, SIG_IGN);
}

static void print_usage(FILE *to)
{
    fprintf(to, "Usage: %s [options] %s\n", running.tool->name, running.tool->synopsis);
}

static _Noreturn void exit_with_help(void)
{
    print_usage(stdout);
    fputs(running.tool->help, stdout);
    puts("  -h, --help     print this help\n"
         "  -V, --version  print the version");
    exit(tool_finish(true));
}

static _Noreturn void exit_with_version(void)
{
    console_version(running.tool->name);
    exit(tool_finish(true));
}

static _Noreturn void exit_with_usage(void)
{
    print_usage(stderr);
    fprintf(stderr, "Try '%s --help' for more.\n", running.tool->name);
    exit(running.tool->usage_status ? running.tool->usage_status : EXIT_FAILURE);
}

int tool_next_option(void)
{
    const struct tool *tool = running.tool;
    struct option long_options[2 + MAX_LONG_OPTIONS + 1] = {
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
    };
    memcpy(long_options + 2, tool->long_options, sizeof tool->long_options);

    running.option =
        getopt_long(running.argc, running.argv, tool->options, long_options, &running.long_index);
    switch (running.option) {
    case 'h':
        exit_with_help();
    case 'V':
        exit_with_version();
    case ':':
        tool_note("option %s needs a value", running.argv[optind - 1]);
        exit_with_usage();
    case '?':
        if (optopt && optopt < FIRST_LONG_OPTION && optopt != 'h' && optopt != 'V')
            tool_note("unknown option -%c", optopt);
        else
            tool_note("unknown option %s", running.argv[optind - 1]);
        exit_with_usage();
    case -1:
        if (running.argc - optind == tool->operands ||
            (tool->takes_more && running.argc - optind > tool->operands))
            return 0;
        tool_note("too %s file names", running.argc - optind < tool->operands ? "few" : "many");
        exit_with_usage();
    default:
        return running.option;
    }
}

int tool_option_number(int min, int max)
{
    char *end;
    long long number = strtoll(optarg, &end, 10);
    if (end == optarg || *end || number < min || number > max) {
        bool is_long = running.option >= FIRST_LONG_OPTION;
        tool_note("option -%c%s takes a whole number from %d to %d, not '%s'",
                  is_long ? '-' : running.option,
                  is_long ? running.tool->long_options[running.long_index - 2].name : "", min, max,
                  optarg);
        exit_with_usage();
    }
    return (int)number;
}

void tool_ignore_tuning(void)
{
    unsetenv("SION_OPTIONS");
    unsetenv("SION_CONFIG");
    unsetenv("SION_KEYVALUE_MODE");
}

__attribute__((format(printf, 2, 0))) static void print_line(FILE *to, const char *format,
                                                             va_list args)
{
    progress_hide();
    console_vline(to, running.tool->name, format, args);
}

void tool_say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(stdout, format, args);
    va_end(args);
}

void tool_note(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    print_line(stderr, format, args);
    va_end(args);
}

int tool_finish(bool ok)
{
    progress_hide();
    bool lost = ferror(stdout);
    if (fclose(stdout) != 0)
        ok = tool_fail("cannot write to standard output: %s", strerror(errno));
    else if (lost)
        ok = tool_fail("cannot write to standard output");
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
