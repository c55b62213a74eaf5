/* A picture of how full the chunks are: tasks down, blocks across. If they do not fit the screen,
 * each row or column stands for an equal share of them. */
#include <limits.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <sion_array.h>

#include "report.h"

enum { USUAL_COLUMNS = 80, USUAL_LINES = 24, WIDEST_CELL = 4 };
enum { OTHER_LINES = 5 }; /* two of heading, two of legend, and the next prompt */

struct span {
    sion_int64 first, count;
};

static struct span share(int items, int parts, int part)
{
    struct span span;
    sion_split(items, parts, part, &span.first, &span.count);
    return span;
}

static int clamp(long value, int most)
{
    return value < 1 ? 1 : value > most ? most : (int)value;
}

static int screen_size(const char *variable, int measured, int usual)
{
    const char *text = getenv(variable);
    long given = text ? strtol(text, NULL, 10) : 0;
    return clamp(given > 0 ? given : measured ? measured : usual, INT_MAX);
}

static char shade(const struct input *in, struct span tasks, struct span blocks)
{
    double data = 0, room = 0;
    bool begun = false;
    for (int task = (int)tasks.first; task < tasks.first + tasks.count; task++) {
        begun |= blocks.first < in->chunks[task];
        room += (double)in->capacity[task] * (double)blocks.count;
        for (int block = (int)blocks.first; block < blocks.first + blocks.count; block++)
            data += (double)input_fill(in, task, block);
    }
    if (data == 0)
        return begun ? '.' : ' ';
    return "-+*#"[data >= room ? 3 : (int)(3 * data / room)];
}

static int digits(int number)
{
    return snprintf(NULL, 0, "%d", number);
}

void report_picture(const struct input *in)
{
    struct winsize screen;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) != 0)
        screen = (struct winsize){0};
    int label = digits(in->ntasks - 1), frame = (int)sizeof " ||" - 1;
    int width = screen_size("COLUMNS", screen.ws_col, USUAL_COLUMNS) - label - frame;
    int height = screen_size("LINES", screen.ws_row, USUAL_LINES) - OTHER_LINES;
    int rows = clamp(height, in->ntasks), columns = clamp(width, in->blocks);
    int cell = clamp(columns ? width / columns : 1, WIDEST_CELL);

    printf("%d task(s) in %d row(s),\n%d block(s) in %d column(s)\n", in->ntasks, rows, in->blocks,
           columns);
    for (int row = 0; row < rows; row++) {
        struct span tasks = share(in->ntasks, rows, row);
        printf("%*lld |", label, tasks.first);
        for (int column = 0; column < columns; column++) {
            char mark = shade(in, tasks, share(in->blocks, columns, column));
            for (int i = 0; i < cell; i++)
                putchar(mark);
        }
        puts("|");
    }
    puts("# full  * from 2/3  + from 1/3\n"
         "- less  . empty  blank: no chunk");
}
