/* Servers are ranks that keep the snapshots of others, and replay them. Each computing rank has
 * one.
 *
 * A series that it opens has a *link* to that, with a number. For each checkpoint the rank sends a
 * request and gets an answer; then it sends the log, which the server takes as it has room; and
 * last it gets a second answer, with the result. */
#ifndef MPI_SERVERS_H
#define MPI_SERVERS_H

#include "mpi/team.h"

/* The links of a rank have the numbers below this, so that each can have a tag of its own. */
enum { MOST_LINKS = 1024 };

/* Requests have the first tag. The log and the answers of a link have the second, plus its number.
 */
enum { TAG_REQUEST, TAG_LINK };

/* Followed by the state of a stream, unless it closes the link. */
struct link_request {
    int64_t most; /* the bound of the snapshot */
    int32_t number, closes;
};

enum { LONGEST_REQUEST = 4 * PATH_MAX };

/* An answer is a struct error, whose code may be 0, and then the result. A long one comes in
 * several messages, each of this size but the last, which is shorter. */
#define ANSWER_PART (64 * KiB)

/* serve.c: returns once `end` has completed, which is after the computing ranks have stopped. */
int serve_links(MPI_Comm comm, MPI_Request *end);

/* links.c */

/* Makes that rank of `of_all`, which it takes over, this process's server. */
void links_start(MPI_Comm of_all, int rank);
bool links_are_started(void);

/* Refuses a communicator that holds this process's server, which would never join a call on it. */
int links_check_comm(MPI_Comm other);

/* As the team's `connect`. */
int link_open(int64_t most, struct server_link **base);

/* Collective over the computing ranks. It does nothing if there are no servers. A link that is
 * still open gets its result, and takes no further checkpoint. */
int servers_stop(void);

#endif
