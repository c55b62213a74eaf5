/* One stream per OpenMP thread. Every thread of the team calls open and close. */
#ifndef SION_SION_OMP_H
#define SION_SION_OMP_H

#include "sion_common.h"

#ifdef __cplusplus
extern "C" {
#endif

int sion_paropen_omp(const char *fname, const char *file_mode, sion_int64 *chunksize,
                     sion_int32 *fsblksize, int *globalrank, FILE **fileptr, char **newfname);
int sion_parclose_omp(int sid);

#ifdef __cplusplus
}
#endif

#endif
