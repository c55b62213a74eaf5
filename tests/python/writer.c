/* writer CONTAINER MODE NFILES CHUNKSIZE RANK...
 * writer FOLDER MODE STEP
 *
 * Lets the Python tests write with the library: a task for each RANK, and a call for each request
 * on standard input. A request is followed by its data. The second form writes a checkpoint of a
 * series. */
#include <err.h>
#include <stdlib.h>

#include <sion.h>
#include <sion_array.h>
#include <sion_series.h>

enum { SERIES_ARGUMENTS = 4, FIRST_RANK = 5, MAX_TASKS = 256, FSBLKSIZE = 64 };

struct request {
    sion_int64 call, task, bytes;
    sion_uint64 key;
    sion_int64 type, ndims, shape[SION_MAX_DIMS], start[SION_MAX_DIMS], count[SION_MAX_DIMS];
    char name[64], attribute[64];
};

static int perform(int sid, const struct request *request, const char *data)
{
    size_t bytes = request->bytes;
    static sion_int64 task = -1; /* a seek would keep the calls of a list from being joined */
    if (task != request->task &&
        !sion_seek(sid, (int)(task = request->task), SION_CURRENT_BLK, SION_CURRENT_POS))
        return 0;
    switch (request->call) {
    case 'a':
        return sion_array_write(sid, request->name, (int)request->type, (int)request->ndims,
                                request->shape, request->start, request->count, data);
    case 'l':
        return sion_list_write(sid, request->name, (int)request->type, request->count[0], data);
    case 'v':
        return sion_attr_write(sid, *request->name ? request->name : NULL, request->attribute,
                               (int)request->type, request->count[0], data);
    case 'm':
        return sion_record_member(sid, request->name, request->attribute, (int)request->type,
                                  (int)request->count[0], request->start[0]);
    case 's': /* the answer tells the test that all before it has been done */
        return sion_flush(sid) && puts("flushed") >= 0 && !fflush(stdout);
    case 'k':
        return sion_fwrite_key(data, request->key, 1, bytes, sid) == bytes;
    case 'f': /* past the library, so without a checksum */
        return sion_ensure_free_space(sid, request->bytes) &&
               fwrite(data, 1, bytes, sion_get_fp(sid)) == bytes;
    default:
        return sion_fwrite(data, 1, bytes, sid) == bytes;
    }
}

static void perform_all(int sid)
{
    if (sid < 0)
        exit(EXIT_FAILURE);
    for (struct request request; fread(&request, sizeof request, 1, stdin) == 1;) {
        size_t bytes = request.bytes;
        char *data = malloc(bytes + 1);
        if (!data || fread(data, 1, bytes, stdin) != bytes || !perform(sid, &request, data))
            errx(EXIT_FAILURE, "request '%c' failed", (int)request.call);
        free(data);
    }
    if (ferror(stdin))
        errx(EXIT_FAILURE, "cannot read the requests");
}

static int write_checkpoint(const char *folder, const char *mode, sion_int64 step)
{
    int series = sion_series_open(folder, mode), sid = sion_series_begin(series, step);
    perform_all(sid);
    return sion_series_end(series, sid) && sion_series_close(series) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc == SERIES_ARGUMENTS)
        return write_checkpoint(argv[1], argv[2], strtoll(argv[3], NULL, 10));

    int ntasks = argc - FIRST_RANK;
    if (ntasks < 1 || ntasks > MAX_TASKS)
        errx(EXIT_FAILURE, "usage: writer CONTAINER MODE NFILES CHUNKSIZE RANK...");

    sion_int64 chunk_sizes[MAX_TASKS];
    int ranks[MAX_TASKS], nfiles = (int)strtol(argv[3], NULL, 10);
    for (int task = 0; task < ntasks; task++) {
        chunk_sizes[task] = strtoll(argv[4], NULL, 10);
        ranks[task] = (int)strtol(argv[FIRST_RANK + task], NULL, 10);
    }
    int sid = sion_open(argv[1], argv[2], &ntasks, &nfiles, &(sion_int64 *){chunk_sizes},
                        &(sion_int32){FSBLKSIZE}, &(int *){ranks}, NULL);
    perform_all(sid);
    return sion_close(sid) ? EXIT_SUCCESS : EXIT_FAILURE;
}
