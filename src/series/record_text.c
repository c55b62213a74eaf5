/* The record as a file. Its checksum comes first: no line is read unless that fits. */
#include "series/record.h"

#include <stdio.h>

#include "format/crc.h"
#include "os/text_file.h"

enum { FORMAT = 1 };

#define MAX_RECORD (64 * MiB)
#define MAX_REVISION ((int64_t)1 << 36) /* far more than a run can reach */

/* These serve for both printing and scanning. */
#define N "%" PRId64
#define X "%" PRIx64
#define FIRST_LINE "libsion run " N
#define RUN "run " X " revision " N
#define FOLDER "folder " N " " X " disk " X
#define JOB "job " X " began " N " counts %d restart " N " local " X " batch "
#define MILESTONES "milestones " N " after " N " until " N
#define SPARE "spare " N " to " N
#define NEWEST_STEP "newest " N
#define LEFT "left " N
#define ASIDE "aside " N " to " N " in " N
#define CLAIM "claim " X
#define LOCAL "local "
#define CHECKSUM "checksum %08" PRIx32 "\n"

static const char *const endings[] = {
    [UNKNOWN_END] = "unknown", [CLOSED] = "closed", [STOPPED] = "stopped", [FAILED] = "failed"};

/* A blank ends each text. Bytes that are not printable are written as in a URL. */
static void print_names(const struct buffer *names, struct buffer *text)
{
    put_formatted(text, LOCAL);
    for_each_item (const unsigned char, it, *names)
        if (!*it || (*it > ' ' && *it <= '~' && *it != '%'))
            put(text, *it ? (const char *)it : " ", 1);
        else
            put_formatted(text, "%%%02X", *it);
    put_formatted(text, "\n");
}

int record_print(const struct record *record, struct buffer *text)
{
    put_formatted(text, FIRST_LINE "\n" RUN "\n" FOLDER "\n", (int64_t)FORMAT, record->run,
                  record->revision, record->inode, record->path_sum, record->disk);
    for_each_item (const struct job, it, record->jobs)
        put_formatted(text, JOB "%s at " N " on %s end %s\n", it->id, it->began, it->counts,
                      it->restart, it->local, it->batch, it->at, it->host, endings[it->end]);
    for_each_item (const struct milestones, it, record->milestones)
        put_formatted(text, MILESTONES "\n", it->every, it->after, it->until);
    for_each_item (const struct range, it, record->spares)
        put_formatted(text, SPARE "\n", it->low, it->high);
    put_formatted(text, NEWEST_STEP "\n", record->newest);
    if (record->left >= 0)
        put_formatted(text, LEFT "\n", record->left);
    if (record->aside.low <= record->aside.high)
        put_formatted(text, ASIDE "\n", record->aside.low, record->aside.high, record->aside_in);
    if (record->claim)
        put_formatted(text, CLAIM "\n", record->claim);
    if (record->local_names.size)
        print_names(&record->local_names, text);
    put_formatted(text, CHECKSUM, crc32c(0, text->data, text->size));
    put_text(text, "");
    /* A record that has lost lines for want of memory must not be written. */
    text->failed |= record->jobs.failed || record->milestones.failed || record->spares.failed;
    return buffer_status(text);
}

/* NOLINTBEGIN(cert-err34-c): the checksum has covered the numbers, and those that matter are
 * checked
 */
#define UNSIGNED(field) ((uint64_t *)&(field))

static int parse_job(struct record *record, const char *line)
{
    struct job job = {0};
    char end[16];
    int counts;
    if (sscanf(line, JOB "%32s at " N " on %64s end %15s", UNSIGNED(job.id), &job.began, &counts,
               &job.restart, UNSIGNED(job.local), job.batch, &job.at, job.host, end) != 9 ||
        job.id <= 0)
        return 0;
    job.counts = counts;
    job.began = max64(job.began, -1);
    for (enum ending it = CLOSED; it <= FAILED; it++)
        job.end = strcmp(end, endings[it]) ? job.end : it;
    return record_put_job(record, &job);
}

static int parse_names(struct buffer *names, const char *line)
{
    names->size = 0;
    for (int length = 0; *line && *line != '\n'; line += length) {
        unsigned char byte = *line == ' ' ? 0 : *line;
        char escape[4] = "";
        memcpy(escape, line, strnlen(line, 3));
        if (sscanf(escape, "%%%2hhx%n", &byte, &length) != 1)
            length = 1;
        put(names, &byte, 1);
    }
    return buffer_status(names);
}

static int parse_line(struct record *it, const char *line)
{
    struct milestones milestones;
    struct range range;
    if (sscanf(line, MILESTONES, &milestones.every, &milestones.after, &milestones.until) == 3 &&
        milestones.every > 0)
        put(&it->milestones, &milestones, sizeof milestones);
    else if (sscanf(line, SPARE, &range.low, &range.high) == 2)
        put(&it->spares, &range, sizeof range);
    else if (sscanf(line, ASIDE, &range.low, &range.high, &it->aside_in) == 3)
        it->aside = range;
    else if (sscanf(line, RUN, UNSIGNED(it->run), &it->revision) != 2 &&
             sscanf(line, FOLDER, &it->inode, UNSIGNED(it->path_sum), UNSIGNED(it->disk)) != 3 &&
             sscanf(line, NEWEST_STEP, &it->newest) != 1 && sscanf(line, LEFT, &it->left) != 1 &&
             sscanf(line, CLAIM, UNSIGNED(it->claim)) != 1)
        return parse_job(it, line);
    return first_error(buffer_status(&it->milestones), buffer_status(&it->spares));
}

static int check_seal(const char *text, const char *path)
{
    char seal[sizeof "checksum 12345678\n"];
    int64_t version = 0, sealed = (int64_t)strlen(text) - (int64_t)(sizeof seal - 1);
    (void)snprintf(seal, sizeof seal, CHECKSUM, crc32c(0, text, max64(sealed, 0)));
    if (sealed <= 0 || strcmp(text + sealed, seal) != 0 || sscanf(text, FIRST_LINE, &version) != 1)
        return damaged(path, "the record of the run is damaged");
    return version == FORMAT
               ? 0
               : fail_in(path, E_TOO_NEW, "the record has format " N ", and needs a newer libsion",
                         version);
}

/* NOLINTEND(cert-err34-c) */

int record_parse(struct record *record, const char *text, const char *path)
{
    record_free(record);
    int err = check_seal(text, path);
    for (size_t length; !err && *text; text += length + (text[length] != 0)) {
        char line[400];
        length = strcspn(text, "\n");
        (void)snprintf(line, sizeof line, "%.*s", (int)min64((int64_t)length, sizeof line), text);
        err = strncmp(text, LOCAL, strlen(LOCAL))
                  ? parse_line(record, line)
                  : parse_names(&record->local_names, text + strlen(LOCAL));
    }
    if (!err && (record->run <= 0 || record->disk < 0 || record->revision < 0 ||
                 record->revision > MAX_REVISION))
        err = damaged(path, "the record does not name its run");
    if (err)
        record_free(record);
    return err;
}

int record_load(struct record *record, const struct folder *folder)
{
    char *path;
    struct buffer text = {0};
    record_free(record);
    int err = folder_path_of(folder, RECORD, &path);
    if (!err)
        err = text_load(path, MAX_RECORD, &text);
    /* One with a NUL is not sealed, as far as it goes. */
    if (!(err = unless(EILSEQ, err)))
        err = text.failed || !text.data ? out_of_memory() : record_parse(record, text.data, path);
    buffer_free(&text);
    free(path);
    return unless(ENOENT, err);
}
