/* The external routines that those of the modules call once they have checked their arguments. */
#ifndef SION_FORTRAN_EXTERNALS_H
#define SION_FORTRAN_EXTERNALS_H

#include "sion_array.h"

/* The calls that copy a table have a failure code of their own. */
enum { NO_TABLE = -1 };

void fsion_open_(char *fname, char *file_mode, int *ntasks, int *nfiles, sion_int64 *chunksizes,
                 int *fsblksize, int *globalranks, int *sid, size_t fname_length,
                 size_t mode_length);
void fsion_get_chunksizes_(const int *sid, sion_int64 *chunksizes, int *ierr);
void fsion_get_globalranks_(const int *sid, int *globalranks, int *ierr);
void fsion_get_mapping_spec_(const int *sid, int *mapping_size, int *numfiles, int *ierr);
void fsion_get_mapping_(const int *sid, int *mapping, int *ierr);

void fsion_array_inquire_(const int *sid, char *name, int *type, int *ndims, sion_int64 *shape,
                          int *ierr, size_t name_length);
void fsion_array_read_(const int *sid, char *name, const sion_int64 *start,
                       const sion_int64 *stride, const sion_int64 *count, const sion_int64 *block,
                       void *data, int *ierr, size_t name_length);
void fsion_split_(const sion_int64 *items, const int *parts, const int *part, sion_int64 *start,
                  sion_int64 *count, int *ierr);
void fsion_box_inquire_(const int *sid, char *name, const sion_int64 *index, sion_box *box,
                        int *task, int *ierr, size_t name_length);

void fsion_attr_write_(const int *sid, char *array, char *name, const int *type,
                       const sion_int64 *count, const void *values, int *ierr, size_t array_length,
                       size_t name_length);
void fsion_attr_read_(const int *sid, char *array, char *name, const int *type,
                      const sion_int64 *room, void *values, sion_int64 *count, size_t array_length,
                      size_t name_length);
void fsion_attr_read_text_(const int *sid, char *array, char *name, char *text, sion_int64 *count,
                           size_t array_length, size_t name_length, size_t text_length);
void fsion_record_member_(const int *sid, char *array, char *member, const int *type,
                          const int *count, const sion_int64 *offset, int *ierr,
                          size_t array_length, size_t member_length);

#endif
