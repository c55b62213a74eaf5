/* Opens with `live` race a writer's flushes, its changes of chunk and its close. Each gives
 * at least what was flushed before it began, and only right bytes.
 *
 * live SECONDS runs for about that long, in the present folder. */
#include <err.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <sion.h>

#define NAME "live.sion"

/* The last task writes nothing. */
enum { TASKS = 4, CHUNK = 128, WRITES = 150, LONGEST_WRITE = 200, PATIENCE_S = 60 };
enum { LONGEST = 2 * WRITES * LONGEST_WRITE };

static const char *const modes[] = {"bw,continuous", "bw,continuous,nochecksum",
                                    "bw,continuous,atomic", "ba,continuous",
                                    "bw,continuous,async=4K"};
enum { MODES = sizeof modes / sizeof *modes };

static struct shared {
    atomic_long flushed[TASKS];
    atomic_bool has_opened;
} * shared;

static int trial;

static void require(bool ok, const char *what)
{
    if (!ok)
        errx(EXIT_FAILURE, "trial %d, %s: %s", trial, modes[trial % MODES], what);
}

static unsigned char byte_at(int task, long at)
{
    return (unsigned char)(1 + (at + 7L * task + trial) % 251);
}

static void write_container(const char *mode)
{
    sion_int64 *sizes = (sion_int64[TASKS]){CHUNK, CHUNK, CHUNK, CHUNK};
    int *ranks = (int[TASKS]){0, 1, 2, 3}, ntasks = TASKS, nfiles = 1 + trial / MODES % 2;
    int sid = sion_open(NAME, mode, &ntasks, &nfiles, &sizes, &(sion_int32){CHUNK}, &ranks, NULL);
    require(sid >= 0, "the writer cannot open");
    shared->has_opened = true;
    for (int i = 0; i < WRITES; i++) {
        unsigned char data[LONGEST_WRITE];
        int task = i % (TASKS - 1), size = 1 + (i * 37 + trial) % LONGEST_WRITE;
        for (int at = 0; at < size; at++)
            data[at] = byte_at(task, shared->flushed[task] + at);
        require(sion_seek(sid, task, SION_CURRENT_BLK, SION_CURRENT_POS) &&
                    sion_fwrite(data, size, 1, sid) == 1 && sion_flush(sid),
                "the writer cannot write");
        shared->flushed[task] += size;
    }
    require(sion_close(sid), "the writer cannot close");
}

/* Returns whether the container was unclosed. */
static bool read_container(void)
{
    static unsigned char data[LONGEST];
    long least[TASKS];
    int ntasks, nfiles;
    for (int task = 0; task < TASKS; task++)
        least[task] = shared->flushed[task];
    int sid = sion_open(NAME, "br,live", &ntasks, &nfiles, NULL, &(sion_int32){0}, NULL, NULL);
    require(sid >= 0, "the reader cannot open");
    for (int task = 0; task < TASKS; task++) {
        require(sion_seek(sid, task, 0, 0), "the reader cannot seek");
        long got = (long)sion_fread(data, 1, sizeof data, sid);
        require(got >= least[task], "flushed bytes are missing");
        for (long at = 0; at < got; at++)
            require(data[at] == byte_at(task, at), "a byte is wrong");
    }
    bool unclosed = sion_get_file_info(sid, 0)->unclosed;
    require(sion_close(sid), "the reader cannot close");
    return unclosed;
}

/* Counts the opens that met an unclosed container. */
static int race(const char *mode)
{
    int status, unclosed = 0;
    *shared = (struct shared){0};
    if (mode[1] == 'a')
        write_container("bw,continuous");
    shared->has_opened = false;
    pid_t writer = fork();
    require(writer >= 0, "cannot fork");
    if (!writer) {
        write_container(mode);
        _exit(EXIT_SUCCESS);
    }
    while (!waitpid(writer, &status, WNOHANG))
        if (shared->has_opened)
            unclosed += read_container();
        else
            sched_yield();
    require(status == 0, "the writer has failed");
    require(!read_container(), "a closed container counts as unclosed");
    return unclosed;
}

int main(int argc, char **argv)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(argc == 2 && shared != MAP_FAILED, "cannot start");
    time_t end = time(NULL) + strtol(argv[1], NULL, 10);
    long unclosed = 0;
    for (; trial < 2 * MODES || time(NULL) < end || !unclosed; trial++) {
        require(time(NULL) < end + PATIENCE_S, "no open has met the writer");
        unclosed += race(modes[trial % MODES]);
    }
    printf("%d writers, %ld opens before their close\n", trial, unclosed);
    return EXIT_SUCCESS;
}
