/* The route of a set by id.
 *
 * 1. A member keeps the rows at the start of its share that it wants in just that order.
 * 2. The ids that are wanted beyond those go into a directory.
 * 3. The stored ids pass by their clerks in rounds, who answer with the moves. */
#include "state/route.h"

#include "state/directory.h"

struct search {
    struct route *route;
    const char *set;
    const struct array *stored;
    const int64_t *wanted;
    struct directory directory;
    struct buffer as_stored, ids; /* of one round */
    struct buffer matches, answered, numbers;
    struct buckets buckets;
};

/* Gives the ids of `count` rows of the share. An id of the type uint64 keeps its bits. */
static int read_ids(struct search *it, int err, int64_t row, int64_t count, const int64_t **ids)
{
    int type = it->stored->description.type;
    bool is_narrow = element_size(type) < (int64_t)sizeof **ids;
    it->as_stored.size = it->ids.size = 0;
    void *wide = buffer_extend(&it->ids, count * sizeof **ids);
    void *stored = is_narrow ? buffer_extend(&it->as_stored, count * element_size(type)) : wide;
    if (!err && (!wide || !stored))
        err = out_of_memory();
    err = share_read(it->route, err, it->stored, it->route->first + row, count, stored);
    if (!err && is_narrow)
        widen(wide, SION_TYPE_INT64, stored, type, count);
    *ids = wide;
    return err;
}

static int count_kept(struct search *it, int64_t rows)
{
    struct route *route = it->route;
    struct team *team = route->container->team;
    int64_t most = min64(rows, route->count);
    int err = 0;
    do {
        const int64_t *ids;
        int64_t count = min64(most - route->kept, ids_per_round(team)), same = 0;
        if ((err = read_ids(it, err, route->kept, count, &ids)) || !count)
            continue;
        if (!memcmp(ids, it->wanted + route->kept, count * sizeof *ids))
            same = count;
        while (same < count && ids[same] == it->wanted[route->kept + same])
            same++;
        route->kept += same;
        most = same < count ? route->kept : most;
    } while (exchange_round(team, &err, NULL, route->kept < most));
    return err;
}

static int add_answers(struct search *it, const uint32_t *rows, struct buffer *answer)
{
    struct move *move =
        buffer_extend(answer, it->matches.size / sizeof(struct match) * sizeof *move);
    if (!move)
        return out_of_memory();
    for_each_item (const struct match, match, it->matches) {
        struct id_entry *wanted = match->entry;
        if (wanted->is_found)
            return refuse("id %" PRId64 " of set %.200s has been saved twice", wanted->id, it->set);
        wanted->is_found = true;
        *move++ = (struct move){rows[match->index], wanted->row, wanted->member};
    }
    return 0;
}

/* At a clerk. */
static int answer(struct search *it, const struct message *question, struct messages *answers)
{
    struct sent_ids sent = sent_ids_of(question);
    int err = 0;
    for (size_t first = 0; !err && first < sent.count; first += IDS_IN_BLOCK) {
        size_t end = min64((int64_t)first + IDS_IN_BLOCK, (int64_t)sent.count);
        if (!(err = directory_look_up(&it->directory, sent.ids, first, end, &it->matches)) &&
            it->matches.size)
            err = add_answers(it, sent.rows, message_more_to(answers, question->from));
    }
    return err;
}

/* Adds the moves for `count` rows of the share, in order. */
static int take_answers(struct search *it, struct messages *answers, int64_t row, int64_t count)
{
    messages_take_texts(answers, &it->answered);
    const struct move *moves = (void *)it->answered.data;
    size_t nmoves = it->answered.size / sizeof *moves;
    it->numbers.size = 0;
    uint32_t *numbers = buffer_extend(&it->numbers, nmoves * sizeof *numbers);
    struct move *ordered = buffer_extend(&it->route->moves, nmoves * sizeof *moves);
    if (!numbers || !ordered || it->answered.failed)
        return out_of_memory();
    for (size_t i = 0; i < nmoves; i++)
        numbers[i] = moves[i].from - row;
    int err = buckets_fill(&it->buckets, count, numbers, nmoves);
    for (size_t i = 0; !err && i < nmoves; i++)
        ordered[i] = moves[it->buckets.order[i]];
    return err;
}

static int find_moves(struct search *it)
{
    struct route *route = it->route;
    struct team *team = route->container->team;
    struct messages questions = {0}, answers = {0};
    int err = 0;
    buffer_reserve(&route->moves, (route->count - route->kept) * sizeof(struct move));
    bool goes_on = true;
    for (int64_t row = 0, count; goes_on; row += count) {
        const int64_t *ids;
        count = min64(route->count - row, ids_per_round(team));
        bool are_known = row + count <= route->kept;
        if (!(err = read_ids(it, err, row, are_known ? 0 : count, &ids)) && count)
            err = directory_send(&it->directory, are_known ? it->wanted + row : ids, row, count,
                                 &questions);
        err = team_exchange(team, err, &questions, NULL);
        for_each_message (question, &questions)
            err = err ? err : answer(it, question, &answers);
        questions.bytes.size = 0;
        goes_on = exchange_round(team, &err, &answers, row + count < route->count);
        if (!err)
            err = take_answers(it, &answers, row, count);
    }
    messages_free(&questions);
    messages_free(&answers);
    return team_agree(team, err);
}

static int check_all_found(const struct search *it)
{
    for_each_item (const struct id_entry, wanted, it->directory.entries)
        if (!wanted->is_found)
            return refuse_absent("nobody has saved id %" PRId64
                                 " of set %.200s, which rank %d wants",
                                 wanted->id, it->set, wanted->member);
    return 0;
}

int route_by_id(struct route *route, const char *set, const struct array *stored, int64_t rows,
                const int64_t *ids)
{
    struct team *team = route->container->team;
    struct search it = {route, set, stored, ids, .directory.team = team};
    int err = count_kept(&it, rows);
    int64_t lacks_rows = route->kept < rows;
    if (!(err = team_exchange(team, err, NULL, &lacks_rows)) && lacks_rows &&
        !(err = directory_make(&it.directory, ids, route->kept, rows)) && !(err = find_moves(&it)))
        err = team_agree(team, check_all_found(&it));
    directory_free(&it.directory);
    buffer_free(&it.as_stored);
    buffer_free(&it.ids);
    buffer_free(&it.matches);
    buffer_free(&it.answered);
    buffer_free(&it.numbers);
    buckets_free(&it.buckets);
    return err;
}
