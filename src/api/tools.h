/* What libsion's own tools need beyond the public interface. It may change in any release. */
#ifndef API_TOOLS_H
#define API_TOOLS_H

#include "base/base.h"

#include <stddef.h>

struct listed_file; /* see fileset/list.h */

/* The words in force on a handle, the site's and the implied ones included, as in "w,sync,atomic".
 * The text is from malloc; NULL on failure. */
char *mode_in_force(int sid) SHARED(mode_in_force);

/* Lets sion_fwrite copy key-value records that are framed already. Returns 1, or 0 on failure. */
int write_records_raw(int sid) SHARED(write_records_raw);

/* Visits all files that the container of this name has or should have, as fileset_list does. A
 * result of `visit` other than 0 ends the list. Returns 1; or 0, silently, with the cause in
 * sion_last_error. */
int list_container(const char *name, int visit(const struct listed_file *, void *context),
                   void *context) SHARED(list_container);

/* Visits every path that writing a container of this name and so many files may replace or remove,
 * whatever is there now. A path may come twice, or lead nowhere. Results as for list_container. */
int visit_names(const char *name, int files, int visit(const char *path, void *context),
                void *context) SHARED(visit_names);

/* Reads one physical or redundancy file, alone, against all its checksums. Returns 1; or 0,
 * silently, with the cause in sion_last_error. */
int verify_file(const char *path) SHARED(verify_file);

/* Where physical file `number` belongs, with links followed, in PATH_MAX bytes. With `pending`,
 * where it is written before that. These three return 1, or 0 on failure. */
int locate_file(const char *name, int number, bool pending, char *path) SHARED(locate_file);

/* Replace any file as `atomic` replaces a container's. The first makes the pending file, empty and
 * with the attributes of the present one. The second renames it, and waits for the disk if there is
 * a file to lose. */
int begin_replacement(const char *name) SHARED(begin_replacement);
int commit_replacement(const char *name) SHARED(commit_replacement);

/* Removes the staged files that a parallel writer with these words has kept on this node. Returns
 * 1, or 0 on failure. */
int remove_staged_files(const char *name, const char *words) SHARED(remove_staged_files);

/* A part of an array's records, as sion_record_member has named it. */
struct record_member {
    const char *name; /* lasts until the close */
    int type, count;
    size_t offset;
    int big_endian; /* the byte order of its writer, in which the records still are */
};

/* Gives the number of an array's members, or -1. If `index` is below that, it fills in *member.
 * They come in the order of their names, and need not fit the records: judge_arrays tells. */
int record_members(int sid, const char *array, int index, struct record_member *member)
    SHARED(record_members);

/* The bytes of all boxes of an array: as they were given, and as they are stored, which is fewer if
 * they are compressed. Returns 1, or 0 on failure. */
int measure_array(int sid, const char *array, int64_t *written, int64_t *stored)
    SHARED(measure_array);

/* Calls `found` with each thing that would have failed a close with `complete`, in words. Returns
 * how many there are, or -1. */
int judge_arrays(int sid, void found(const char *flaw, void *context), void *context)
    SHARED(judge_arrays);

#endif
