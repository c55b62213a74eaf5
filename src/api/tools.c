/* The private calls of libsion's tools. */
#include "api/tools.h"

#include "api/call.h"
#include "array/compare.h"
#include "array/judge.h"
#include "array/read.h"

char *mode_in_force(int sid)
{
    struct container *container;
    struct buffer text = {0};
    int err = call_begin(sid, ANY_HANDLE, &container);
    if (!err)
        mode_put_words(&text, &container->mode);
    /* A text that cannot be made has cost no data. */
    if (!err && buffer_status(&text))
        err = REFUSED;
    if (!call_status(container, err))
        buffer_free(&text);
    return text.data;
}

int write_records_raw(int sid)
{
    struct container *container;
    int err = call_begin(sid, A_WRITER, &container);
    for (int i = 0; !err && i < container->nstreams; i++)
        container->streams[i].framing = UNDECIDED;
    return call_status(container, err);
}

int record_members(int sid, const char *array, int index, struct record_member *member)
{
    struct container *container;
    const struct listed_attribute *first = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    size_t count = err ? 0 : attributes_of(catalog_of(container), array, true, &first);
    if (index >= 0 && (size_t)index < count) {
        const struct attribute *it = &first[index].it;
        *member =
            (struct record_member){it->name, it->type, (int)it->count, it->offset, it->big_endian};
    }
    return (int)call_end(container, err, min64((int64_t)count, INT_MAX), -1);
}

int array_is_list(int sid, const char *array)
{
    struct container *container;
    struct array *found = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err)
        err = catalog_find(catalog_of(container), array, &found);
    return (int)call_end(container, err, !err && found->description.list, -1);
}

int measure_array(int sid, const char *array, int64_t *written, int64_t *stored)
{
    struct container *container;
    struct array *found = NULL;
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && !(err = catalog_find(catalog_of(container), array, &found)))
        err = array_measure(container, found, written, stored);
    return call_status(container, err);
}

struct verdict {
    void (*found)(const char *flaw, void *context);
    void *context;
    int flaws;
};

static int tell_flaw(int err, void *context)
{
    struct verdict *verdict = context;
    (void)err;
    verdict->flaws += verdict->flaws < INT_MAX;
    call_report(NULL, NULL, 0, true);
    verdict->found(error_last_raw(), verdict->context);
    return 0;
}

static int judge(int sid, bool overlaps, struct verdict verdict)
{
    struct container *container;
    struct team alone = solo_team();
    struct zones zones = {0};
    int err = call_begin(sid, A_CATALOG, &container);
    if (!err && !(err = zones_deal(container, &alone, 0, catalog_of(container), &zones)))
        err = overlaps ? compare_overlaps(container, &alone, 0, &zones, tell_flaw, &verdict)
                       : catalog_judge(catalog_of(container), &zones, tell_flaw, &verdict);
    zones_free(&zones);
    return (int)call_end(container, err, verdict.flaws, -1);
}

int judge_arrays(int sid, void found(const char *flaw, void *context), void *context)
{
    return judge(sid, false, (struct verdict){found, context, 0});
}

int judge_overlaps(int sid, void found(const char *flaw, void *context), void *context)
{
    return judge(sid, true, (struct verdict){found, context, 0});
}
