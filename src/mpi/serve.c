/* A server's loop. It never waits for one rank or for its disk, as others may need it meanwhile. */
#include "mpi/servers.h"

#include "background/snapshot.h"
#include "os/thread.h"

struct served {
    struct snapshot snapshot;
    int rank, number;
    bool is_writing, is_answering, is_closed;
    struct buffer answer;
    struct error failure; /* the whole answer, if there is no memory for another */
    struct reader unsent; /* of the answer; the first part of this is under way */
    MPI_Request sending;
    struct served *next;
};

struct server {
    MPI_Comm comm;
    struct served *links;
    bool was_busy; /* in this round of polling */
};

/* Answers a begin with the pending error, or none. That fits one message, and the rank is waiting
 * for it. */
static int answer_now(const struct server *server, int rank, int number)
{
    struct error error = error_take();
    return mpi_check(
        MPI_Send(&error, sizeof error, MPI_BYTE, rank, TAG_LINK + number, server->comm));
}

static int begin_checkpoint(struct server *server, struct served *it, int rank,
                            const struct link_request *request, struct reader state)
{
    if (!it && !ALLOCATE(it, 1)) {
        *it = (struct served){.rank = rank,
                              .number = request->number,
                              .sending = MPI_REQUEST_NULL,
                              .next = server->links};
        snapshot_init(&it->snapshot, request->most);
        server->links = it;
    }
    if (it && (it->is_writing = !snapshot_begin(&it->snapshot, state)))
        snapshot_release(&it->snapshot);
    return answer_now(server, rank, request->number);
}

static int take_request(struct server *server)
{
    char bytes[LONGEST_REQUEST];
    struct link_request request;
    MPI_Status status;
    int arrived, size = 0;
    int err = mpi_check(MPI_Iprobe(MPI_ANY_SOURCE, TAG_REQUEST, server->comm, &arrived, &status));
    if (err || !arrived ||
        (err = mpi_check(MPI_Recv(bytes, sizeof bytes, MPI_BYTE, status.MPI_SOURCE, TAG_REQUEST,
                                  server->comm, &status))) ||
        (err = mpi_check(MPI_Get_count(&status, MPI_BYTE, &size))))
        return err;
    struct reader rest = {.next = bytes, .left = size};
    struct served *it = server->links;
    take(&rest, &request, sizeof request);
    while (it && (it->rank != status.MPI_SOURCE || it->number != request.number || it->is_closed))
        it = it->next;
    server->was_busy = true;
    if (!request.closes)
        return begin_checkpoint(server, it, status.MPI_SOURCE, &request, rest);
    if (it)
        it->is_closed = true;
    if (it && it->is_writing && !it->snapshot.is_whole)
        snapshot_cancel(&it->snapshot);
    return 0;
}

/* The log ends with a message without bytes. */
static int take_part(struct server *server, struct served *it)
{
    struct snapshot *snapshot = &it->snapshot;
    MPI_Status status;
    int arrived, size = 0, tag = TAG_LINK + it->number;
    int err = mpi_check(MPI_Iprobe(it->rank, tag, server->comm, &arrived, &status));
    if (err || !arrived || (err = mpi_check(MPI_Get_count(&status, MPI_BYTE, &size))))
        return err;
    struct block *block = size ? snapshot_take(snapshot, false) : NULL;
    if (size && !block)
        return 0;
    server->was_busy = true;
    err = mpi_check(MPI_Recv(block ? block->bytes : NULL, size, MPI_BYTE, it->rank, tag,
                             server->comm, MPI_STATUS_IGNORE));
    snapshot->is_whole = !size;
    if (block) {
        block->used = err ? 0 : size;
        snapshot_add(snapshot, block);
    }
    return err;
}

static int send_next_part(const struct server *server, struct served *it)
{
    int size = (int)min64(ANSWER_PART, (int64_t)it->unsent.left);
    return mpi_check(MPI_Isend(it->unsent.next, size, MPI_BYTE, it->rank, TAG_LINK + it->number,
                               server->comm, &it->sending));
}

static int end_checkpoint(struct server *server, struct served *it)
{
    struct buffer *result = &it->snapshot.result;
    it->is_writing = false;
    it->is_answering = true;
    server->was_busy = true;
    int failure = snapshot_end(&it->snapshot);
    struct error error = error_take();
    put(&it->answer, &error, sizeof error);
    if (!failure)
        put(&it->answer, result->data, result->size);
    buffer_free(result);
    it->unsent = reader_of(&it->answer);
    if (buffer_status(&it->answer)) {
        it->failure = error_take();
        it->unsent = (struct reader){.next = (char *)&it->failure, .left = sizeof it->failure};
    }
    return send_next_part(server, it);
}

static int go_on_sending(struct server *server, struct served *it)
{
    int is_sent, err = mpi_check(MPI_Test(&it->sending, &is_sent, MPI_STATUS_IGNORE));
    if (err || !is_sent)
        return err;
    server->was_busy = true;
    if (view(&it->unsent, ANSWER_PART))
        return send_next_part(server, it);
    it->is_answering = false;
    buffer_free(&it->answer);
    return 0;
}

static int attend_to(struct server *server, struct served *it)
{
    if (it->is_answering)
        return go_on_sending(server, it);
    if (!it->is_writing)
        return 0;
    if (!it->snapshot.is_whole && !it->is_closed)
        return take_part(server, it);
    return snapshot_is_written(&it->snapshot) ? end_checkpoint(server, it) : 0;
}

/* Frees the links that are closed and idle, or all. */
static void drop_links(struct server *server, bool all)
{
    for (struct served **place = &server->links, *it; (it = *place);) {
        if (!all && (!it->is_closed || it->is_writing || it->is_answering)) {
            place = &it->next;
            continue;
        }
        *place = it->next;
        snapshot_cancel(&it->snapshot);
        (void)snapshot_end(&it->snapshot); /* nobody is left to hear of it */
        snapshot_free(&it->snapshot);
        buffer_free(&it->answer);
        free(it);
    }
}

int serve_links(MPI_Comm comm, MPI_Request *end)
{
    struct server server = {.comm = comm};
    struct polling polling = {0};
    int err = 0, has_ended = false;
    while (!err && !has_ended) {
        server.was_busy = false;
        if (!(err = mpi_check(MPI_Test(end, &has_ended, MPI_STATUS_IGNORE))))
            err = take_request(&server);
        for (struct served *it = server.links; !err && it; it = it->next)
            err = attend_to(&server, it);
        drop_links(&server, false);
        if (server.was_busy)
            polling = (struct polling){0};
        else
            poll_later(&polling);
    }
    drop_links(&server, true);
    return err;
}
