/* Runs the registered tests, or those whose names contain an argument, below the current folder.
 * The stderr of all processes goes to the file "messages" there. */
#include "frame.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_KINDS = 8, MAX_TESTS = 256, MAX_REPORTS = 10, RECENT_BYTES = 1 << 16 };

struct world world = {.rank = 0, .size = 1};

static const struct kind *kinds[MAX_KINDS + 1];
static struct team_test tests[MAX_TESTS];
static int nkinds, ntests;

static atomic_int failures, refusals;
static _Thread_local int current_rank;

void register_kind(const struct kind *kind)
{
    if (nkinds == MAX_KINDS)
        abort();
    kinds[nkinds++] = kind;
}

void register_test(struct team_test test)
{
    if (ntests == MAX_TESTS)
        abort();
    tests[ntests++] = test;
}

const struct kind *kind_at(int index)
{
    return kinds[index];
}

void perform(const struct task *task)
{
    current_rank = task->rank;
    at_case("%s", "");
    task->body(task);
}

void run_team(const struct kind *kind, int ntasks, void (*body)(const struct task *),
              const void *argument)
{
    if (world.rank == 0 || kind->id & ON_WORLD)
        kind->run((struct task){.kind = kind, .size = ntasks, .body = body, .argument = argument});
    world_sum(0);
}

static void count_failure(bool passed, bool fatal, const char *report, const char *file, int line)
{
    if (!passed && (atomic_fetch_add(&failures, 1) < MAX_REPORTS || fatal))
        printf("%s:%d: task %d: %s\n", file, line, current_rank, report);
}

static const char *recent_messages(char text[RECENT_BYTES])
{
    off_t end = lseek(STDERR_FILENO, 0, SEEK_END);
    off_t from = end < RECENT_BYTES ? 0 : end - (RECENT_BYTES - 1);
    ssize_t length = pread(STDERR_FILENO, text, RECENT_BYTES - 1, from);
    text[CHECK(length >= 0) ? length : 0] = '\0';
    return text;
}

bool was_printed(const char *text)
{
    char recent[RECENT_BYTES];
    return strstr(recent_messages(recent), text) != NULL;
}

void allow_messages(void)
{
    atomic_fetch_add(&refusals, 1);
}

void check_message(const char *name, const char *cause, const char *file, int line)
{
    const char *message = sion_last_error();
    allow_messages();
    check_equal(strstr(message, name) != NULL, true, "\"the file is named\"", file, line);
    check_equal(strstr(message, cause) != NULL, true, "\"the cause is named\"", file, line);
    check_equal(*message && was_printed(message), true, "\"it is on stderr\"", file, line);
}

static void check_silence(void)
{
    char recent[RECENT_BYTES];
    if (!CHECK_EQ(strlen(recent_messages(recent)), 0))
        printf("%.2000s", recent);
}

static bool passes(const struct team_test *test, const struct kind *kind)
{
    char folder[NAME_MAX];
    snprintf(folder, sizeof folder, "%s (%s)", test->name, kind->name);
    if (world.rank == 0)
        printf("%s\n", folder); /* first, so that the log of a hang names the test */
    if ((mkdir(folder, 0755) != 0 && errno != EEXIST) || chdir(folder) != 0)
        abort();

    int descriptors = open_descriptors(), communicators = world_communicators();
    if (test->of_kind)
        test->of_kind(kind);
    else
        run_team(kind, test->ntasks, test->of_task, NULL);
    CHECK_EQ(open_descriptors(), descriptors);
    CHECK_EQ(world_communicators(), communicators);

    if (world_sum(atomic_exchange(&refusals, 0)) == 0 && world.rank == 0)
        check_silence();
    if (world.rank == 0)
        CHECK_EQ(ftruncate(STDERR_FILENO, 0), 0);
    CHECK_EQ(chdir(".."), 0);
    return world_sum(atomic_exchange(&failures, 0)) == 0;
}

static bool is_wanted(const struct team_test *test, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strstr(test->name, argv[i]))
            return true;
    return argc < 2;
}

int main(int argc, char **argv)
{
    report_checks_to(count_failure);
    world_begin();
    int messages = open("messages", O_RDWR | O_CREAT | O_APPEND, 0644);
    if (messages < 0 || dup2(messages, STDERR_FILENO) < 0 || close(messages) != 0)
        abort();
    setvbuf(stdout, NULL, _IOLBF, 0);

    int runs = 0, passed = 0;
    for (int p = 0; p < ntests; p++)
        for (int k = 0; k < nkinds; k++) {
            /* The kinds of one process have programs of their own, where nobody waits for them. */
            bool at_home = world.size == 1 || kinds[k]->id & ON_WORLD;
            if (at_home && is_wanted(&tests[p], argc, argv) && tests[p].kinds & kinds[k]->id) {
                runs++;
                passed += passes(&tests[p], kinds[k]);
            }
        }
    if (world.rank == 0)
        printf("%d of %d runs passed\n", passed, runs);
    world_end();
    return runs > 0 && passed == runs ? EXIT_SUCCESS : EXIT_FAILURE;
}
