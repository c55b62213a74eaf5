/* Reading and writing text files as parts. */
#include "os/text_file.h"

#include "os/part.h"
#include "os/quirks.h"

/* It reads to the end, and does not ask for the size, which files in /proc do not have. */
static int load_once(const char *path, int64_t most, struct buffer *text)
{
    enum { STEP = 8192 };
    struct part part;
    text->size = 0;
    int err = part_open(&part, path, READ_ONLY);
    for (size_t got = STEP; !err && got == STEP;) {
        int64_t at = (int64_t)text->size;
        char *room = buffer_extend(text, STEP);
        if ((err = room ? part_read_some(&part, room, 0, &got, at) : out_of_memory()))
            break;
        text->size = at + got;
        if (memchr(room, 0, got))
            err = fail_in(path, EILSEQ, "the file is not plain text; save it as UTF-8");
        else if ((int64_t)text->size > most)
            err = fail_in(path, EFBIG, "the file has more than %" PRId64 " KiB", most / KiB);
    }
    return part_close_and_free(&part, err);
}

int text_load(const char *path, int64_t most, struct buffer *text)
{
    int err, retries = 0;
    do
        err = load_once(path, most, text);
    while (retries_if_stale(err == -ESTALE, &retries));
    put_text(text, "");
    return first_error(err, buffer_status(text));
}

int text_create(const char *path, const char *text, bool sync)
{
    struct part part = {0};
    int err = part_create(&part, path, 0, 0666);
    if (!err)
        err = part_write(&part, text, strlen(text), 0);
    return part_close_and_free(&part, !err && sync ? part_sync(&part) : err);
}

int text_overwrite(const char *path, const char *text)
{
    struct part part;
    int err = part_open(&part, path, READ_WRITE);
    return part_close_and_free(&part, err ? err : part_write(&part, text, strlen(text), 0));
}

int text_replace(const char *path, const char *temporary, const char *text)
{
    int err = path_remove(temporary);
    if (!err && !(err = text_create(temporary, text, true)))
        err = path_rename(temporary, path);
    return err ? err : path_sync_name(path);
}
