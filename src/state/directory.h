/* A table of ids that is spread over a team. By its hash, each id has one member as its *clerk*, so
 * each member holds an even share whatever the ids are. */
#ifndef STATE_DIRECTORY_H
#define STATE_DIRECTORY_H

#include "state/rounds.h"

/* One entry of the table: `member` has `id` in its row `row`. */
struct id_entry {
    int64_t id;
    uint32_t row;
    int32_t member;
    uint32_t next; /* the entry before it with the same hash, counted from 1; or 0 */
    bool is_found;
};

struct directory {
    struct team *team;
    struct buffer entries;
    uint32_t *heads; /* by hash: the last entry, counted from 1; or 0 */
    uint64_t nheads;
    struct buffer clerks; /* of the ids that are being sent */
    struct buckets buckets;
};

/* A loop over a table that is larger than the cache asks so early for the memory of a later id. */
enum { IDS_AHEAD = 32 };

/* Different ids have different hashes, whose bits are all equally good. This is the last step of
 * SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t hash_of_id(int64_t id)
{
    uint64_t bits = (uint64_t)id + UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

/* The ids that a member sends in one round. */
static inline int64_t ids_per_round(const struct team *team)
{
    return round_bytes(team) / 64;
}

/* Collective: lists each member's ids from row `first` up to row `end`. The directory has its team,
 * and must be freed even after an error. */
int directory_make(struct directory *directory, const int64_t *ids, int64_t first, int64_t end);
void directory_free(struct directory *directory);

/* Puts ids in messages to their clerks. The first is that of `row`. */
int directory_send(struct directory *directory, const int64_t *ids, int64_t row, int64_t count,
                   struct messages *messages);

/* Collective: does so in rounds for the rows from `first` up to `end`, and gives each message to
 * `take` at its clerk. The members must then agree on the outcome. */
int directory_send_all(struct directory *directory, const int64_t *ids, int64_t first, int64_t end,
                       int take(void *context, const struct message *), void *context);

/* The ids in one such message. */
struct sent_ids {
    const int64_t *ids;
    const uint32_t *rows;
    size_t count;
};

static inline struct sent_ids sent_ids_of(const struct message *message)
{
    const int64_t *ids = (const int64_t *)(message + 1);
    size_t count = message->size / (sizeof(int64_t) + sizeof(uint32_t));
    return (struct sent_ids){ids, (const uint32_t *)(ids + count), count};
}

/* One of the ids that were looked up, and an entry of it. */
struct match {
    size_t index;
    struct id_entry *entry;
};

/* Replaces the matches with all those of the ids from `first` up to `end`, in any order. It takes
 * at most a block of ids. */
enum { IDS_IN_BLOCK = 512 };
int directory_look_up(const struct directory *directory, const int64_t *ids, size_t first,
                      size_t end, struct buffer *matches);

#endif
