/* Writing the log. */
#include "background/recorder.h"

#include "base/streaming.h"

#define BESIDE_A_SERVER (8 * MiB)

void recorder_init(struct recorder *recorder, int64_t most, struct server_link *server)
{
    *recorder = (struct recorder){.server = server};
    snapshot_init(&recorder->snapshot, server ? min64(most, BESIDE_A_SERVER) : most);
}

void recorder_free(struct recorder *recorder)
{
    if (recorder->server)
        recorder->server->ops->close(recorder->server);
    recorder->server = NULL;
    snapshot_free(&recorder->snapshot);
    free(recorder->to_send.bytes);
    buffer_free(&recorder->text);
}

static int begin_at_server(struct recorder *recorder, struct reader state)
{
    struct block *block = &recorder->to_send;
    int err = block->bytes ? 0 : allocate_pages(&block->bytes, recorder->snapshot.block_size);
    block->used = 0;
    return err ? err : recorder->server->ops->begin(recorder->server, state);
}

void recorder_attach(struct recorder *recorder, struct container *container)
{
    struct buffer state = {0};
    mirror_free(&container->current->mirror); /* the snapshot is the only copy */
    replay_put_start(container, &state);
    recorder->has_ended = recorder->has_written = recorder->has_result = false;
    recorder->last_bytes_at = -1;
    recorder->failure.code = 0;
    recorder->is_remote =
        !state.failed && recorder->server && !begin_at_server(recorder, reader_of(&state));
    if (recorder->is_remote ||
        (!state.failed && !snapshot_begin(&recorder->snapshot, reader_of(&state)))) {
        recorder->block =
            recorder->is_remote ? &recorder->to_send : snapshot_take(&recorder->snapshot, true);
        container->recorder = recorder;
    }
    error_forget();
    buffer_free(&state);
}

static void hand_on(struct recorder *recorder)
{
    struct block *block = recorder->block;
    struct server_link *server = recorder->server;
    recorder->last_bytes_at = -1;
    if (!recorder->is_remote) {
        finish_streaming();
        snapshot_add(&recorder->snapshot, block);
        return;
    }
    if (!recorder->failure.code &&
        server->ops->send(server, (struct reader){.next = block->bytes, .left = block->used}))
        recorder->failure = error_take();
    block->used = 0;
}

static int64_t room_left(const struct recorder *recorder)
{
    return recorder->snapshot.block_size - recorder->block->used;
}

/* Gives the place for so many bytes in one run, which a block must be able to hold. */
static char *claim(struct recorder *recorder, int64_t size)
{
    if (size > room_left(recorder)) {
        hand_on(recorder);
        if (!recorder->is_remote)
            recorder->block = snapshot_take(&recorder->snapshot, true);
    }
    recorder->block->used += size;
    return recorder->block->bytes + recorder->block->used - size;
}

static void log_bytes(struct recorder *recorder, const char *bytes, int64_t size)
{
    for (int64_t step; size; bytes += step, size -= step) {
        step =
            min64(size, room_left(recorder) ? room_left(recorder) : recorder->snapshot.block_size);
        if (recorder->is_remote) /* its one block stays in the cache */
            memcpy(claim(recorder, step), bytes, step);
        else
            copy_streaming(claim(recorder, step), bytes, step);
    }
}

static void log_head(struct recorder *recorder, struct logged head)
{
    char *place = memcpy(claim(recorder, sizeof head), &head, sizeof head);
    recorder->last_bytes_at = head.kind == LOGGED_BYTES ? place - recorder->block->bytes : -1;
    recorder->has_written |= head.kind != LOGGED_ROOM && head.kind != LOGGED_END;
}

static int status_of(const struct recorder *recorder)
{
    return recorder->failure.code ? error_adopt(&recorder->failure) : 0;
}

static int log_entry(struct recorder *recorder, struct logged head, const void *bytes)
{
    log_head(recorder, head);
    log_bytes(recorder, bytes, head.size);
    return status_of(recorder);
}

int record_bytes(struct container *container, const void *data, int64_t size)
{
    struct recorder *recorder = container->recorder;
    struct logged last;
    int err = size ? stream_choose_framing(container->current, PLAIN) : 0;
    if (err || !size)
        return err;
    if (recorder->last_bytes_at < 0 || !container->mode.continuous)
        return log_entry(recorder, (struct logged){LOGGED_BYTES, size, 0}, data);
    /* Where writes run on across chunks, it makes no difference where one ends. */
    char *head = recorder->block->bytes + recorder->last_bytes_at;
    memcpy(&last, head, sizeof last);
    last.size += size;
    memcpy(head, &last, sizeof last);
    log_bytes(recorder, data, size);
    return status_of(recorder);
}

