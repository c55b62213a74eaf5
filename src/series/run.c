/* Reading and writing the record of a run, on one disk or on many. */
#include "series/run.h"

#include "fileset/replace.h"
#include "format/crc.h"
#include "os/folders.h"
#include "os/text_file.h"
#include "series/lease.h"

void run_free(struct run *run)
{
    folder_free(&run->folder);
    record_free(&run->record);
}

static int find_place(const struct folder *folder, int64_t *inode, int64_t *path_sum)
{
    char *inside, *resolved = NULL;
    int err = folder_path_of(folder, RECORD, &inside);
    if (!err && !(err = path_resolve(inside, &resolved))) {
        *path_sum = number_of_text(resolved);
        err = folder_lasting_inode(folder->path, inode);
    }
    free(inside);
    free(resolved);
    return err;
}

/* The number of the disk in its record, or 0 if the folder is not where that was written. */
static int find_disk(const struct folder *folder, const struct record *own, int64_t *disk)
{
    int64_t inode = 0, path_sum = 0;
    int err = own->run ? find_place(folder, &inode, &path_sum) : 0;
    *disk = inode == own->inode && path_sum == own->path_sum ? own->disk : 0;
    return err;
}

/* A folder that is moved keeps its inode, and one that is restored keeps its path. A copy has
 * neither, and must not share the local checkpoints of the run that it was copied from. */
static int part_from_original(const struct run *run, struct record *record)
{
    int64_t inode = 0, path_sum = 0;
    int err = find_place(&run->folder, &inode, &path_sum);
    if (!err && path_sum != record->path_sum && (!inode || inode != record->inode))
        run_renew(run, record);
    return err;
}

/* A damaged record is none. */
static int load_own(const struct run *run, struct record *own, bool *is_damaged)
{
    int err = record_load(own, &run->folder);
    *is_damaged = err == -E_DAMAGED;
    return !err && own->run && run->folder.is_shared ? part_from_original(run, own)
                                                     : unless(E_DAMAGED, err);
}

int run_check_unchanged(const struct run *run, int64_t last_job, struct record *own)
{
    int err = load_own(run, own, &(bool){false});
    const struct job *last = record_last_job(own);
    if (err || !last || last->id == last_job || last->id == run->reader)
        return err;
    return fail(EBUSY, "another job, on %s, has taken the run since this one opened it" START_AGAIN,
                last->host);
}

/* Gives all members the record with the highest revision. */
static int choose_record(struct run *run, struct team *team, int err, const struct record *own,
                         bool is_damaged)
{
    enum { ORDER, RUN, NEGATED_RUN, DAMAGED };
    int64_t order = own->run ? own->revision * team->size + team->size - team->rank : 0;
    struct maxima all = {{order, own->run, own->run ? INT64_MAX - own->run : 0, is_damaged}};
    struct buffer text = {0};
    if ((err = team_exchange_many(team, err, NULL, &all)))
        return err;
    run->is_adopted = !all.of[RUN];
    run->is_damaged = run->is_adopted && all.of[DAMAGED];
    run->is_mixed = all.of[RUN] && all.of[RUN] != INT64_MAX - all.of[NEGATED_RUN];
    record_free(&run->record);
    run->record.run = run->reader;
    if (run->is_adopted)
        return 0;
    err = team_pool(team, order == all.of[ORDER] ? record_print(own, &text) : 0, &text);
    if (!err)
        err = record_parse(&run->record, text.data, run->folder.name);
    buffer_free(&text);
    return team_agree(team, err);
}

static int read_records(struct run *run, struct team *team, int err, int64_t *disk)
{
    struct record own = NO_RECORD;
    bool is_damaged = false;
    if (!err && run->folder.is_caretaker)
        err = load_own(run, &own, &is_damaged);
    if (!err && disk && !run->folder.is_shared)
        err = find_disk(&run->folder, &own, disk);
    err = choose_record(run, team, err, &own, is_damaged);
    run->last_on_disk = record_last_id(run->folder.is_caretaker ? &own : &run->record);
    run->folder.horizon = !own.run ? NEVER
                          : own.run != run->record.run
                              ? -1
                              : record_horizon(&run->record, run->last_on_disk);
    record_free(&own);
    return err;
}

int run_read(struct run *run, struct team *team, int err)
{
    return read_records(run, team, err, NULL);
}

int run_open(struct run *run, struct team *team, int err, int64_t machine, enum probing probing)
{
    struct folder *folder = &run->folder;
    int64_t disk = 0;
    run->record = NO_RECORD;
    err = read_records(run, team, folder_find_disks(folder, team, err, machine, NO_PROBE), &disk);
    if (err || folder->is_shared)
        return err;
    /* Where the records show one disk, a job that only reads need not create a file to find out. */
    int64_t is_in_doubt = folder->is_caretaker && (!disk || disk != run->record.disk);
    if ((err = team_exchange(team, 0, NULL, &is_in_doubt)))
        return err;
    if (!is_in_doubt)
        folder_share(folder, team);
    else
        err = folder_find_disks(folder, team, 0, machine, probing);
    return run_read(run, team, err);
}

int run_list(struct run *run, struct team *team, int err, struct folder *local)
{
    err = folder_list(&run->folder, team, err, run->record.aside);
    return err || !run->is_adopted ? err : run_adopt(run, team, local);
}

int run_store_own(struct run *run)
{
    const struct folder *folder = &run->folder;
    struct record record = run->record;
    struct buffer text = {0};
    char *path, *temporary = NULL;
    int err = print_new(&path, "%s/" RECORD, folder->fenced_path);
    /* Inside the lease, where a job that has lost it cannot write. */
    if (!err && !(err = print_new(&temporary, "%s.record", folder->permit)) &&
        !(err = find_place(folder, &record.inode, &record.path_sum)) &&
        !(err = new_identity(&record.disk, &(int64_t){0})) && !(err = record_print(&record, &text)))
        err = text_replace(path, temporary, text.data);
    if (err) {
        struct error cause = error_take();
        if (!(err = check_permit(folder->permit)))
            err = error_adopt(&cause);
    }
    buffer_free(&text);
    free(path);
    free(temporary);
    return err;
}

int run_store(struct run *run, struct team *team, int err)
{
    run->record.revision++;
    if (!(err = team_agree(team, err)) && run->folder.is_caretaker)
        err = run_store_own(run);
    return team_agree(team, err);
}

bool run_may_have_writer(const struct run *run)
{
    for_each_item (const int64_t, job, run->folder.leases) {
        struct writer writer;
        if (*job == run->reader || *job == run_ended_job(run))
            continue;
        bool is_dead = !lease_read(&run->folder, *job, &writer) && process_is_dead(&writer.process);
        error_forget();
        if (!is_dead)
            return true;
    }
    return false;
}
