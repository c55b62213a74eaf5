/* The program's side of a series. */
#include "simulation.h"

#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

void check_cause(int cause, const char *text, const char *file, int line)
{
    allow_messages();
    check_equal(sion_last_cause(), cause, "sion_last_cause()", file, line);
    check_that(strstr(sion_last_error(), text), text, sion_last_error(), file, line);
}

void check_holds(const struct task *task, const char *folder, const char *steps, const char *file,
                 int line)
{
    struct path held = {""};
    glob_t found = {0};
    team_barrier(task);
    glob(path_of("%s/step-??????????.sion", folder).text, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        held = path_of("%s%s%ld", held.text, i ? " " : "",
                       strtol(strrchr(found.gl_pathv[i], '-') + 1, NULL, 10));
    globfree(&found);
    check_that(strcmp(held.text, steps) == 0, steps, held.text, file, line);
    team_barrier(task);
}

int open_series(const struct task *task, const char *folder, const char *mode)
{
    return task->size == 1 ? sion_series_open(folder, mode) : open_in_team(task, folder, mode);
}

bool is_full_run(void)
{
    return getenv("SION_TEST_FULL") != NULL;
}

sion_box box_of(const struct task *task)
{
    sion_box box = {.ndims = 1, .shape = {CELLS}};
    CHECK(sion_split(CELLS, task->size, task->rank, box.start, box.count));
    return box;
}

static sion_int64 cell_of(int state, sion_int64 index)
{
    return 0x5a5a00000000 + index * 0x1000000 + state;
}

bool write_state(const struct task *task, int sid, int state)
{
    sion_box box = box_of(task);
    sion_int64 u[CELLS];
    for (int i = 0; i < box.count[0]; i++)
        u[i] = cell_of(state, box.start[0] + i);
    return sion_box_write(sid, "u", SION_TYPE_INT64, &box, u);
}

int read_state(const struct task *task, int sid)
{
    sion_box box = box_of(task);
    sion_int64 u[CELLS];
    if (!sion_coll_box_read(sid, "u", SION_TYPE_INT64, &box, u))
        return -1;
    int state = (int)(u[0] - cell_of(0, box.start[0]));
    for (int i = 0; i < box.count[0]; i++)
        CHECK_EQ(u[i], cell_of(state, box.start[0] + i));
    return state;
}

bool save_state(const struct task *task, int run, sion_int64 step, int state)
{
    int sid = sion_series_begin(run, step);
    if (sid < 0)
        return false;
    write_state(task, sid, state);
    return sion_series_end(run, sid);
}

void save_steps(const struct task *task, int run, const char *steps)
{
    for (char *rest; *steps; steps = rest) {
        int step = (int)strtol(steps, &rest, 10);
        CHECK(save_state(task, run, step, step));
    }
}

void run_job(const struct task *task, const char *words, const char *steps)
{
    int run = open_series(task, FOLDER, words);
    CHECK(restore(task, run) != NONE_USABLE);
    save_steps(task, run, steps);
    CHECK(sion_series_close(run));
}

int restore(const struct task *task, int run)
{
    int sid;
    while ((sid = sion_series_restart(run, NULL)) >= 0) {
        int state = read_state(task, sid);
        if (sion_series_end(run, sid))
            return state;
    }
    return sid;
}

int restored_with(const struct task *task, const char *mode)
{
    int run = open_series(task, FOLDER, mode), state = restore(task, run);
    CHECK(sion_series_close(run));
    return state;
}

struct path file_of(int step, const char *suffix)
{
    return path_of(FOLDER "/step-%010d.sion%s", step, suffix);
}

void copy_file(const char *from, const char *to)
{
    size_t size;
    unsigned char *bytes = load_file(from, &size);
    save_file(to, bytes, size);
    free(bytes);
}

bool damage_cell_in(const char *path, int index, int state)
{
    size_t size;
    sion_int64 cell = cell_of(state, index);
    unsigned char *bytes = load_file(path, &size);
    const unsigned char *found = memmem(bytes, size, &cell, sizeof cell);
    bool is_there = found;
    if (is_there)
        flip_bit(path, found - bytes);
    free(bytes);
    return is_there;
}

void damage_cell(int step, int state)
{
    CHECK(damage_cell_in(file_of(step, "").text, 1, state));
}

int start_writer(const char *mode, int step)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        const struct task alone = {.size = 1};
        int run = sion_series_open(FOLDER, mode);
        int sid = restore(&alone, run) == NONE_USABLE ? -1 : sion_series_begin(run, step);
        if (!write_state(&alone, sid, step) || raise(SIGSTOP))
            _exit(EXIT_FAILURE);
        bool has_committed = sion_series_end(run, sid);
        has_committed |= save_state(&alone, run, step + 1, step + 1);
        sion_series_close(run);
        _exit(!has_committed);
    }
    REQUIRE(child > 0 && waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    return child;
}

bool wake_writer(int writer)
{
    int status = -1;
    REQUIRE(writer > 0);
    CHECK(kill(writer, SIGCONT) == 0 && waitpid(writer, &status, 0) == writer && WIFEXITED(status));
    return status == 0;
}

void kill_writer(int writer)
{
    REQUIRE(writer > 0);
    CHECK(kill(writer, SIGKILL) == 0 && waitpid(writer, NULL, 0) == writer);
}
