/* Fortran's calls for errors, and for checking, repairing, routing and removing containers. */
#include <stdlib.h>

#include "indices.h"
#include "sion_serial.h"
#include "text.h"

void fsion_last_error_(char *message, size_t message_length)
{
    _sion_store_padded((struct text){message, message_length}, sion_last_error());
}

void fsion_last_cause_(int *cause)
{
    *cause = sion_last_cause();
}

/* A rejection must not depend on memory, so a long reason is cut like a name. */
void fsion_reject_(const int *sid, char *reason, int *ierr, size_t reason_length)
{
    *ierr = sion_reject(*sid, name_of(reason, reason_length).text);
}

void fsion_remove_(char *fname, int *ierr, size_t fname_length)
{
    char *name = trimmed_copy((struct text){fname, fname_length});
    *ierr = sion_remove(name);
    free(name);
}

void fsion_repair_(char *fname, char *mode, int *repaired, size_t fname_length, size_t mode_length)
{
    char *name = trimmed_copy((struct text){fname, fname_length});
    char *words = trimmed_copy((struct text){mode, mode_length});
    /* Without its words a dry run would be a real one, so then there is no name either. */
    *repaired = sion_repair(words ? name : NULL, words, NULL, NULL);
    free(name);
    free(words);
}

void fsion_verify_(const int *sid, int *ierr)
{
    *ierr = sion_verify(*sid, NULL, NULL);
}

/* The type sion_file_info of the modules. */
struct file_info {
    sion_int64 flag1, flag2, data_bytes, covered_bytes;
    int format, library_version, patch_level, filenumber, big_endian, has_checksums, repaired,
        unclosed;
};

void fsion_get_file_info_(const int *sid, const int *index, char *path, char *prefix,
                          struct file_info *info, int *ierr, size_t path_length,
                          size_t prefix_length)
{
    const sion_file_info_t *it =
        sion_get_file_info(*sid, *index < FIRST_INDEX ? -1 : *index - FIRST_INDEX);
    _sion_store_padded((struct text){path, path_length}, it ? it->path : "");
    _sion_store_padded((struct text){prefix, prefix_length}, it ? it->prefix : "");
    *ierr = it != NULL;
    if (it)
        *info = (struct file_info){it->flag1,         it->flag2,      it->data_bytes,
                                   it->covered_bytes, it->format,     it->library_version,
                                   it->patch_level,   it->filenumber, it->big_endian,
                                   it->has_checksums, it->repaired,   it->unclosed};
}

typedef void fortran_router(const char *name, char *path, int *ierror, size_t name_length,
                            size_t path_length);

enum { ROUTED_PATH = 4096 }; /* the room that sion_set_router promises */

static fortran_router *_Atomic program_router;

static int route_in_fortran(const char *name, char *path)
{
    int ierror = 0;
    struct text routed = {memset(path, ' ', ROUTED_PATH - 1), ROUTED_PATH - 1};
    program_router(name, path, &ierror, strlen(name), routed.length);
    path[trimmed_length(routed)] = 0;
    return ierror;
}

void fsion_set_router_(fortran_router *route, int *ierr)
{
    if (route)
        program_router = route;
    *ierr = sion_set_router(route ? route_in_fortran : NULL);
}
