/* What every file tool does alike: its command line, its messages and its exit status.
 *
 * Throughout the tools a function that can fail says why on stderr and returns false. */
#ifndef TOOLS_TOOL_H
#define TOOLS_TOOL_H

#include <getopt.h>
#include <limits.h>
#include <stdbool.h>

enum { MAX_LONG_OPTIONS = 8, FIRST_LONG_OPTION = UCHAR_MAX + 1 };

struct tool {
    const char *name;
    const char *options;  /* for getopt; includes TOOL_OPTIONS */
    const char *synopsis; /* the operands, by name */
    int operands;
    const char *help;
    struct option long_options[MAX_LONG_OPTIONS]; /* their values count from FIRST_LONG_OPTION */
    bool takes_more;                              /* operands than that */
    int usage_status; /* the exit status for a wrong command line, if it is not 1 */
};

#define TOOL_OPTIONS ":hV"

/* Comes first in main. */
void tool_start(const struct tool *tool, int argc, char **argv);

/* The letter or value of the next option, or 0 once only the operands are left, from argv[optind]
 * on. Help, the version and a wrong command line end the program here. */
int tool_next_option(void);

/* The value of the option just returned. Ends the program unless it is a number in this range. */
int tool_option_number(int min, int max);

/* For a tool whose result must depend on its input alone: has the library ignore the mode words
 * that the environment would add to every open. */
void tool_ignore_tuning(void);

/* One line after the tool's name: on stdout, on stderr, and on stderr with the result false.
 * Names are passed as they are, since the line is escaped. */
void tool_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
void tool_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define tool_fail(...) (tool_note(__VA_ARGS__), false)

/* The exit status. A report that did not reach stdout is a failure too. */
int tool_finish(bool ok);

#endif
