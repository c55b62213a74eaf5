/* Which members see the same folder. No list of file systems could tell: a shared one may be of any
 * kind, and a node may have one of any kind to itself. */
#include "series/folder.h"

#include <stdio.h>

#include "format/crc.h"
#include "os/folders.h"
#include "os/process.h"
#include "os/text_file.h"

void folder_share(struct folder *folder, const struct team *team)
{
    folder->caretaker = ROOT;
    folder->is_caretaker = team->rank == ROOT;
    folder->is_shared = true;
}

/* The root goes first: clients of a network file system that make one folder at the same time may
 * not see it afterwards. */
int folder_provide_all(const struct folder *folder, struct team *team)
{
    int err = team_agree(team, team->rank != ROOT ? 0 : folder_provide(folder->path));
    return team_agree(team, err || team->rank == ROOT ? err : folder_provide(folder->path));
}

/* Members that give the same number have one caretaker: the first of them. */
static int group_by(struct folder *folder, struct team *team, int err, int64_t number)
{
    struct {
        int64_t number, member;
    } it = {number, team->rank};
    struct buffer all = {0};
    if (!(err = team_compare(team, err, number, &folder->is_shared)) && !folder->is_shared) {
        put(&all, &it, sizeof it);
        err = team_pool(team, 0, &all);
    }
    folder->caretaker = all.size ? team->rank : ROOT;
    for (struct reader rest = reader_of(&all); !err && rest.left;) {
        take(&rest, &it, sizeof it);
        if (it.number == number && it.member < folder->caretaker)
            folder->caretaker = (int)it.member;
    }
    folder->is_caretaker = folder->caretaker == team->rank;
    buffer_free(&all);
    return err;
}

static int number_on_machine(const char *path, int64_t machine, int64_t *number)
{
    struct inode_facts facts;
    int err = path_examine(path, &facts);
    uint64_t parts[] = {machine, facts.device,
                        facts.exists ? facts.number : (uint64_t)number_of_text(path)};
    *number = number_of_bytes(parts, sizeof parts);
    return err;
}

/* Of the caretakers that try to create one name, one on each disk succeeds. Sets *winner to that of
 * this member's disk, if this is a caretaker. */
static int race_for_name(const struct folder *folder, struct team *team, int64_t *winner)
{
    char *path = NULL, own[24];
    struct buffer text = {0};
    int64_t random = 0;
    int err = team->rank == ROOT ? new_identity(&random, &(int64_t){0}) : 0;
    err = team_exchange(team, err, NULL, &random);
    (void)snprintf(own, sizeof own, "%d", team->rank);
    if (!err && folder->is_caretaker &&
        !(err = print_new(&path, "%s/" SCRATCH ID, folder->path, random)))
        err = text_create(path, own, false);
    bool has_lost = err == -EEXIST;
    err = team_agree(team, unless(EEXIST, err));
    if (!err && has_lost && !(err = text_load(path, KiB, &text)))
        *winner = max64(0, strtoll(text.data, NULL, 10));
    err = team_agree(team, err);
    if (path && !has_lost)
        err = first_error(err, path_remove(path));
    buffer_free(&text);
    free(path);
    return err;
}

static int probe(struct folder *folder, struct team *team)
{
    struct buffer all = {0};
    int64_t winner = team->rank;
    int err = race_for_name(folder, team, &winner);
    if (folder->is_caretaker)
        put(&all, (int64_t[]){team->rank, winner}, 2 * sizeof winner);
    err = team_pool(team, err, &all);
    for (struct reader rest = reader_of(&all); !err && rest.left;) {
        int64_t pair[2];
        take(&rest, pair, sizeof pair);
        winner = pair[0] == folder->caretaker ? pair[1] : winner;
    }
    buffer_free(&all);
    return err ? err : group_by(folder, team, 0, winner);
}

int folder_find_disks(struct folder *folder, struct team *team, int err, int64_t machine,
                      enum probing probing)
{
    int64_t number = 0;
    if (!err)
        err = number_on_machine(folder->path, machine, &number);
    err = group_by(folder, team, err, number);
    folder->knows_disks = !err && folder->is_shared;
    if (err || folder->is_shared || probing == NO_PROBE)
        return err;
    folder->knows_disks = !(err = probe(folder, team));
    if (probing == MUST_PROBE || !err)
        return err;
    /* A folder that is missing, full or read-only can be read all the same. */
    error_forget();
    return group_by(folder, team, 0, number);
}
