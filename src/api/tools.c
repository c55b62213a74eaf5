/* The private calls of libsion's tools. */
#include "api/tools.h"

#include "api/call.h"
#include "commit/drain.h"
#include "fileset/list.h"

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

int list_container(const char *name, int visit(const struct listed_file *, void *context),
                   void *context)
{
    struct fileset set;
    int err = fileset_init(&set, name, NULL, NULL);
    if (!err && fileset_list(&set, visit, context))
        err = fail(ECANCELED, "the list was ended early"); /* unless it has failed by itself */
    fileset_free(&set);
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, true) : SION_SUCCESS;
}

int remove_container(const char *name, const char *stage)
{
    struct fileset set;
    int err = fileset_init(&set, name, NULL, current_router);
    if (!err && drain_wait(name))
        error_forget(); /* what has not arrived is removed all the same */
    if (!err)
        err = fileset_remove_all(&set, stage);
    fileset_free(&set);
    return err ? call_report(NULL, name, SION_NOT_SUCCESS, false) : SION_SUCCESS;
}
