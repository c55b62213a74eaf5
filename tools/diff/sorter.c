/* A merge sort. Each full batch is sorted and goes to a temporary file as a run. The batch's memory
 * is then divided into a window for each run, and the runs form a heap by their next records. */
#include "sorter.h"

#include <unistd.h>

#include "../common/tool.h"
#include "base/base.h"

enum { BATCH = 1 << 16 };

struct run {
    struct record *window;
    size_t next, filled;
    int64_t unread, end; /* its records in the file, by number */
};

static bool out_of_room(void)
{
    return tool_fail("out of memory for sorting records");
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static bool file_fails(void)
{
    return tool_fail("cannot sort records in a temporary file in %s: %s", temporary_folder(),
                     strerror(errno));
}

static int by_key(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : compare64(a->at, b->at);
}

static bool open_file(struct sorter *sorter)
{
    char *path;
    if (asprintf(&path, "%s/siondiff-XXXXXX", temporary_folder()) < 0)
        return out_of_room();
    int fd = mkstemp(path);
    bool ok = (fd >= 0 && !unlink(path) && (sorter->file = fdopen(fd, "w+"))) || file_fails();
    if (!ok && fd >= 0)
        (void)close(fd);
    free(path);
    return ok;
}

static bool store_batch(struct sorter *sorter)
{
    if (!sorter->file && !open_file(sorter))
        return false;
    qsort(sorter->items, sorter->count, sizeof *sorter->items, by_key);
    if (fwrite(sorter->items, sizeof *sorter->items, sorter->count, sorter->file) != sorter->count)
        return file_fails();
    sorter->stored += (int64_t)sorter->count;
    sorter->count = 0;
    return true;
}

static bool make_room(struct sorter *sorter, size_t room)
{
    struct record *grown = reallocarray(sorter->items, room, sizeof *grown);
    if (!grown)
        return out_of_room();
    sorter->items = grown;
    sorter->room = room;
    return true;
}

bool sorter_add(struct sorter *sorter, struct record record)
{
    if (sorter->count == BATCH && !store_batch(sorter))
        return false;
    if (sorter->count == sorter->room && !make_room(sorter, sorter->room ? 2 * sorter->room : 1))
        return false;
    sorter->items[sorter->count++] = record;
    return true;
}

static bool fill_window(const struct sorter *sorter, struct run *run, size_t most)
{
    run->next = 0;
    run->filled = (size_t)min64(run->end - run->unread, (int64_t)most);
    errno = EIO; /* for a file that ends early */
    if (fseeko(sorter->file, run->unread * (off_t)sizeof *run->window, SEEK_SET) ||
        fread(run->window, sizeof *run->window, run->filled, sorter->file) != run->filled)
        return file_fails();
    run->unread += (int64_t)run->filled;
    return true;
}

static bool comes_before(const struct run *a, const struct run *b)
{
    return by_key(&a->window[a->next], &b->window[b->next]) < 0;
}

static void sift_down(struct sorter *sorter, size_t at)
{
    struct run *runs = sorter->runs;
    for (size_t child; (child = 2 * at + 1) < sorter->nruns; at = child) {
        child += child + 1 < sorter->nruns && comes_before(&runs[child + 1], &runs[child]);
        if (!comes_before(&runs[child], &runs[at]))
            break;
        struct run parent = runs[at];
        runs[at] = runs[child];
        runs[child] = parent;
    }
}

static bool start_merge(struct sorter *sorter)
{
    if (fflush(sorter->file))
        return file_fails();
    if (sorter->room < sorter->nruns && !make_room(sorter, sorter->nruns))
        return false;
    size_t each = sorter->room / sorter->nruns;
    for (size_t i = sorter->nruns; i--;) {
        int64_t first = (int64_t)i * BATCH;
        sorter->runs[i] = (struct run){sorter->items + i * each, .unread = first,
                                       .end = min64(first + BATCH, sorter->stored)};
        if (!fill_window(sorter, &sorter->runs[i], each))
            return false;
        sift_down(sorter, i);
    }
    return true;
}

bool sorter_sort(struct sorter *sorter)
{
    if (!sorter->count)
        return true;
    if (sorter->file && !store_batch(sorter))
        return false;
    sorter->nruns = sorter->file ? (size_t)divide_up(sorter->stored, BATCH) : 1;
    if (!(sorter->runs = calloc(sorter->nruns, sizeof *sorter->runs)))
        return out_of_room();
    if (sorter->file)
        return start_merge(sorter);
    qsort(sorter->items, sorter->count, sizeof *sorter->items, by_key);
    sorter->runs[0] = (struct run){sorter->items, .filled = sorter->count};
    return true;
}

bool sorter_next(struct sorter *sorter, struct record *record)
{
    struct run *run = sorter->runs;
    *record = (struct record){0};
    if (!sorter->nruns)
        return true;
    *record = run->window[run->next++];
    if (run->next == run->filled && run->unread == run->end)
        *run = sorter->runs[--sorter->nruns];
    else if (run->next == run->filled && !fill_window(sorter, run, run->filled))
        return false;
    sift_down(sorter, 0);
    return true;
}

void sorter_free(struct sorter *sorter)
{
    if (sorter->file)
        (void)fclose(sorter->file); /* it has no name, and nothing more is wanted of it */
    free(sorter->items);
    free(sorter->runs);
}
