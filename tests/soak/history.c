/* The choices, the story and the verdict of a history. */
#include "history.h"

#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "../resilience/folder.h"
#include "../resilience/sampling.h"

#define STORY "story"

static unsigned current_seed;
static int draws, story, events[EVENTS];
static bool failed;

void begin_history(unsigned seed)
{
    current_seed = seed;
    draws = 0;
    failed = false;
    story = open(STORY, O_WRONLY | O_CREAT | O_APPEND, 0644);
    REQUIRE(story >= 0);
}

bool end_history(bool wants_story)
{
    CHECK_EQ(close(story), 0);
    if (failed || wants_story) {
        size_t size;
        unsigned char *text = load_file(STORY, &size);
        printf("The history of SION_SOAK_SEED=%u:\n%.*s\n", current_seed, (int)size, text);
        free(text);
    }
    return !failed;
}

int draw(int low, int high)
{
    return low + seeded_number(current_seed, ++draws, high - low + 1);
}

static void add_line(const char *start, const char *format, va_list arguments)
{
    char line[2 * PATH_MAX];
    vsnprintf(line, sizeof line, format, arguments);
    dprintf(story, "%s%s\n", start, line);
}

void tell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_line("", format, arguments);
    va_end(arguments);
}

void print_into_story(void)
{
    REQUIRE(dup2(story, STDOUT_FILENO) >= 0 && dup2(story, STDERR_FILENO) >= 0);
}

bool demand(bool is_met, const char *format, ...)
{
    if (is_met)
        return true;
    va_list arguments;
    va_start(arguments, format);
    add_line("WRONG: ", format, arguments);
    va_end(arguments);
    failed = true;
    return false;
}

bool has_failed(void)
{
    return failed;
}

void count_event(enum event event, bool has_happened)
{
    events[event] += has_happened;
}

bool report_events(void)
{
    static const char *const names[EVENTS] = {
        [A_JOB] = "jobs",
        [A_KILL] = "jobs killed",
        [A_FAILED_SAVE] = "saves that failed on a full disk",
        [A_LATE_WAKING] = "jobs that woke up after they were replaced",
        [A_REFUSED_RIVAL] = "jobs refused beside a live one",
        [A_RESTORE] = "restores",
        [A_RESTORE_WITHOUT_CHOICE] = "restores for which the model allowed one outcome",
        [A_LOCAL_RESTORE] = "restores that needed the local disks",
        [A_REBUILD] = "restores of a checkpoint that had lost a file",
        [A_FALLBACK] = "restores below a checkpoint that could not be had",
        [A_REFUSED_RESTART] = "restarts refused",
        [AN_ADOPTION] = "jobs that found checkpoints without a sound record",
        [A_PRUNING] = "checkpoints pruned",
        [A_SPARING] = "times that an old checkpoint was spared",
        [A_SETTING_ASIDE] = "checkpoints set aside",
    };
    bool has_all = true;
    for (int event = 0; event < EVENTS; event++) {
        printf("%8d %s\n", events[event], names[event]);
        has_all &= events[event] > 0;
    }
    return has_all;
}
