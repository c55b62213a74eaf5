/* A computing rank's side of its links to a server. */
#include "mpi/servers.h"

#include <stdatomic.h>

#include "os/thread.h"

struct link {
    struct server_link base;
    int64_t most;
    int number;
    bool is_connected;
    bool is_writing; /* the result is still to come */
    bool has_answer;
    struct buffer answer;
};

static MPI_Comm comm;
static int server = -1;
static struct link *_Atomic links[MOST_LINKS];

void links_start(MPI_Comm of_all, int rank)
{
    comm = of_all;
    server = rank;
}

bool links_are_started(void)
{
    return server >= 0;
}

int links_check_comm(MPI_Comm other)
{
    int there = MPI_UNDEFINED,
        err = links_are_started() ? mpi_translate_rank(comm, server, other, &there) : 0;
    return err || there == MPI_UNDEFINED
               ? err
               : refuse("the communicator holds ranks that are servers; use the one that "
                        "sion_servers_start_mpi has given");
}

static int send_request(const struct link *link, bool closes, struct reader state)
{
    char request[LONGEST_REQUEST];
    struct link_request head = {link->most, link->number, closes};
    if (state.left > sizeof request - sizeof head)
        return fail(ENAMETOOLONG, "the name is too long for a server");
    memcpy(request, &head, sizeof head);
    if (state.left)
        memcpy(request + sizeof head, state.next, state.left);
    return mpi_check(
        MPI_Ssend(request, (int)(sizeof head + state.left), MPI_BYTE, server, TAG_REQUEST, comm));
}

/* A rank without memory for it still takes all its messages. */
static int receive_answer(struct link *link, bool waits)
{
    char part[ANSWER_PART];
    int err = 0, tag = TAG_LINK + link->number, arrived = false;
    for (struct polling polling = {0}; !link->has_answer; poll_later(&polling))
        if ((err = mpi_check(MPI_Iprobe(server, tag, comm, &arrived, MPI_STATUS_IGNORE))) ||
            arrived || !waits)
            break;
    for (int size = ANSWER_PART; !err && arrived && size == ANSWER_PART;) {
        MPI_Status status;
        if (!(err = mpi_check(MPI_Recv(part, ANSWER_PART, MPI_BYTE, server, tag, comm, &status))) &&
            !(err = mpi_check(MPI_Get_count(&status, MPI_BYTE, &size))))
            put(&link->answer, part, size);
    }
    link->has_answer |= arrived;
    return err;
}

/* Gives the error that the answer tells of. */
static int take_answer(struct link *link, struct buffer *result)
{
    struct reader rest = reader_of(&link->answer);
    struct error error;
    take(&rest, &error, sizeof error);
    int err = buffer_status(&link->answer);
    if (!err && error.code) {
        err = error_adopt(&error);
        error_append(" (on the server, rank %d)", server);
    }
    if (!err && result) {
        put(result, rest.next, rest.left);
        err = buffer_status(result);
    }
    buffer_free(&link->answer);
    link->has_answer = false;
    return err;
}

static int check_connected(const struct link *link)
{
    return link->is_connected ? 0 : fail(ESHUTDOWN, "the servers have been stopped");
}

static int begin(struct server_link *base, struct reader state)
{
    struct link *link = (struct link *)base;
    int err = check_connected(link);
    if (!err && !(err = send_request(link, false, state)) && !(err = receive_answer(link, true)))
        err = take_answer(link, NULL);
    link->is_writing = !err;
    return err;
}

static int send_part(struct server_link *base, struct reader part)
{
    const struct link *link = (struct link *)base;
    int err = check_connected(link);
    /* Synchronous, so that MPI does not keep what the server has no room for. */
    return err ? err
               : mpi_check(MPI_Ssend(part.next, (int)part.left, MPI_BYTE, server,
                                     TAG_LINK + link->number, comm));
}

static int collect(struct server_link *base, bool waits, struct buffer *result, bool *has_result)
{
    struct link *link = (struct link *)base;
    int err = link->has_answer ? 0 : check_connected(link);
    if (err || (!link->has_answer && (err = receive_answer(link, waits))) || !link->has_answer)
        return err;
    link->is_writing = false;
    *has_result = true;
    return take_answer(link, result);
}

/* The server gives up a log that has not ended, and answers all the same. */
static int disconnect(struct link *link)
{
    int err = link->is_connected ? send_request(link, true, (struct reader){0}) : 0;
    if (!err && link->is_connected && link->is_writing)
        err = receive_answer(link, true);
    link->is_connected = false;
    return err;
}

static void close_link(struct server_link *base)
{
    struct link *link = (struct link *)base;
    if (disconnect(link))
        error_forget(); /* the server frees its memory at the stop */
    links[link->number] = NULL;
    buffer_free(&link->answer);
    free(link);
}

int link_open(int64_t most, struct server_link **base)
{
    static const struct server_ops ops = {begin, send_part, collect, close_link};
    struct link *link;
    *base = NULL;
    if (!links_are_started() || ALLOCATE(link, 1))
        return links_are_started() ? -ENOMEM : 0;
    *link = (struct link){{&ops}, most, .is_connected = true};
    while (link->number < MOST_LINKS &&
           !atomic_compare_exchange_strong(&links[link->number], &(struct link *){NULL}, link))
        link->number++;
    if (link->number < MOST_LINKS) {
        *base = &link->base;
        return 0;
    }
    free(link);
    return fail(EMFILE, "%d series use this rank's server, which is the limit", MOST_LINKS);
}

int servers_stop(void)
{
    MPI_Request end;
    int err = 0;
    if (!links_are_started())
        return 0;
    for (int number = 0; number < MOST_LINKS; number++)
        if (links[number])
            err = first_error(err, disconnect(links[number]));
    server = -1;
    int broken = mpi_check(MPI_Ibarrier(comm, &end));
    if (!broken && !(broken = mpi_check(MPI_Wait(&end, MPI_STATUS_IGNORE))))
        broken = mpi_check(MPI_Comm_free(&comm));
    return first_error(err, broken);
}
