/* writer CONTAINER MODE NFILES CHUNKSIZE RANK...
 *
 * Lets the Python tests write with the library: a task for each RANK, and a call for each request
 * on standard input. A request is followed by its data. */
#include <err.h>
#include <stdlib.h>

#include <sion.h>
#include <sion_array.h>

enum { FIRST_RANK = 5, MAX_TASKS = 256, FSBLKSIZE = 64 };

struct request {
    sion_int64 call, task, bytes;
    sion_uint64 key;
    sion_int64 type, ndims, shape[SION_MAX_DIMS], start[SION_MAX_DIMS], count[SION_MAX_DIMS];
    char name[64];
};

static int perform(int sid, const struct request *request, const char *data)
{
    size_t bytes = request->bytes;
    if (!sion_seek(sid, (int)request->task, SION_CURRENT_BLK, SION_CURRENT_POS))
        return 0;
    switch (request->call) {
    case 'a':
        return sion_array_write(sid, request->name, (int)request->type, (int)request->ndims,
                                request->shape, request->start, request->count, data);
    case 'l':
        return sion_list_write(sid, request->name, (int)request->type, request->count[0], data);
    case 'v':
        return sion_attr_write(sid, request->name, "_FillValue", (int)request->type,
                               request->count[0], data);
    case 'k':
        return sion_fwrite_key(data, request->key, 1, bytes, sid) == bytes;
    case 'f': /* past the library, so without a checksum */
        return sion_ensure_free_space(sid, request->bytes) &&
               fwrite(data, 1, bytes, sion_get_fp(sid)) == bytes;
    default:
        return sion_fwrite(data, 1, bytes, sid) == bytes;
    }
}

int main(int argc, char **argv)
{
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
    if (sid < 0)
        return EXIT_FAILURE;

    for (struct request request; fread(&request, sizeof request, 1, stdin) == 1;) {
        size_t bytes = request.bytes;
        char *data = malloc(bytes + 1);
        if (!data || fread(data, 1, bytes, stdin) != bytes || !perform(sid, &request, data))
            errx(EXIT_FAILURE, "request '%c' failed", (int)request.call);
        free(data);
    }
    return sion_close(sid) && !ferror(stdin) ? EXIT_SUCCESS : EXIT_FAILURE;
}
