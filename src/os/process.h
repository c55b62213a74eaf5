/* Facts about this process and its machine. A process is named so that another can find out later
 * whether it has died. */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include "base/error.h"

enum { HOST_ROOM = 65, BOOT_ROOM = 40 };

/* What the system does not tell is 0, or "-". No text has a blank. */
struct process_name {
    int64_t pid;
    int64_t started; /* in ticks since the boot. A later process may get the same number */
    int64_t space;   /* the namespace in which it has that number */
    char host[HOST_ROOM];
    char boot[BOOT_ROOM]; /* differs for each start of each machine */
};

int process_name_self(struct process_name *name);

/* 0 if that is unknown. */
int64_t process_parent(int64_t pid);

/* In nanoseconds, or 0 if that is unknown. */
int64_t process_age(void);

/* True only if that is proven, which takes a process of the same machine. */
bool process_is_dead(const struct process_name *name);

/* Whether this process could take so many more bytes, as far as its limits and the machine's free
 * memory tell. */
bool has_memory_to_spare(int64_t bytes);

/* This machine's name, and a checksum of it. */
int host_name(char name[HOST_NAME_MAX + 1]);
int host_number(uint32_t *number);

/* A random number to tell a container from every other, and the time in nanoseconds. */
int new_identity(int64_t *identity, int64_t *created);

/* The user whose permissions this process has. */
unsigned process_user(void);

/* Copies a text that may be NULL, with '?' for each blank or unprintable byte, or "-" for none. */
void copy_as_word(char *word, size_t room, const char *text);

#endif
