/* A container's files as they were at one moment, for whoever will act on all of them. Each is
 * known by its inode, so a file that takes one of the names later is not mistaken for it. */
#ifndef FILESET_MEMBERS_H
#define FILESET_MEMBERS_H

#include "fileset/list.h"
#include "os/inode.h"

struct member_file {
    struct file_id id;
    char *path, *home; /* they differ while it waits for its rename */
    bool is_present;   /* else what follows is about a foreign file, or none */
    struct summary summary;
    struct inode_facts inode;
};

struct members {
    struct summary container;
    struct member_file *files; /* in the order of fileset_list */
    size_t count, room, lost;
};

/* The list is empty if there is no container. It must be freed, even after an error. */
int members_find(struct members *members, const struct fileset *set, bool thorough);

/* The same, going by the summary of any of its files. */
int members_find_by(struct members *members, const struct fileset *set,
                    const struct summary *container);

/* The files under pending names, committed or not. */
int members_find_pending(struct members *members, const struct fileset *set, bool thorough);

void members_free(struct members *members);

/* The container's file with this id, or NULL if it should have none. */
const struct member_file *member_with(const struct members *members, struct file_id id);

/* Whether a file under a pending name is a writer's, who may have got no further than making it. */
static inline bool is_writers_file(const struct summary *summary, const struct inode_facts *inode)
{
    return inode->is_regular && (summary->is_container || !inode->size);
}

/* Whether the summary is that of a later file or redundancy file, and fits this place. */
static inline bool is_later_file(const struct summary *summary, struct file_id id)
{
    return summary->is_container && summary->files > 1 && summary->number == id.number;
}

#endif
