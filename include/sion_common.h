/* The calls that work on every handle, however it was opened.
 *
 * Unless a comment says otherwise, an int result is 1 for success and 0 for failure. A call that
 * fails writes one line to stderr, which sion_last_error repeats. */
#ifndef SION_SION_COMMON_H
#define SION_SION_COMMON_H

#include <stdint.h>
#include <stdio.h>

#include "sion_const.h"
#include "sion_datatypes.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SION_MAX_FSBLOCKSIZE (32 * 1024 * 1024)
#define SION_DEFAULT_FSBLOCKSIZE (2 * 1024 * 1024)
#define SION_FILENAME_LENGTH 1024
#define MAXCHUNKS 100 /* limits nothing */
#define SION_SERIAL_MASTER

#ifndef DPRINTF
#define DPRINTF(a)
#define DPRINTFP(a)
#define DPRINTTS(a, b)
#define DPRINTFTS2(a, b)
#endif

/* The cause of this thread's last failed call; empty if there was none. */
const char *sion_last_error(void);

/* The same as one of the SION_CAUSE_ constants. */
int sion_last_cause(void);

/* Declares, on this task alone, that what is being written or read is of no use. The close then
 * fails on all tasks with this reason, and replaces nothing. */
int sion_reject(int sid, const char *reason);

/* Removes every file of a container that this process can see. It refuses while a writer has the
 * container open, and if the name is that of another kind of file. */
int sion_remove(const char *name);

/* Has every later open ask `route` where to keep each physical file. It is given the file's name,
 * stores a path of less than 4096 bytes and returns 0, as SCR_Route_file does. NULL ends that. */
int sion_set_router(int (*route)(const char *name, char *path));

/* Writing and reading the current stream. Both transfers return the number of whole items. */
size_t sion_fwrite(const void *data, size_t size, size_t nitems, int sid);
size_t sion_fread(void *data, size_t size, size_t nitems, int sid);
int sion_ensure_free_space(int sid, sion_int64 bytes);
int sion_feof(int sid);
int sion_flush(int sid);
sion_int64 sion_bytes_avail_in_chunk(int sid);
sion_int64 sion_bytes_avail_in_block(int sid);
sion_int64 sion_get_bytes_written(int sid);
sion_int64 sion_get_bytes_read(int sid);
sion_int64 sion_get_position(int sid);

/* Cuts the current stream of an appending handle to `length` bytes. It refuses to cut within a
 * key-value record, or within what one array or list call wrote. */
int sion_truncate(int sid, sion_int64 length);

/* Choosing a stream, and a place in it. */
int sion_seek(int sid, int rank, int chunk, sion_int64 pos);
int sion_seek_fp(int sid, int rank, int chunk, sion_int64 pos, FILE **fileptr);

/* Queries. The arrays they return belong to the library. */
int sion_get_locations(int sid, int *ntasks, int *maxblocks, sion_int64 *globalskip,
                       sion_int64 *start_of_varheader, sion_int64 **chunksizes,
                       sion_int64 **globalranks, sion_int64 **blockcount, sion_int64 **blocksizes);
int sion_get_current_location(int sid, int *chunk, sion_int64 *pos, int *nchunks,
                              sion_int64 **fills);
int sion_get_current_locations(int sid, int *ntasks, sion_int64 **positions, sion_int64 **chunks);
int sion_get_mapping(int sid, int *mapping_size, sion_int32 **mapping, int *numfiles);
int sion_get_number_of_files(int sid);
int sion_get_filenumber(int sid);
int sion_get_filename(int sid); /* the tutorial's name for sion_get_filenumber */
int sion_is_serial_opened(int sid);
int sion_using_hints(int sid);
int sion_get_sizeof(int sid, int *numbytes, int *numfds);
int sion_get_version(int *main_version, int *sub_version, int *patch_level,
                     int *fileformat_version);

/* Key-value streams. */
typedef struct _sion_key_stat_struct {
    uint64_t key;
    sion_int64 num_blocks; /* records */
    sion_int64 total_size;
} sion_key_stat_t;

size_t sion_fwrite_key(const void *data, uint64_t key, size_t size, size_t nitems, int sid);
size_t sion_fread_key(void *data, uint64_t key, size_t size, size_t nitems, int sid);
int sion_seek_key(int sid, uint64_t key, int entrynum, sion_int64 posinentry);
int sion_fread_key_iterator_reset(int sid);
int sion_fread_key_iterator_next(int sid, uint64_t *key, size_t *size);
int sion_key_full_scan(int sid);
int sion_key_list_iterator_reset(int sid);
int sion_key_list_iterator_next(int sid, uint64_t *key);
int sion_key_get_stat(int sid, uint64_t key, sion_key_stat_t *stat);
int sion_get_keyval_mode(int sid);
char *sion_keyval_type_to_str(int type);

/* The underlying file, for the program's own I/O. */
FILE *sion_get_fp(int sid);
int sion_get_fd(int sid);
int sion_optimize_fp_buffer(int sid);
int sion_set_second_fp(int sid, FILE *fp);
int sion_unset_second_fp(int sid);
int sion_set_fp_closed(int sid);
int _sion_file_stat_file(const char *fname);
#define _sion_stat_file _sion_file_stat_file
int _sion_close_sid(int sid);

/* Closes any parallel or mapped handle, with the result of that handle's own close. */
int sion_parclose(int sid);

/* A second read handle with cursors of its own, for another thread. */
int sion_dup(int sid, int mode, int rank, uint64_t key);
int sion_dedup(int sid);

/* Byte order: 1 is big-endian, 0 little-endian. */
int sion_get_endianness(void);
int sion_get_file_endianness(int sid);
int sion_endianness_swap_needed(int sid);
void sion_swap(void *target, void *source, int size, int n, int do_swap);
#ifdef SION_TUTORIAL_SWAP
#define sion_swap(target, source, size, n, same_order)                                             \
    (sion_swap)(target, source, size, n, !(same_order))
#endif

/* The library is thread-safe by itself. Registered locks are taken as well as its own. */
int sion_is_thread_safe(void);
int sion_lock_register_lock_callbacks(int lock(void *), int unlock(void *), void *lock_data);
int sion_lock_user_callbacks_defined(void);

/* The files that a task of a buddy checkpoint has a part in. */
typedef struct _sion_io_stat_struct {
    int nfiles;
    const char **names;
    size_t *sizes;
    int *roles;
} sion_io_stat_t;

sion_io_stat_t *sion_get_io_info(int sid);
sion_io_stat_t *sion_get_io_info_by_spec(int sid, int roles, int flag);
int sion_free_io_info(sion_io_stat_t *info);

#ifdef __cplusplus
}
#endif

#endif
