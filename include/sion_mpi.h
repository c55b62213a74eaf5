/* Containers opened by the ranks of an MPI communicator.
 * Opens and closes are collective, and succeed on all ranks or on none. */
#ifndef SION_SION_MPI_H
#define SION_SION_MPI_H

#include <mpi.h>

#include "sion_common.h"
#include "sion_datatypes_mpi.h"
#include "sion_series.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One stream per rank. */
int sion_paropen_mpi(const char *fname, const char *file_mode, int *numFiles, MPI_Comm gComm,
                     const MPI_Comm *lComm, sion_int64 *chunksize, sion_int32 *fsblksize,
                     int *globalrank, FILE **fileptr, char **newfname);
int sion_parclose_mpi(int sid);
int sion_parreinit_mpi(int sid, sion_int64 chunksize);

/* Older forms of sion_paropen_mpi. */
int sion_paropen_multi_mpi(char *fname, const char *file_mode, int *numFiles, MPI_Comm gComm,
                           MPI_Comm *lComm, sion_int64 *chunksize, sion_int32 *fsblksize,
                           int *globalrank, FILE **fileptr, char *newfname);
int sion_paropen_comms_mpi(char *fname, const char *file_mode, int *numFiles, MPI_Comm gComm,
                           MPI_Comm lComm, sion_int64 *chunksize, sion_int32 *fsblksize,
                           int *globalrank, FILE **fileptr, char *newfname);

/* Any number of streams per rank. The close returns -1 for failure. */
int sion_paropen_mapped_mpi(char *fname, const char *file_mode, int *numFiles, MPI_Comm gComm,
                            int *nlocaltasks, int **globalranks, sion_int64 **chunksizes,
                            int **mapping_filenrs, int **mapping_lranks, sion_int32 *fsblksize,
                            FILE **fileptr);
int sion_parclose_mapped_mpi(int sid);

/* Opens a container for reading on any number of ranks. Each gets all streams, as from sion_open,
 * and can read any part of any array. Or opens one for writing, with a stream for each rank that
 * takes arrays and keys of any size; with `keyval=no`, plain bytes. sion_parclose closes it. */
int sion_paropen_any_mpi(const char *fname, const char *mode, MPI_Comm comm);

/* Opens a series of checkpoints; see sion_series.h. */
int sion_series_open_mpi(const char *folder, const char *mode, MPI_Comm comm);

/* Collective: sets `servers` ranks of `all` aside, spread over it. A series with the word
 * background then keeps its snapshots in their memory, and they write them. On a server the call
 * returns only after the others have called the stop, and with *compute = MPI_COMM_NULL. The others
 * get their communicator, which the stop frees. Both return 1, or 0 on failure. */
int sion_servers_start_mpi(MPI_Comm all, int servers, MPI_Comm *compute);
int sion_servers_stop_mpi(MPI_Comm *compute);

/* Collective: waits until the containers that these ranks have staged have their real names. */
int sion_wait_staged_mpi(MPI_Comm comm);

/* Other names for sion_coll_fwrite and sion_coll_fread. */
size_t sion_coll_fwrite_mpi(const void *data, size_t size, size_t nitems, int sid);
size_t sion_coll_fread_mpi(void *data, size_t size, size_t nitems, int sid);
size_t sion_coll_write_mpi(const void *data, size_t size, size_t nitems, int sid);
size_t sion_coll_read_mpi(void *data, size_t size, size_t nitems, int sid);

/* Put around a phase of I/O, they limit how many ranks work on a physical file at once. */
int sion_startof_transaction_mpi(int sid);
int sion_endof_transaction_mpi(int sid);

/* Tells, without a message, whether a container can be opened. */
typedef struct _sion_file_check_par_args_mpi_struct sion_file_check_par_args_mpi;
sion_file_check_par_args_mpi *sion_file_check_par_args_init_mpi(const char *file_mode,
                                                                MPI_Comm gComm, int numfiles,
                                                                MPI_Comm lComm);
int sion_file_check_par_cb_mpi(char *fname, void *args);
int sion_file_check_par_args_free_mpi(sion_file_check_par_args_mpi *args);

#ifdef __cplusplus
}
#endif

#endif
