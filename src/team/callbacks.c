/* The callbacks offer only rooted collectives, so the root is the post office: it gathers all
 * letters, sorts them by addressee and scatters them. Mail travels as 64-bit words. */
#include "team/callbacks.h"

#include "sion_const.h"

/* What a member tells the root, and what the root tells all. */
struct report {
    int64_t failed; /* the member, counted from 1; or 0 */
    int64_t words;
    int64_t ballot;
};

enum { REPORT_WORDS = sizeof(struct report) / 8 };

/* The root's copy of all mail, before and after sorting. */
struct office {
    struct mail unsorted;
    struct buffer sorted;
};

static int open_office(struct office *office, int64_t words)
{
    if (words > INT_MAX)
        return fail(EOVERFLOW, "the tasks' tables are past the limit of 16 GiB");
    bool ready = buffer_extend(&office->unsorted.bytes, 8 * words) &&
                 buffer_extend(&office->sorted, 8 * words);
    return ready ? 0 : out_of_memory();
}

static struct report add_up(struct callback_team *self, struct office *office)
{
    struct report total = {0};
    for (int member = 0; member < self->team.size; member++) {
        const struct report *report = &self->reports[member];
        total.failed = total.failed ? total.failed : report->failed;
        total.words += report->words;
        total.ballot = max64(total.ballot, report->ballot);
        self->counts[member] = (int)report->words;
    }
    if (!total.failed && total.words && open_office(office, total.words))
        total.failed = ROOT + 1;
    return total;
}

static int vote(struct callback_team *self, int err, struct report *report, struct office *office)
{
    report->failed = err ? self->team.rank + 1 : 0;
    self->call.gatherr(report, self->reports, self->global, _SION_INT64, REPORT_WORDS, ROOT);
    if (self->team.rank == ROOT)
        *report = add_up(self, office);
    self->call.bcastr(report, self->global, _SION_INT64, REPORT_WORDS, ROOT);
    if (!report->failed)
        return 0;
    struct error error = *error_pending();
    self->call.bcastr(&error, self->global, _SION_INT32, sizeof error / 4, (int)report->failed - 1);
    return first_error(err, error_adopt(&error));
}

/* Leaves each member's share, in words, in both `counts` and `words`. */
static void sort_mail(struct callback_team *self, struct office *office)
{
    memset(self->counts, 0, self->team.size * sizeof *self->counts);
    for_each_letter (letter, &office->unsorted)
        self->counts[letter->to] += (int)(letter_span(letter) / 8);
    for (int member = 0; member < self->team.size; member++)
        self->words[member] = member ? self->words[member - 1] + self->counts[member - 1] : 0;
    for_each_letter (letter, &office->unsorted) {
        memcpy(office->sorted.data + 8 * self->words[letter->to], letter, letter_span(letter));
        self->words[letter->to] += (int64_t)letter_span(letter) / 8;
    }
    for (int member = 0; member < self->team.size; member++)
        self->words[member] = self->counts[member];
}

static int deliver(struct callback_team *self, struct mail *mail, struct office *office)
{
    int64_t words = (int64_t)mail->bytes.size / 8, nothing = 0;
    self->call.gathervr(words ? (void *)mail->bytes.data : &nothing, office->unsorted.bytes.data,
                        self->global, _SION_INT64, self->counts, (int)words, ROOT);
    if (self->team.rank == ROOT)
        sort_mail(self, office);
    self->call.scatterr(self->words, &words, self->global, _SION_INT64, 1, ROOT);

    mail_free(mail);
    int err = buffer_extend(&mail->bytes, 8 * words) ? 0 : out_of_memory();
    err = vote(self, err, &(struct report){0}, office);
    if (err)
        return err;
    for (int member = 0; self->team.rank == ROOT && member < self->team.size; member++)
        self->counts[member] = (int)self->words[member];
    self->call.scattervr(mail->bytes.data, office->sorted.data, self->global, _SION_INT64,
                         self->counts, (int)words, ROOT);
    return 0;
}

static int exchange(struct team *team, int err, struct mail *mail, int64_t *ballot)
{
    struct callback_team *self = (struct callback_team *)team;
    struct report report = {.words = (int64_t)mail->bytes.size / 8, .ballot = *ballot};
    struct office office = {0};
    err = vote(self, err, &report, &office);
    *ballot = report.ballot;
    if (!err && report.words)
        err = deliver(self, mail, &office);
    mail_free(&office.unsorted);
    buffer_free(&office.sorted);
    return err;
}

/* The callback's `process` gets no pointer of ours, but it runs in the calling thread. */
static _Thread_local const struct relay *relay_at_work;

static int process(const void *bytes, sion_int64 *spec, int sid)
{
    (void)sid;
    struct parcel parcel = {bytes, spec[0], spec[1], 0};
    /* The collector keeps a failure and reports it; to stop here would strand the senders. */
    if (parcel.at >= 0 && parcel.size > 0)
        (void)relay_at_work->store(relay_at_work, &parcel, 0, bytes, parcel.size, A_CALLBACK);
    return SION_STD_SUCCESS;
}

static void relay(struct team *team, const struct relay *relay)
{
    struct callback_team *self = (struct callback_team *)team;
    const struct group *group = &relay->group;
    struct parcel *parcel = relay->parcels;
    sion_int64 spec[] = {parcel->size ? parcel->at : -1, parcel->size ? parcel->size : -1};
    relay_at_work = relay;
    if (self->call.gather_and_execute(parcel->data, spec, 2, relay->fsblksize, self->local,
                                      group->collector_slot, group->collector_slot + 1,
                                      group->last_slot, relay->sid, process))
        parcel->err = -ECOMM;
    /* A sender must not go on to flush bytes that its collector has yet to write. */
    self->call.barrier(self->local);
}

static int join(struct team *team, struct position at)
{
    struct callback_team *self = (struct callback_team *)team;
    int err = 0;
    if (self->call.create_local_commgroup(&self->local, self->global, team->rank, team->size,
                                          at.slot, at.slots, at.file, at.files))
        err = fail(ECOMM, "the create_local_commgroup callback failed");
    /* Freeing is collective too, so the groups can be freed only if every member has one. */
    int64_t lacking = err && !self->local;
    err = team_exchange(team, err, NULL, &lacking);
    self->has_local = !lacking;
    return err;
}

static int name(struct team *team, const char *name, int file, char **path)
{
    const struct callbacks *call = &((struct callback_team *)team)->call;
    if (!call->get_multi_filename)
        return 0;
    *path = call->get_multi_filename(name, file);
    return *path ? 0
                 : fail(EINVAL, "the get_multi_filename callback has no name for file %d", file);
}

static int release(struct team *team)
{
    struct callback_team *self = (struct callback_team *)team;
    if (self->has_local)
        self->call.free_local_commgroup(self->local);
    free(self->reports);
    free(self->counts);
    free(self->words);
    return 0;
}

int callback_team_init(struct callback_team *self, const struct callbacks *call, void *global,
                       int rank, int size)
{
    static const struct team_ops ops = {.size = sizeof *self,
                                        .through_root = true,
                                        .exchange = exchange,
                                        .relay = relay,
                                        .join = join,
                                        .name = name,
                                        .release = release};
    *self = (struct callback_team){.team = {&ops, rank, size, 1}, .call = *call, .global = global};
    int32_t failed = rank == ROOT && (ALLOCATE(self->reports, size) ||
                                      ALLOCATE(self->counts, size) || ALLOCATE(self->words, size));
    call->bcastr(&failed, global, _SION_INT32, 1, ROOT);
    if (!failed)
        return 0;
    release(&self->team);
    return out_of_memory();
}
