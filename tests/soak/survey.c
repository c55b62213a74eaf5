/* Walks through the series' folder and the nodes' disks. */
#include "survey.h"

#include <fcntl.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "history.h"
#include "job.h"

enum { MAX_HARMED = 256, PAGE = 4096 };

static struct file harmed[MAX_HARMED];
static int nharmed;
static struct survey *current;

/* The inverse of cell_of in simulation.c. Anything that is no cell has NO_STATE. */
static int state_of_cell(sion_int64 cell)
{
    int state = (int)(cell & 0xffffff), index = (int)(cell >> 24 & 0xff);
    return cell >> 32 == 0x5a5a && index < CELLS && state < MAX_STATES ? state : NO_STATE;
}

static void find_cell(struct file *file, const unsigned char *page, size_t size, off_t start)
{
    for (size_t at = 0; !file->state && at + sizeof(sion_int64) <= size; at++) {
        sion_int64 cell;
        memcpy(&cell, page + at, sizeof cell);
        file->state = state_of_cell(cell);
        file->cell_at = (int)(start + at);
    }
}

/* Nearly all of a file is holes or zeros, which are passed over. */
static void read_pages(struct file *file, int fd)
{
    static const unsigned char zeros[PAGE];
    unsigned char page[PAGE];
    off_t end = lseek(fd, 0, SEEK_END);
    file->hash = end;
    for (off_t at = 0; at < end && (at = lseek(fd, at, SEEK_DATA)) >= 0; at += PAGE) {
        at -= at % PAGE;
        ssize_t size = pread(fd, page, PAGE, at);
        REQUIRE(size > 0);
        if (memcmp(page, zeros, size) == 0)
            continue;
        file->hash += (at + 1) * hash_of_bytes(page, size);
        if (file->role != PARITY_FILE)
            find_cell(file, page, size, at);
    }
}

static void read_contents(struct file *file)
{
    int fd = open(file->path, O_RDONLY);
    REQUIRE(fd >= 0);
    read_pages(file, fd);
    CHECK_EQ(close(fd), 0);
    for (const struct file *known = harmed; known < harmed + nharmed; known++)
        if (known->hash == file->hash) {
            file->state = known->state;
            file->harm = known->harm;
        }
}

static bool skip(const char **text, const char *start)
{
    bool is_there = strncmp(*text, start, strlen(start)) == 0;
    *text += is_there ? strlen(start) : 0;
    return is_there;
}

static int take_number(const char **text)
{
    char *end;
    int number = (int)strtol(*text, &end, 10);
    *text = end;
    return number;
}

static bool read_name(struct file *file, const char *name)
{
    if (!skip(&name, "step-"))
        return false;
    file->step = take_number(&name);
    if (!skip(&name, ".sion"))
        return false;
    file->role = skip(&name, "_BUDDY_00")    ? BUDDY_COPY
                 : skip(&name, "_PARITY_00") ? PARITY_FILE
                                             : ORIGINAL;
    file->number = skip(&name, ".0") ? take_number(&name) : 0;
    file->is_pending = *name != '\0';
    return true;
}

static int visit(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    struct file file = {.level = strstr(path, "/set-aside/") ? SET_ASIDE
                                 : strstr(path, FOLDER "/")  ? IN_FOLDER
                                                             : ON_NODE};
    if (type != FTW_F || !read_name(&file, path + walk->base))
        return 0;
    REQUIRE(current->count < MAX_FILES && strlen(path) < SHORT_PATH);
    memcpy(file.path, path, strlen(path));
    file.node = skip(&path, "node") ? take_number(&path) : NO_NODE;
    read_contents(&file);
    current->files[current->count++] = file;
    return 0;
}

static int by_path(const void *one, const void *other)
{
    return strcmp(((const struct file *)one)->path, ((const struct file *)other)->path);
}

void take_survey(struct survey *survey)
{
    current = survey;
    survey->count = 0;
    const char *records = count_files(RECORD) ? RECORD : "node?/" RECORD;
    survey->record = count_files(records) ? hash_of_files(records) : 0;
    CHECK(!count_files(FOLDER) || nftw(FOLDER, visit, 4, FTW_PHYS) == 0);
    for (int node = 0; node < NODES; node++)
        CHECK_EQ(nftw(path_of("node%d", node).text, visit, 4, FTW_PHYS), 0);
    qsort(survey->files, survey->count, sizeof *survey->files, by_path);
}

/* A line for each folder, as in "ckpt: 7:20 7.1:20! 7.1b:20 8+:21". That is step.file:state, with
 * b for a buddy's copy, p for parity, + for a pending name, and ! or ? for harm. */
void tell_survey(const struct survey *survey)
{
    static const char *const roles[] = {"", "b", "p"}, *const harms[] = {"", "?", "!"};
    struct path line = {""};
    for_each_file (file, survey) {
        int length = (int)(strrchr(file->path, '/') - file->path);
        struct path start = path_of("    %.*s:", length, file->path);
        if (strncmp(line.text, start.text, strlen(start.text)) != 0) {
            if (*line.text)
                tell("%s", line.text);
            line = start;
        }
        line = path_of("%s %d%s%.0d%s%s%s%.0d%s", line.text, file->step, file->number ? "." : "",
                       file->number, roles[file->role], file->is_pending ? "+" : "",
                       file->state ? ":" : "", file->state, harms[file->harm]);
    }
    tell("%s", *line.text ? line.text : "    no checkpoints");
}

const struct file *find_original(const struct survey *survey, enum level level, int state,
                                 int number)
{
    for_each_file (file, survey)
        if (file->level == level && file->state == state && file->role == ORIGINAL &&
            (number == ANY_NUMBER || file->number == number))
            return file;
    return NULL;
}

bool is_unchanged_in(const struct survey *survey, const struct file *file)
{
    const struct file *same =
        bsearch(file, survey->files, survey->count, sizeof *survey->files, by_path);
    return same && same->hash == file->hash;
}

void note_harm(const struct file *file, enum harm harm)
{
    struct file changed = *file;
    read_contents(&changed);
    changed.state = file->state;
    changed.harm = harm;
    REQUIRE(nharmed < MAX_HARMED);
    harmed[nharmed++] = changed;
}

void note_rebuilt(const struct survey *before, struct survey *after)
{
    for (struct file *file = after->files; file < after->files + after->count; file++) {
        bool was_there = false, has_harmed_source = false;
        for_each_file (old, before) {
            was_there |= !strcmp(old->path, file->path);
            has_harmed_source |= old->harm && old->level == file->level &&
                                 old->step == file->step &&
                                 (old->state == file->state || old->role == PARITY_FILE);
        }
        if (file->role == ORIGINAL && !file->harm && !was_there && has_harmed_source)
            note_harm(file, file->harm = PERHAPS_DAMAGED);
    }
}

void forget_harm(void)
{
    nharmed = 0;
}
