/* A merge sort. Each full batch is sorted and goes to a temporary file as a run. The batch's memory
 * is then divided into a window for each run, and the runs form a heap by their next keys. */
#include "sorter.h"

#include <unistd.h>

#include "../common/tool.h"
#include "base/base.h"

/* A batch is full at this size, with what it takes to sort it. Smaller windows than the second
 * would cost a system call for every few items. */
enum { BATCH = 4 << 20, SMALLEST_WINDOW = 2 << 10 };

enum { FILE_BUFFER = 128 << 10 };

/* In a batch and in the file, this comes before the data of each item. */
struct head {
    uint64_t key, size;
};

/* What is sorted: the key of an item with its offset in the batch, or the next key of a run with
 * the run's number. */
struct place {
    uint64_t key;
    size_t at;
};

struct run {
    int64_t next, end; /* offsets in the file */
    const char *item;  /* the next, in the run's window */
    size_t loaded;     /* bytes from there on */
};

static size_t stored_size(size_t size)
{
    return sizeof(struct head) + (size_t)round_up((int64_t)size, sizeof(uint64_t));
}

static struct item item_at(const char *stored)
{
    const struct head *head = (const void *)stored;
    return (struct item){head->key, (size_t)head->size, head + 1};
}

static struct place *places_of(const struct sorter *sorter, size_t *count)
{
    *count = sorter->places.size / sizeof(struct place);
    return (void *)sorter->places.data;
}

static bool out_of_room(void)
{
    return tool_fail("out of memory for sorting");
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static bool file_fails(void)
{
    return tool_fail("cannot sort in a temporary file in %s: %s", temporary_folder(),
                     strerror(errno));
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
    if (ok && (sorter->file_buffer = malloc(FILE_BUFFER))) /* only for speed */
        (void)setvbuf(sorter->file, sorter->file_buffer, _IOFBF, FILE_BUFFER);
    return ok;
}

/* A radix sort, by those bytes in which the keys differ. It keeps the order of equal keys. */
static bool sort_batch(struct sorter *sorter)
{
    size_t count;
    struct place *places = places_of(sorter, &count), *spare = calloc(count, sizeof *spare);
    if (!spare)
        return out_of_room();
    struct place *from = places, *to = spare;
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= places[i].key ^ places[0].key;
    for (int shift = 0; shift < 64; shift += CHAR_BIT) {
        if (!(uint8_t)(varying >> shift))
            continue;
        size_t starts[UINT8_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)(from[i].key >> shift) + 1]++;
        for (int byte = 0; byte < UINT8_MAX; byte++)
            starts[byte + 1] += starts[byte];
        for (size_t i = 0; i < count; i++)
            to[starts[(uint8_t)(from[i].key >> shift)]++] = from[i];
        from = to;
        to = from == places ? spare : places;
    }
    if (from == spare)
        memcpy(places, spare, count * sizeof *places);
    free(spare);
    return true;
}

static bool store_batch(struct sorter *sorter)
{
    if ((!sorter->file && !open_file(sorter)) || !sort_batch(sorter))
        return false;
    for_each_item (const struct place, place, sorter->places) {
        const char *item = sorter->batch.data + place->at;
        if (!fwrite_unlocked(item, stored_size(item_at(item).size), 1, sorter->file))
            return file_fails();
    }
    struct run run = {sorter->stored, .end = sorter->stored + (int64_t)sorter->batch.size};
    put(&sorter->runs, &run, sizeof run);
    sorter->stored = run.end;
    sorter->batch.size = sorter->places.size = 0;
    return !sorter->runs.failed || out_of_room();
}

bool sorter_add(struct sorter *sorter, struct item item)
{
    if (sorter->batch.size + 2 * sorter->places.size >= BATCH && !store_batch(sorter))
        return false;
    size_t size = stored_size(item.size);
    put(&sorter->places, &(struct place){item.key, sorter->batch.size}, sizeof(struct place));
    struct head *head = buffer_extend(&sorter->batch, size);
    if (!head || sorter->places.failed)
        return out_of_room();
    memset((char *)head + size - sizeof(uint64_t), 0, sizeof(uint64_t)); /* the padding */
    *head = (struct head){item.key, item.size};
    memcpy(head + 1, item.data, item.size);
    sorter->largest = size > sorter->largest ? size : sorter->largest;
    return true;
}