int record_room(struct container *container, int64_t size)
{
    return log_entry(container->recorder, (struct logged){LOGGED_ROOM, 0, size}, NULL);
}

int record_value(struct container *container, uint64_t key, const void *data, int64_t size)
{
    int err = stream_choose_framing(container->current, RECORDS);
    return err ? err
               : log_entry(container->recorder, (struct logged){LOGGED_VALUE, size, key}, data);
}

/* Logs the recorder's text, and empties it. */
static int log_text(struct container *container, enum logged_kind kind)
{
    struct buffer *text = &container->recorder->text;
    int err = buffer_status(text);
    if (!err && !(err = stream_choose_framing(container->current, RECORDS)))
        err = log_entry(container->recorder, (struct logged){kind, (int64_t)text->size, 0},
                        text->data);
    text->size = 0;
    text->failed = false;
    return err;
}

int record_attribute(struct container *container, const struct attribute *attribute)
{
    attribute_put(&container->recorder->text, attribute);
    return log_text(container, LOGGED_ATTRIBUTE);
}

int record_box(struct container *container, const struct description *description,
               const struct view *view)
{
    struct recorder *recorder = container->recorder;
    struct region box, slice;
    int64_t element = view_element_size(view), size = view_bounds(view, NULL, &box) * element;
    description_put(&recorder->text, description);
    int err = log_text(container, LOGGED_DESCRIPTION);
    if (err || !size || view_span(view, &box) == size)
        return err ? err
                   : log_entry(recorder, (struct logged){LOGGED_ELEMENTS, size, 0}, view->data);

    /* The slices are small beside a block, as the rest of one stays empty if a slice does not fit.
     */
    struct view stored = view_of(&box, element, NULL);
    log_head(recorder, (struct logged){LOGGED_ELEMENTS, size, 0});
    for (struct slices slices = slices_of(view, &box, &stored, recorder->snapshot.block_size / 64);
         next_slice(&slices, &slice);) {
        int64_t bytes = region_elements(&slice) * element;
        if (view_span(view, &slice) == bytes) {
            log_bytes(recorder, view->data + view_offset(view, slice.from), bytes);
        } else {
            struct view packed = view_of(&slice, element, claim(recorder, bytes));
            packed.is_streamed = !recorder->is_remote;
            view_copy(&packed, view, &slice);
        }
    }
    return status_of(recorder);
}

void recorder_end_log(struct recorder *recorder)
{
    if (recorder->has_ended)
        return;
    recorder->has_ended = true;
    log_head(recorder, (struct logged){.kind = LOGGED_END});
    hand_on(recorder);
    if (recorder->is_remote)
        hand_on(recorder);
}

bool recorder_hear_server(struct recorder *recorder, bool waits)
{
    struct server_link *server = recorder->server;
    if (!recorder->is_remote) {
        snapshot_release(&recorder->snapshot);
        recorder->snapshot.is_whole = true;
        return true;
    }
    if (!recorder->has_result && !recorder->failure.code &&
        server->ops->collect(server, waits, &recorder->snapshot.result, &recorder->has_result))
        recorder->failure = error_take();
    return recorder->has_result || recorder->failure.code;
}

int recorder_finish(struct container *container)
{
    struct recorder *recorder = container->recorder;
    container->recorder = NULL;
    int err = recorder->is_remote ? status_of(recorder) : snapshot_end(&recorder->snapshot);
    if (!err)
        err = replay_take_result(container, reader_of(&recorder->snapshot.result));
    buffer_free(&recorder->snapshot.result);
    return err;
}

int recorder_detach(struct container *container, int err)
{
    struct recorder *recorder = container->recorder;
    if (!recorder)
        return err;
    struct error cause = error_take();
    recorder_end_log(recorder);
    if (err && !recorder->is_remote)
        snapshot_cancel(&recorder->snapshot);
    recorder_hear_server(recorder, true);
    int unwritten = recorder_finish(container);
    if (err)
        error_restore(&cause);
    return first_error(err, unwritten);
}
