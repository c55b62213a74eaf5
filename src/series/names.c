/* Making and reading the names of checkpoints. */
#include "series/names.h"

#include <stdio.h>

#include "mode/syntax.h"

#define PREFIX "step-"
#define NAME PREFIX "%010" PRId64 ".sion"
#define DIGITS "0123456789"

int checkpoint_name(const char *folder, int64_t step, char **name)
{
    return print_new(name, "%s%s" NAME, folder, ends_with(folder, "/") ? "" : "/", step);
}

int step_file_name(int64_t step, struct file_id id, char **name)
{
    char container[64];
    (void)snprintf(container, sizeof container, NAME, step);
    return fileset_name(&(struct fileset){.name = container}, id, name);
}

/* What follows the name of a step's container, or NULL if it does not start with one. */
static const char *take_container(const char *name, int64_t *step)
{
    char usual[64];
    *step = strncmp(name, PREFIX, strlen(PREFIX)) ? -1 : strtoll(name + strlen(PREFIX), NULL, 10);
    int length = snprintf(usual, sizeof usual, NAME, *step);
    return *step < 0 || strncmp(name, usual, length) != 0 ? NULL : name + length;
}

bool parse_step_name(const char *name, struct step_name *parsed)
{
    const char *suffix = take_container(name, &parsed->step);
    bool is_pending;
    if (!suffix)
        return false;
    if (!parse_suffix(suffix, &parsed->id, &is_pending)) {
        parsed->kind = strcmp(suffix, DRAIN_STATUS) ? OTHER_LEFTOVER : STAGE_STATUS;
        return parsed->kind == STAGE_STATUS || !strcmp(suffix, PREVIOUS);
    }
    bool is_first = !parsed->id.scheme && !parsed->id.number;
    parsed->kind = strstr(suffix, REBUILT) ? OTHER_LEFTOVER
                   : is_pending            ? (is_first ? PENDING_FIRST : PENDING_LATER)
                                           : (is_first ? FIRST_FILE : LATER_FILE);
    return true;
}

int64_t checkpoint_step(const char *path)
{
    struct step_name parsed;
    return parse_step_name(path_base(path), &parsed) && parsed.kind == FIRST_FILE ? parsed.step
                                                                                  : -1;
}

static bool starts_like_a_step(const char *name)
{
    return is((struct slice){name, (int)strnlen(name, 4)}, "step") && strpbrk(name, DIGITS);
}

enum likeness checkpoint_likeness(const char *name)
{
    static const char *const ends[] = {".gz", ".bz2", ".xz",  ".zst", ".lz4",
                                       ".Z",  ".zip", ".tar", ".tgz", ".7z"};
    if (!starts_like_a_step(name))
        return UNLIKE;
    for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
        if (strstr(name, ".sion") && ends_with(name, ends[i]))
            return LIKE_A_COMPRESSED_ONE;
    /* Whoever adds a suffix such as .bak to the right name wants the file out of the way. */
    return take_container(name, &(int64_t){0}) ? UNLIKE : LIKE_IF_A_CONTAINER;
}

int64_t step_in_name(const char *name)
{
    return starts_like_a_step(name) ? strtoll(strpbrk(name, DIGITS), NULL, 10) : 0;
}

int64_t parse_lease_name(const char *name)
{
    char usual[64];
    int64_t job = strncmp(name, LEASE, strlen(LEASE)) ? 0 : strtoll(name + strlen(LEASE), NULL, 16);
    (void)snprintf(usual, sizeof usual, LEASE ID, job);
    return job > 0 && !strcmp(name, usual) ? job : 0;
}
