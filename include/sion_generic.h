/* Parallel access for programs that bring their own communication, as callbacks.
 * It needs neither MPI nor OpenMP. */
#ifndef SION_SION_GENERIC_H
#define SION_SION_GENERIC_H

#include "sion_common.h"

#ifdef __cplusplus
extern "C" {
#endif

int sion_generic_create_api(char *name);
int sion_generic_free_api(int aid);

/* Required. */
int sion_generic_register_create_local_commgroup_cb(
    int aid, int callback(void **local, void *global, int grank, int gsize, int lrank, int lsize,
                          int filenumber, int numfiles));
int sion_generic_register_free_local_commgroup_cb(int aid, int callback(void *local));
int sion_generic_register_barrier_cb(int aid, int callback(void *group));
int sion_generic_register_bcastr_cb(int aid, int callback(void *data, void *group, int type, int n,
                                                          int root));
int sion_generic_register_gatherr_cb(int aid, int callback(void *mine, void *all, void *group,
                                                           int type, int n, int root));
int sion_generic_register_scatterr_cb(int aid, int callback(void *all, void *mine, void *group,
                                                            int type, int n, int root));
int sion_generic_register_gathervr_cb(int aid,
                                      int callback(void *mine, void *all, void *group, int type,
                                                   int *counts, int n, int root));
int sion_generic_register_scattervr_cb(int aid,
                                       int callback(void *mine, void *all, void *group, int type,
                                                    int *counts, int n, int root));

/* Optional. Unlike the others, this registration returns 0 for success and -1 for failure. */
int sion_generic_register_get_multi_filename_cb(int aid,
                                                char *callback(const char *fname, int filenumber));

/* Optional; packed containers need all three. */
int sion_generic_register_get_capability_cb(int aid, int callback(void *group));
int sion_generic_register_gather_and_execute_cb(
    int aid, int callback(const void *data, sion_int64 *spec, int spec_len, sion_int64 fsblksize,
                          void *group, int collector, int first, int last, int sid,
                          int process(const void *, sion_int64 *, int)));
int sion_generic_register_execute_and_scatter_cb(
    int aid, int callback(void *data, sion_int64 *spec, int spec_len, sion_int64 fsblksize,
                          void *group, int collector, int first, int last, int sid,
                          int process(void *, sion_int64 *, int)));

/* One stream per task. */
int sion_generic_paropen(int aid, const char *fname, const char *file_mode, sion_int64 *chunksize,
                         sion_int32 *fsblksize, void *gcommgroup, int grank, int gsize,
                         int *filenumber, int *numfiles, const int *lrank, const int *lsize,
                         FILE **fileptr, char **newfname);
int sion_generic_parclose(int sid);
int sion_generic_parreinit(int sid, sion_int64 chunksize);

/* Any number of streams per task. The close returns -1 for failure. */
int sion_generic_paropen_mapped(int aid, char *fname, const char *file_mode, int *numFiles,
                                void *gcommgroup, int grank, int gsize, int *nlocaltasks,
                                int **globalranks, sion_int64 **chunksizes, int **mapping_filenrs,
                                int **mapping_lranks, sion_int32 *fsblksize, FILE **fileptr);
int sion_generic_parclose_mapped(int sid);

/* Collective on a packed handle; otherwise the same as sion_fwrite and sion_fread. */
size_t sion_coll_fwrite(const void *data, size_t size, size_t nitems, int sid);
size_t sion_coll_fread(void *data, size_t size, size_t nitems, int sid);

#ifdef __cplusplus
}
#endif

#endif