static struct run *run_at(const struct sorter *sorter, const struct place *place)
{
    return (struct run *)(void *)sorter->runs.data + place->at;
}

/* Sees to it that the next item of a run is in its window, whole, and gives the place its key. */
static bool load_next(const struct sorter *sorter, struct place *place)
{
    struct run *run = run_at(sorter, place);
    if (run->loaded < sizeof(struct head) || run->loaded < stored_size(item_at(run->item).size)) {
        char *window = sorter->batch.data + place->at * sorter->window;
        run->item = window;
        run->loaded = (size_t)min64(run->end - run->next, (int64_t)sorter->window);
        errno = EIO; /* for a file that ends early */
        if (pread(fileno(sorter->file), window, run->loaded, run->next) != (ssize_t)run->loaded)
            return file_fails();
    }
    place->key = item_at(run->item).key;
    return true;
}

/* Without branches, which no processor could predict here. */
static bool comes_before(struct place a, struct place b)
{
    return (a.key < b.key) | ((a.key == b.key) & (a.at < b.at));
}

static void sift_down(struct place *heap, size_t count, size_t at)
{
    struct place sinking = heap[at];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], sinking))
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static bool start_merge(struct sorter *sorter)
{
    if (fflush(sorter->file))
        return file_fails();
    size_t count = sorter->runs.size / sizeof(struct run);
    int64_t least = max64((int64_t)sorter->largest, SMALLEST_WINDOW);
    sorter->window = (size_t)round_up(max64((int64_t)(BATCH / 2 / count), least), sizeof(uint64_t));
    buffer_free(&sorter->batch);
    buffer_free(&sorter->places);
    struct place *heap = buffer_extend(&sorter->places, count * sizeof *heap);
    if (!heap || !buffer_extend(&sorter->batch, count * sorter->window))
        return out_of_room();
    for (size_t i = count; i--;) {
        heap[i].at = i;
        if (!load_next(sorter, &heap[i]))
            return false;
        sift_down(heap, count, i);
    }
    return true;
}

bool sorter_sort(struct sorter *sorter)
{
    if (!sorter->places.size)
        return true;
    return sorter->file ? store_batch(sorter) && start_merge(sorter) : sort_batch(sorter);
}

/* Drops the first item of the first run. */
static bool advance_merge(struct sorter *sorter)
{
    size_t count;
    struct place *heap = places_of(sorter, &count);
    struct run *run = run_at(sorter, heap);
    size_t size = stored_size(item_at(run->item).size);
    run->next += (int64_t)size;
    run->item += size;
    run->loaded -= size;
    if (run->next == run->end) {
        heap[0] = heap[--count];
        sorter->places.size -= sizeof *heap;
    } else if (!load_next(sorter, heap)) {
        return false;
    }
    sift_down(heap, count, 0);
    return true;
}

bool sorter_next(struct sorter *sorter, struct item *item)
{
    *item = (struct item){0};
    if (sorter->file && sorter->given && sorter->places.size && !advance_merge(sorter))
        return false;
    size_t count;
    const struct place *places = places_of(sorter, &count);
    if (sorter->file && count)
        *item = item_at(run_at(sorter, places)->item);
    else if (sorter->given < count)
        *item = item_at(sorter->batch.data + places[sorter->given].at);
    sorter->given++;
    return true;
}

void sorter_free(struct sorter *sorter)
{
    if (sorter->file)
        (void)fclose(sorter->file); /* it has no name, and nothing more is wanted of it */
    buffer_free(&sorter->batch);
    buffer_free(&sorter->places);
    buffer_free(&sorter->runs);
    free(sorter->file_buffer);
}
