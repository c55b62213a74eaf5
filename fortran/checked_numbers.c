/* The modules' routines that move no data, but take integers of any kind, or tables whose kind and
 * length they check. */
#include "buffer.h"
#include "externals.h"
#include "integers.h"
#include "mode/mode.h"
#include "sion_series.h"
#include "text.h"

void fsion_checked_open_(char *fname, char *file_mode, int *ntasks, int *nfiles,
                         const struct descriptor *chunksizes, int *fsblksize,
                         const struct descriptor *globalranks, int *sid, size_t fname_length,
                         size_t mode_length)
{
    /* A reader may pass anything for the two arrays. */
    char *mode = trimmed_copy((struct text){file_mode, mode_length});
    sion_int64 tasks = mode && mode_writes(mode) ? *ntasks : 0;
    struct argument size_table = argument_of(chunksizes), rank_table = argument_of(globalranks);
    struct stand_in sizes = stand_in_for("chunksizes", &size_table, SION_TYPE_INT64,
                                         bytes_of(SION_TYPE_INT64, 1, &tasks), true);
    struct stand_in ranks = stand_in_for("globalranks", &rank_table, SION_TYPE_INT32,
                                         bytes_of(SION_TYPE_INT32, 1, &tasks), true);
    fsion_open_(fname, file_mode, ntasks, nfiles, mode ? (void *)sizes.data : NULL, fsblksize,
                (void *)ranks.data, sid, fname_length, mode_length);
    stand_in_release(&sizes, false);
    stand_in_release(&ranks, false);
    free(mode);
}

/* Gives whether the table has room for `width` numbers for each task. */
static bool begin_table(int sid, const char *name, const struct descriptor *table, int type,
                        int width, struct stand_in *it, int *ierr)
{
    struct argument argument = argument_of(table);
    int tasks = 0, chunks = 0;
    sion_int64 number = 0, *list;
    *ierr = NO_TABLE;
    if (!sion_get_locations(sid, &tasks, &chunks, &number, &number, &list, &list, &list, &list))
        return false;
    *it = stand_in_for(name, &argument, type, element_size(type) * width * tasks, false);
    return it->data || report_refusal(sid);
}

void fsion_checked_get_chunksizes_(const int *sid, const struct descriptor *chunksizes, int *ierr)
{
    struct stand_in it = {0};
    if (begin_table(*sid, "chunksizes", chunksizes, SION_TYPE_INT64, 1, &it, ierr))
        fsion_get_chunksizes_(sid, (void *)it.data, ierr);
    stand_in_release(&it, *ierr == SION_SUCCESS);
}

void fsion_checked_get_globalranks_(const int *sid, const struct descriptor *globalranks, int *ierr)
{
    struct stand_in it = {0};
    if (begin_table(*sid, "globalranks", globalranks, SION_TYPE_INT32, 1, &it, ierr))
        fsion_get_globalranks_(sid, (void *)it.data, ierr);
    stand_in_release(&it, *ierr == SION_SUCCESS);
}

void fsion_checked_get_mapping_(const int *sid, const struct descriptor *mapping, int *ierr)
{
    struct stand_in it = {0};
    int tasks = 0, files = 0;
    fsion_get_mapping_spec_(sid, &tasks, &files, ierr);
    if (tasks < 1) /* one physical file has no mapping */
        *ierr = NO_TABLE;
    else if (begin_table(*sid, "mapping", mapping, SION_TYPE_INT32, 2, &it, ierr))
        fsion_get_mapping_(sid, (void *)it.data, ierr);
    stand_in_release(&it, *ierr == SION_SUCCESS);
}

void fsion_checked_ensure_free_space_(const int *sid, const struct descriptor *bytes, int *ierr)
{
    *ierr = sion_ensure_free_space(*sid, take_integer("bytes", bytes));
}

void fsion_checked_truncate_(const int *sid, const struct descriptor *length, int *ierr)
{
    *ierr = sion_truncate(*sid, take_integer("length", length));
}

void fsion_checked_seek_(const int *sid, const int *rank, const int *chunk,
                         const struct descriptor *pos, int *ierr)
{
    *ierr = sion_seek(*sid, *rank, *chunk, take_integer("posinblk", pos));
}

void fsion_checked_array_inquire_(const int *sid, char *name, int *type, int *ndims,
                                  const struct descriptor *shape, int *ierr, size_t name_length)
{
    struct argument argument = argument_of(shape);
    sion_int64 found[SION_MAX_DIMS];
    fsion_array_inquire_(sid, name, type, ndims, found, ierr, name_length);
    if (*ierr && give_integers("shape", &argument, *ndims, found))
        *ierr = report_refusal(*sid);
}

void fsion_checked_split_(const struct descriptor *items, const int *parts, const int *part,
                          const struct descriptor *start, const struct descriptor *count, int *ierr)
{
    sion_int64 all = take_integer("items", items), first, share;
    fsion_split_(&all, parts, part, &first, &share, ierr);
    if (*ierr && (give_integer("start", start, first) || give_integer("count", count, share)))
        *ierr = report_refusal(-1);
}

void fsion_checked_box_count_(const int *sid, char *name, const struct descriptor *count,
                              size_t name_length)
{
    give_count(*sid, count, sion_box_count(*sid, name_of(name, name_length).text));
}

void fsion_checked_box_inquire_(const int *sid, char *name, const struct descriptor *index,
                                sion_box *box, int *task, int *ierr, size_t name_length)
{
    sion_int64 number = take_integer("index", index);
    fsion_box_inquire_(sid, name, &number, box, task, ierr, name_length);
}

void fsion_checked_record_member_(const int *sid, char *array, char *member, const int *type,
                                  const int *count, const struct descriptor *offset, int *ierr,
                                  size_t array_length, size_t member_length)
{
    sion_int64 bytes = take_integer("offset", offset);
    fsion_record_member_(sid, array, member, type, count, &bytes, ierr, array_length,
                         member_length);
}

void fsion_checked_attr_read_text_(const int *sid, char *array, char *name, char *text,
                                   const struct descriptor *count, size_t array_length,
                                   size_t name_length, size_t text_length)
{
    sion_int64 stored;
    fsion_attr_read_text_(sid, array, name, text, &stored, array_length, name_length, text_length);
    give_count(*sid, count, stored);
}

void fsion_checked_series_begin_(const int *series, const struct descriptor *step, int *sid)
{
    *sid = sion_series_begin(*series, take_integer("step", step));
}

/* A step that cannot be given fails the end of the checkpoint on all ranks, and then the restart.
 */
void fsion_checked_series_restart_(const int *series, const struct descriptor *step, int *sid)
{
    sion_int64 found;
    *sid = sion_series_restart(*series, &found);
    if (*sid >= 0 && give_integer("step", step, found))
        (void)report_refusal(*sid);
}
