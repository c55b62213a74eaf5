/* What Linux tells of processes. Where /proc cannot be read, nobody is known to be dead. */
#include "os/process.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "format/crc.h"
#include "format/index.h"
#include "os/path.h"
#include "os/text_file.h"
#include "os/thread.h"

void copy_as_word(char *word, size_t room, const char *text)
{
    (void)snprintf(word, room, "%s", text && *text ? text : "-");
    for (; *word; word++)
        if (*word <= ' ' || *word > '~')
            *word = '?';
}

/* What is unknown is 0. */
struct status {
    int64_t parent, started;
    bool is_zombie;
};

static struct status read_status(int64_t pid)
{
    enum {
        STATE = 3,
        PARENT = 4,
        THREADS = 20,
        STARTED = 22
    }; /* the fields, as proc(5) counts them */
    char path[64];
    struct buffer text = {0};
    struct status it = {0};
    (void)snprintf(path, sizeof path, "/proc/%" PRId64 "/stat", pid);
    /* The program's name, in brackets, comes before the state and may hold anything. */
    const char *field = text_load(path, 16 * KiB, &text) ? NULL : strrchr(text.data, ')');
    for (int number = STATE; field && (field = strchr(field, ' ')); number++) {
        field++;
        if (number == STATE)
            it.is_zombie = *field == 'Z';
        if (number == PARENT)
            it.parent = strtoll(field, NULL, 10);
        if (number == THREADS) /* the state is that of the first thread alone */
            it.is_zombie &= strtoll(field, NULL, 10) <= 1;
        if (number == STARTED)
            it.started = strtoll(field, NULL, 10);
    }
    buffer_free(&text);
    error_forget();
    return it;
}

int64_t process_parent(int64_t pid)
{
    return read_status(pid).parent;
}

static void name_machine(struct process_name *name)
{
    struct buffer boot = {0};
    struct inode_facts space = {0};
    bool is_known = !text_load("/proc/sys/kernel/random/boot_id", KiB, &boot) &&
                    !path_examine("/proc/self/ns/pid", &space);
    if (is_known)
        boot.data[strcspn(boot.data, "\n")] = 0;
    copy_as_word(name->boot, sizeof name->boot, is_known ? boot.data : NULL);
    name->space = (int64_t)(space.number & INT64_MAX);
    buffer_free(&boot);
    error_forget();
}

int process_name_self(struct process_name *name)
{
    char host[HOST_NAME_MAX + 1];
    *name = (struct process_name){.pid = getpid()};
    name->started = read_status(name->pid).started;
    name_machine(name);
    int err = host_name(host);
    copy_as_word(name->host, sizeof name->host, host);
    return err;
}

int64_t process_age(void)
{
    int64_t ticks = read_status(getpid()).started, tick = SECOND / sysconf(_SC_CLK_TCK);
    return ticks ? max64(0, read_clock(CLOCK_BOOTTIME) - ticks * tick) : 0;
}

bool process_is_dead(const struct process_name *name)
{
    struct process_name here;
    name_machine(&here);
    if (!here.space || here.space != name->space || strcmp(here.boot, name->boot) != 0 ||
        name->pid <= 0 || name->pid > INT_MAX)
        return false;
    if (kill((pid_t)name->pid, 0) && errno == ESRCH)
        return true;
    struct status now = read_status(name->pid);
    return now.started && name->started && (now.is_zombie || now.started != name->started);
}

unsigned process_user(void)
{
    return geteuid();
}

bool has_memory_to_spare(int64_t bytes)
{
    static const char label[] = "MemAvailable:";
    struct buffer text = {0};
    const char *line =
        text_load("/proc/meminfo", 64 * KiB, &text) ? NULL : strstr(text.data, label);
    bool is_free = !line || strtoll(line + strlen(label), NULL, 10) > bytes / KiB;
    error_forget();
    buffer_free(&text);
    /* It is never touched, and so costs no memory. */
    void *volatile probe = is_free ? malloc(bytes) : NULL;
    bool has = probe;
    free(probe);
    return has;
}

int host_name(char name[HOST_NAME_MAX + 1])
{
    memset(name, 0, HOST_NAME_MAX + 1);
    return gethostname(name, HOST_NAME_MAX) ? fail_errno(NULL, "find the host's name") : 0;
}

int host_number(uint32_t *number)
{
    char name[HOST_NAME_MAX + 1];
    int err = host_name(name);
    *number = crc_of_text(name);
    return err;
}

int new_identity(int64_t *identity, int64_t *created)
{
    struct timespec now;
    if (getentropy(identity, sizeof *identity) || clock_gettime(CLOCK_REALTIME, &now))
        return fail_errno(NULL, "make an identity for the container");
    *identity = (*identity & IDENTITY_MASK) | 1;
    *created = nanoseconds_of(now);
    return 0;
}
