/* Plain file handling, as a user would do it with cp, mv and rm. */
#include "user.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

#include "history.h"

#define BACKUP_OF_RECORD "backup-of-record"

/* What the backups hold. */
static int backed_up_state;
static struct memory backed_up_memory;

/* Numbers the folders that are put out of the way. */
static int folders;

void set_up_disks(void)
{
    backed_up_state = NO_STATE;
    folders = 0;
    forget_harm();
    for (int node = 0; node < NODES; node++)
        CHECK_EQ(mkdir(path_of("node%d", node).text, 0755), 0);
}

static struct path put_away(const char *path)
{
    struct path away = path_of("away-%d", ++folders);
    CHECK_EQ(rename(path, away.text), 0);
    return away;
}

/* Does this for each regular file that matches. */
static void for_each_match(const char *pattern, void act(const char *path, const char *folder),
                           const char *folder)
{
    glob_t found = {0};
    glob(pattern, GLOB_MARK | GLOB_PERIOD, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (found.gl_pathv[i][strlen(found.gl_pathv[i]) - 1] != '/')
            act(found.gl_pathv[i], folder);
    globfree(&found);
}

static void copy_into(const char *path, const char *folder)
{
    copy_file(path, path_of("%s/%s", folder, basename(path)).text);
}

static void remove_file(const char *path, const char *folder)
{
    (void)folder;
    CHECK_EQ(unlink(path), 0);
}

/* One of a checkpoint on either level, or with `in_folder` not on a node. High steps are the likely
 * ones, as a restart looks at those. NULL if there is none. */
static const struct file *draw_file(const struct survey *survey, bool in_folder)
{
    const struct file *chosen = NULL;
    for (int tries = draw(1, 12); survey->count && tries > 0; tries--) {
        const struct file *file = &survey->files[draw(0, survey->count - 1)];
        bool fits = file->level == IN_FOLDER || (file->level == ON_NODE && !in_folder);
        if (fits && !file->is_pending && (!chosen || file->step > chosen->step))
            chosen = file;
    }
    return chosen;
}

/* One that is not 0, as zeros are mostly padding. */
static int draw_used_byte(const unsigned char *bytes, int size)
{
    int used = 0, at = 0;
    for (int i = 0; i < size; i++)
        used += bytes[i] != 0;
    for (int left = draw(0, used - 1); !bytes[at] || left-- > 0;)
        at++;
    return at;
}

static void damage_file(struct model *model, const struct survey *survey)
{
    (void)model;
    const struct file *file = draw_file(survey, false);
    if (!file || file->harm)
        return;
    size_t size;
    unsigned char *bytes = load_file(file->path, &size);
    int cell = file->state ? file->cell_at : -1, how = draw(0, 2);
    int at = draw_used_byte(bytes, (int)size);
    free(bytes);
    if (how == 0 && cell >= 0) {
        at = draw(cell + (int)sizeof(sion_int64), (int)size - 1);
        tell("%s is cut to %d bytes", file->path, at);
        CHECK_EQ(truncate(file->path, at), 0);
    } else {
        at = how == 1 && cell >= 0 ? cell + draw(0, sizeof(sion_int64) - 1) : at;
        tell("A bit flips in byte %d of %s", at, file->path);
        flip_bit(file->path, at);
    }
    note_harm(file, how < 2 && cell >= 0 ? SURELY_DAMAGED : PERHAPS_DAMAGED);
}

static void delete_file(struct model *model, const struct survey *survey)
{
    const struct file *file = draw_file(survey, false);
    if (!file)
        return;
    tell("The user deletes %s", file->path);
    CHECK_EQ(unlink(file->path), 0);
    model->has_lost_steps |= file->level == IN_FOLDER;
}

static void delete_steps(struct model *model, const struct survey *survey)
{
    const struct file *file = draw_file(survey, true);
    if (!file)
        return;
    struct path pattern = one_in(4) ? path_of(FOLDER "/step-*") : file_of(file->step, "*");
    tell("The user deletes %s", pattern.text);
    for_each_match(pattern.text, remove_file, NULL);
    model->has_lost_steps = true;
}

static void back_up_step(struct model *model, const struct survey *survey)
{
    const struct file *file = draw_file(survey, true);
    if (!file || !file->state || count_files(file_of(file->step, "*.sion-*").text) ||
        !has_all_names(&model->checkpoints[file->state], IN_FOLDER, survey))
        return;
    tell("The user makes a backup of step %d", file->step);
    if (backed_up_state)
        put_away("backup");
    CHECK_EQ(mkdir("backup", 0755), 0);
    for_each_match(file_of(file->step, "*").text, copy_into, "backup");
    backed_up_state = file->state;
}

/* Rule 1: whichever line it was on, it counts again. */
static void restore_step(struct model *model, const struct survey *survey)
{
    if (!backed_up_state) {
        back_up_step(model, survey);
        return;
    }
    struct checkpoint *restored = &model->checkpoints[backed_up_state];
    tell("The user restores the backup of step %d", restored->step);
    for_each_match(file_of(restored->step, "*").text, remove_file, NULL);
    for_each_match("backup/*", copy_into, FOLDER);
    restored->counts[IN_FOLDER] = model->memory.is_moving ? PERHAPS : YES;

    /* It may now be the first after a multiple, in place of the next milestone. */
    for (int step = restored->step + 1; step < restored->step + LONGEST_MILESTONE; step++)
        model->memory.is_spared[step] = both(model->memory.is_spared[step], PERHAPS);
}

static void lose_record(struct model *model, const struct survey *survey)
{
    if (!survey->record || survey->record == model->damaged_record)
        return;
    struct stat status;
    REQUIRE(stat(RECORD, &status) == 0);
    if (one_in(2)) {
        tell("The user deletes the record");
        CHECK_EQ(unlink(RECORD), 0);
    } else {
        int at = draw(0, 999) * (int)status.st_size / 1000;
        tell("A bit flips in byte %d of the record", at);
        flip_bit(RECORD, at);
        model->damaged_record = hash_of_files(RECORD);
    }
    learn_of_lost_record(model);
}

static void back_up_record(struct model *model, const struct survey *survey)
{
    if (!survey->record || survey->record == model->damaged_record)
        return;
    tell("The user makes a backup of the record");
    copy_file(RECORD, BACKUP_OF_RECORD);
    backed_up_memory = model->memory;
}

static void restore_record(struct model *model, const struct survey *survey)
{
    if (!count_files(BACKUP_OF_RECORD)) {
        back_up_record(model, survey);
        return;
    }
    tell("The user restores the backup of the record");
    copy_file(BACKUP_OF_RECORD, RECORD);
    learn_of_older_record(model, &backed_up_memory);
    model->has_lost_steps = true; /* that record may know steps that have been moved since */
}

static void copy_folder(struct model *model, const struct survey *survey)
{
    if (!survey->record)
        return;
    tell("The user puts a copy of the folder's files in its place");
    struct path old = put_away(FOLDER);
    CHECK_EQ(mkdir(FOLDER, 0755), 0);
    for_each_match(path_of("%s/*", old.text).text, copy_into, FOLDER);
    doubt_local_level(model,
                      PERHAPS); /* rule 7 does not say if a copy in its place is another run */
}

static void shuffle_times(struct model *model, const struct survey *survey)
{
    (void)model;
    tell("All files get other times");
    int shift = draw(0, 999);
    for_each_file (file, survey) {
        time_t changed = time(NULL) + ((file - survey->files + shift) * 7919 % 2001 - 1000) * 10000;
        CHECK_EQ(utime(file->path, &(struct utimbuf){changed, changed}), 0);
    }
}

static void lose_disk(struct model *model, const struct survey *survey)
{
    (void)model;
    (void)survey;
    struct path disk = path_of("node%d", draw(0, NODES - 1));
    tell("The disk of %s is lost", disk.text);
    put_away(disk.text);
    CHECK_EQ(mkdir(disk.text, 0755), 0);
}

static void swap_disks(struct model *model, const struct survey *survey)
{
    (void)model;
    (void)survey;
    int node = draw(0, MAX_RANKS - 1);
    struct path one = path_of("node%d", node);
    struct path other = path_of("node%d", (node + draw(1, MAX_RANKS - 1)) % MAX_RANKS);
    tell("The disks of %s and %s are swapped", one.text, other.text);
    struct path away = put_away(one.text);
    CHECK(rename(other.text, one.text) == 0 && rename(away.text, other.text) == 0);
}

/* With the folder on the nodes, a run that loses every copy of its latest record goes back in time.
 */
static void lose_disk_with_record(struct model *model, const struct survey *survey)
{
    if (model->may_lose_disk)
        lose_disk(model, survey);
    model->may_lose_disk = false;
}

void meddle(struct model *model, const struct survey *survey, struct setting setting)
{
    typedef void deed(struct model * model, const struct survey *survey);
    static deed *const anywhere[] = {damage_file, damage_file,   damage_file,
                                     delete_file, shuffle_times, swap_disks};
    static deed *const with_shared_folder[] = {
        delete_steps,   back_up_step, restore_step, restore_step, lose_record, back_up_record,
        restore_record, copy_folder,  lose_disk,    lose_disk,    lose_disk};
    if (one_in(2))
        anywhere[draw(0, COUNT(anywhere) - 1)](model, survey);
    else if (!setting.has_folder_on_nodes)
        with_shared_folder[draw(0, COUNT(with_shared_folder) - 1)](model, survey);
    else
        lose_disk_with_record(model, survey);
}

static void replace_process(const char *path, const char *folder)
{
    (void)folder;
    size_t size;
    unsigned char *bytes = load_file(path, &size);
    unsigned char *line = memmem(bytes, size, "\nprocess ", strlen("\nprocess "));
    if (line) {
        struct path text = path_of("%.*s\nprocess 1 1 another-boot 1\nhost elsewhere\n",
                                   (int)(line - bytes), bytes);
        save_file(path, text.text, strlen(text.text));
        tell("Its lease looks like one from another machine");
    }
    free(bytes);
}

void move_lease_elsewhere(void)
{
    for_each_match(FOLDER "/.sion-job-*/heartbeat", replace_process, NULL);
    for_each_match("node?/" FOLDER "/.sion-job-*/heartbeat", replace_process, NULL);
}
