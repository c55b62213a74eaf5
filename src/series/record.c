/* What the record says of jobs, and of the steps that are kept. */
#include "series/record.h"

enum { MOST_JOBS = 256 };

void record_free(struct record *record)
{
    buffer_free(&record->jobs);
    buffer_free(&record->milestones);
    buffer_free(&record->spares);
    buffer_free(&record->local_names);
    *record = NO_RECORD;
}

struct job *record_last_job(const struct record *record)
{
    const struct buffer *jobs = &record->jobs;
    return jobs->size ? (struct job *)(void *)(jobs->data + jobs->size) - 1 : NULL;
}

int record_put_job(struct record *record, const struct job *job)
{
    struct buffer *jobs = &record->jobs;
    if (record_last_id(record) == job->id)
        jobs->size -= sizeof *job;
    if (jobs->size >= MOST_JOBS * sizeof *job)
        memmove(jobs->data, jobs->data + sizeof *job, jobs->size -= sizeof *job);
    put(jobs, job, sizeof *job);
    return buffer_status(jobs);
}

bool record_has_acted(const struct record *record, const struct job *job)
{
    for_each_item (const struct job, it, record->jobs)
        if (it->counts && it->restart == job->restart && !strcmp(it->batch, job->batch))
            return true;
    return false;
}

const struct job *record_last_counting(const struct record *record, int64_t other_than)
{
    const struct job *last = NULL;
    /* The first job commits without storing that it counts. */
    for_each_item (const struct job, it, record->jobs)
        if ((it->counts || it == (void *)record->jobs.data) && it->id != other_than)
            last = it;
    return last;
}

bool record_may_have_local(const struct record *record)
{
    const struct job *last = record_last_counting(record, 0);
    return last && last->local && !has_ended_well(last);
}

static bool has_all_jobs(const struct record *record)
{
    return record->jobs.size < MOST_JOBS * sizeof(struct job);
}

bool record_lacks_job(const struct record *record, int64_t job)
{
    for_each_item (const struct job, it, record->jobs)
        if (it->id == job)
            return false;
    return has_all_jobs(record);
}

int64_t record_horizon(const struct record *record, int64_t job)
{
    bool is_later = !job && has_all_jobs(record);
    int64_t horizon = NEVER;
    for_each_item (const struct job, it, record->jobs) {
        if (is_later && it->counts)
            horizon = min64(horizon, it->began);
        is_later |= it->id == job;
    }
    return is_later ? horizon : -1;
}

bool record_spares(const struct record *record, int64_t step, int64_t previous)
{
    for_each_item (const struct range, it, record->spares)
        if (is_within(*it, step))
            return true;
    for_each_item (const struct milestones, it, record->milestones) {
        int64_t multiple = step - step % it->every;
        if (step <= it->until && (multiple == step || multiple > max64(previous, it->after)))
            return true;
    }
    return false;
}

int record_spare(struct record *record, struct range steps)
{
    for_each_item (const struct range, it, record->spares)
        if (is_within(*it, steps.low) && is_within(*it, steps.high))
            return 0;
    put(&record->spares, &steps, sizeof steps);
    return buffer_status(&record->spares);
}

int record_keep_milestones(struct record *record, int64_t every, int64_t step)
{
    struct milestones wanted = {every, max64(step, 0), NEVER};
    for_each_item (struct milestones, it, record->milestones)
        if (it->every == every && it->until >= step) {
            *it = (struct milestones){every, min64(it->after, wanted.after), NEVER};
            return 0;
        }
    if (every)
        put(&record->milestones, &wanted, sizeof wanted);
    return buffer_status(&record->milestones);
}

void record_cut(struct record *record, int64_t step)
{
    size_t kept = 0;
    for_each_item (const struct range, it, record->spares)
        if (it->low <= step)
            ((struct range *)(void *)record->spares.data)[kept++] =
                (struct range){it->low, min64(it->high, step)};
    record->spares.size = kept * sizeof(struct range);
    for_each_item (struct milestones, it, record->milestones)
        it->until = min64(it->until, step);
    if (step < 0)
        record->milestones.size = 0;
}
