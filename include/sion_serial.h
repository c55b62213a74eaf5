/* Opening a container from one process. The opens return a handle, or -1. */
#ifndef SION_SION_SERIAL_H
#define SION_SION_SERIAL_H

#include "sion_common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All streams; sion_seek chooses among them. */
int sion_open(char *fname, const char *file_mode, int *ntasks, int *nfiles, sion_int64 **chunksizes,
              sion_int32 *fsblksize, int **globalranks, FILE **fileptr);

/* Stream number *rank alone, for reading. */
int sion_open_rank(char *fname, const char *file_mode, sion_int64 *chunksize, sion_int32 *fsblksize,
                   int *rank, FILE **fileptr);

int sion_close(int sid);

/* What the header of a physical file says. Later releases may add members at the end. */
typedef struct sion_file_info {
    const char *path;   /* where the file was found */
    const char *prefix; /* the name its writer gave to the open call */
    int format;
    int library_version; /* 1000 * major + minor */
    int patch_level;
    int filenumber;
    int big_endian; /* the byte order of header, tables and record heads */
    sion_int64 flag1;
    sion_int64 flag2;
    int has_checksums;
    sion_int64 data_bytes;    /* of all its streams */
    sion_int64 covered_bytes; /* of those, the ones that have a checksum */
    int repaired;             /* it was closed by a repair, so its streams may lack their ends */
    int unclosed;             /* its writer is at work or has died, and it is read with `live` */
} sion_file_info_t;

/* Describes the physical files that sion_open has opened for reading, counted from 0. Past the
 * last one the result is NULL, without a message. It lasts until close. */
const sion_file_info_t *sion_get_file_info(int sid, int index);

/* Reads the whole of the current stream, without moving its cursor, and calls `on_damage` (unless
 * it is NULL) for each range that fails its checksum or cannot be read. Returns 1 if there is none.
 */
int sion_verify(int sid, void (*on_damage)(void *context, sion_int64 first, sion_int64 count),
                void *context);

/* Closes a container whose writer died, finishes a commit that was cut short, and rebuilds lost
 * files from their redundancy. `mode` may hold the word "dryrun", to change nothing; "stage=DIR",
 * to finish the copy of a staged container from DIR; and "force", where no lock tells whether
 * the writer has ended. `saved` (unless it is NULL) is told the length of each stream. Returns the
 * number of physical files that needed repair, which is 0 for a sound container, or -1. */
int sion_repair(const char *fname, const char *mode,
                void (*saved)(void *context, int task, sion_int64 bytes), void *context);

#ifdef __cplusplus
}
#endif

#endif
