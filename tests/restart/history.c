/* Keeps a copy of what a stream must hold. */
#include "history.h"

#include <unistd.h>

#include "../support/corpus.h"

enum { SMALLEST_CHUNK = 32 }; /* a write must fit into a chunk */

int open_streams(const char *name, const char *mode, int ntasks, int nfiles)
{
    sion_int64 sizes[MAX_TASKS], *chunksizes = sizes;
    int numbers[MAX_TASKS], *ranks = numbers;
    sion_int32 fsblksize = BLOCK;
    for (int task = 0; task < ntasks; task++) {
        sizes[task] = sample_request(task);
        numbers[task] = task;
    }
    return sion_open((char *)name, mode, &ntasks, &nfiles, &chunksizes, &fsblksize, &ranks, NULL);
}

bool extend(int sid, struct history *history, int payload, size_t size)
{
    unsigned char *end = history->bytes + history->length;
    payload_fill(end, payload, 0, size);
    history->length += size;
    for (size_t done = 0, step; done < size; done += step) {
        step = size - done < SMALLEST_CHUNK ? size - done : SMALLEST_CHUNK;
        if (sion_fwrite(end + done, 1, step, sid) != step)
            return false;
    }
    return true;
}

bool starts_with(int sid, int rank, const struct history *history)
{
    unsigned char got[MAX_HISTORY];
    return select_stream(sid, rank) && sion_verify(sid, NULL, NULL) &&
           sion_fread(got, 1, history->length, sid) == history->length &&
           !memcmp(got, history->bytes, history->length);
}

bool holds(int sid, int rank, const struct history *history)
{
    return starts_with(sid, rank, history) && is_at_end(sid);
}

bool is_all_covered(int sid)
{
    const sion_file_info_t *info;
    int files = 0;
    for (; (info = sion_get_file_info(sid, files)); files++)
        if (!info->has_checksums || info->covered_bytes != info->data_bytes)
            return false;
    return files > 0;
}

void copy_from_corpus(const char *container)
{
    char name[128];
    snprintf(name, sizeof name, "%s", container);
    for (int next = 1; access(corpus_path(name).text, R_OK) == 0; next++) {
        size_t size;
        unsigned char *bytes = load_file(corpus_path(name).text, &size);
        FILE *copy = fopen(name, "wb");
        CHECK(copy && fwrite(bytes, 1, size, copy) == size && fclose(copy) == 0);
        free(bytes);
        snprintf(name, sizeof name, "%s.%06d", container, next);
    }
}
