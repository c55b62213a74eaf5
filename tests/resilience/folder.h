/* The folders that the cases work in, and harm done to the files there. */
#ifndef TESTS_FOLDER_H
#define TESTS_FOLDER_H

#include <stdint.h>

#include "../parallel/frame/sample.h"
#include "../support/corpus.h"

/* Places in the header of a physical file. */
enum { FLAG2_AT = 44, PREFIX_AT = 52, RANKS_AT = 1076, SLOT_SIZE = 16, CLOSING_SIZE = 12 };

struct path path_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
struct path physical_file(const char *name, int number);

void remove_tree(const char *path);

/* Moves to an empty folder beside the current one, and drops that of the last case. For all
 * processes, outside a team. */
void enter_new_folder(void);

bool on_glusterfs(void);

/* Under with-glusterfs, moves this rank to the same folder as that client shows it. The program
 * starts below client 0, and a rank that goes on must return there. */
void use_client(int client);

/* Under with-glusterfs, waits until every client has written out what it holds of the files in the
 * current folder. A client goes on writing after the process that gave it the data has died. */
void sync_clients(void);

int count_files(const char *pattern);

uint64_t hash_of_bytes(const void *bytes, size_t size);

/* Hashes of the names that match, and of those with their contents, but not of their folder. */
uint64_t hash_of_names(const char *pattern);
uint64_t hash_of_files(const char *pattern);

/* The hash of the current folder as it is stored. Under with-glusterfs that is on the servers: a
 * client may show pages from its cache for a while after another has changed them. */
uint64_t hash_of_stored_files(void);

void save_file(const char *path, const void *bytes, size_t size);
void flip_bit(const char *path, int64_t at);

/* Where the block count and the table's offset are; where the table and the trailer start. */
struct landmarks {
    int64_t closing, table, trailer, end;
};

struct landmarks landmarks_of(const char *path);

/* Flips a bit in the last byte of data that is not 0. */
void damage_data(const char *path);

/* Flips a bit in the first byte of the table. */
void damage_table(const char *path);

#endif
