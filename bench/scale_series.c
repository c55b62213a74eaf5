/* Times a checkpoint of 20 fields in a series, or its restart, and prints how much the ranks' peak
 * memory grows. Usage: scale-series FOLDER w|r STREAMS BOXES.
 *
 * BOXES counts those of all fields. They are tiny, so that only the bookkeeping shows, and are
 * spread evenly over the streams, which may leave some empty. A series has a stream for each rank.
 * For more, a mapped open writes the checkpoint in its place, with the same checks. A restart reads
 * an equal share of each field on each rank. */
#include "scale.h"

#include <limits.h>
#include <sys/stat.h>

#include "must.h"
#include "sion_mpi.h"
#include "sion_series.h"

enum { FIELDS = 20, EDGE = 2, BOX_ELEMENTS = EDGE * EDGE * EDGE, STREAMS_PER_NODE = 128 };

static int rank, ranks, streams;
static sion_int64 field_boxes;
static double baseline_kib, start_time;

/* The first of `items` that falls to this part. */
static sion_int64 first_of(sion_int64 items, sion_int64 part, sion_int64 parts)
{
    return items * part / parts;
}

/* A field is a stack of boxes. This is the region of `count` of them. */
static sion_box stack(sion_int64 first, sion_int64 count)
{
    return (sion_box){3, .shape = {field_boxes * EDGE, EDGE, EDGE}, .start = {first * EDGE},
                      .count = {count * EDGE, EDGE, EDGE}};
}

static const char *name_of(int field)
{
    static char name[24];
    (void)snprintf(name, sizeof name, "field%02d", field);
    return name;
}

static double value_of(int field, sion_int64 element)
{
    return (double)(element * FIELDS + field);
}

/* Unlike getrusage, this file does not count what the launcher held before it became the rank. */
static double status_kib(const char *key)
{
    char line[256];
    double kib = -1;
    FILE *status = fopen("/proc/self/status", "r");
    MUST(status);
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, key, strlen(key)))
            kib = strtod(line + strlen(key), NULL);
    MUST(!fclose(status) && kib >= 0);
    return kib;
}

/* Leaves out code, and the memory that MPI shares with each peer on the node. That would pass for
 * a cost of each rank of the job. */
static double private_peak_kib(void)
{
    return status_kib("VmHWM:") - status_kib("RssFile:") - status_kib("RssShmem:");
}

static int by_size(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static void report(const char *work)
{
    double seconds = time_together() - start_time, grown = private_peak_kib() - baseline_kib;
    double *all = calloc(ranks, sizeof *all);
    MUST(all);
    MPI_Gather(&grown, 1, MPI_DOUBLE, all, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    qsort(all, ranks, sizeof *all, by_size);
    if (!rank)
        printf("%2d ranks, %6d streams, %7lld boxes, %-13s %7.3f s; KiB above %.0f: "
               "hungriest %6.0f, rank 0 %6.0f, median %6.0f\n",
               ranks, streams, (long long)field_boxes * FIELDS, work, seconds, baseline_kib,
               all[ranks - 1], grown, all[(ranks - 1) / 2]);
    free(all);
}

static void write_stream(int sid, int stream)
{
    sion_int64 first = first_of(field_boxes, stream, streams);
    sion_int64 end = first_of(field_boxes, stream + 1, streams);
    for (int field = 0; field < FIELDS; field++) {
        for (sion_int64 number = first; number < end; number++) {
            double values[BOX_ELEMENTS];
            sion_box box = stack(number, 1);
            for (int i = 0; i < BOX_ELEMENTS; i++)
                values[i] = value_of(field, number * BOX_ELEMENTS + i);
            MUST(sion_box_write(sid, name_of(field), SION_TYPE_FLOAT64, &box, values));
        }
    }
}

static void write_series(const char *folder)
{
    baseline_kib = status_kib("RssAnon:");
    int series = sion_series_open_mpi(folder, "", MPI_COMM_WORLD);
    start_time = time_together();
    int sid = sion_series_begin(series, 0);
    write_stream(sid, rank);
    MUST(sion_series_end(series, sid));
    report("write:");
    MUST(sion_series_close(series));
}

/* With a file for each node of the job that it stands for, as a series has. */
static void write_mapped(const char *folder)
{
    char name[PATH_MAX];
    int first = (int)first_of(streams, rank, ranks);
    int count = (int)first_of(streams, rank + 1, ranks) - first;
    int files = (streams + STREAMS_PER_NODE - 1) / STREAMS_PER_NODE;
    int *labels = calloc(count, sizeof *labels), *homes = calloc(count, sizeof *homes);
    int *places = calloc(count, sizeof *places);
    sion_int64 *chunks = calloc(count, sizeof *chunks);
    sion_int32 block = 4096;
    MUST(labels && homes && places && chunks && (rank || !mkdir(folder, 0777)));
    for (int i = 0; i < count; i++) {
        labels[i] = first + i;
        homes[i] = labels[i] / STREAMS_PER_NODE;
        places[i] = labels[i] % STREAMS_PER_NODE;
        chunks[i] = block;
    }
    (void)snprintf(name, sizeof name, "%s/step-0000000000.sion", folder);

    baseline_kib = status_kib("RssAnon:");
    start_time = time_together();
    int sid = sion_paropen_mapped_mpi(name, "w,keyval,atomic,complete", &files, MPI_COMM_WORLD,
                                      &count, &labels, &chunks, &homes, &places, &block, NULL);
    for (int i = 0; i < count; i++) {
        MUST(sion_seek(sid, labels[i], SION_CURRENT_BLK, SION_CURRENT_POS));
        write_stream(sid, labels[i]);
    }
    MUST(sion_parclose_mapped_mpi(sid));
    report("mapped write:");
    free(labels);
    free(homes);
    free(places);
    free(chunks);
}

static void restart(const char *folder)
{
    sion_int64 first = first_of(field_boxes, rank, ranks);
    sion_int64 count = first_of(field_boxes, rank + 1, ranks) - first;
    sion_box box = stack(first, count);
    double *values = malloc(count * BOX_ELEMENTS * sizeof *values);
    MUST(values);
    /* The program's own pages belong to the baseline. */
    for (sion_int64 i = 0; i < count * BOX_ELEMENTS; i++)
        values[i] = -1;

    baseline_kib = status_kib("RssAnon:");
    int series = sion_series_open_mpi(folder, "", MPI_COMM_WORLD);
    start_time = time_together();
    int sid = sion_series_restart(series, NULL);
    for (int field = 0; field < FIELDS; field++) {
        MUST(sion_coll_box_read(sid, name_of(field), SION_TYPE_FLOAT64, &box, values));
        for (sion_int64 i = 0; i < count * BOX_ELEMENTS; i++)
            MUST(values[i] == value_of(field, first * BOX_ELEMENTS + i));
    }
    MUST(sion_series_end(series, sid));
    report("restart:");
    MUST(sion_series_close(series));
    free(values);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(argc == 5, "usage: scale-series FOLDER w|r STREAMS BOXES");
    long long wanted = strtoll(argv[3], NULL, 10);
    field_boxes = strtoll(argv[4], NULL, 10) / FIELDS;
    require(wanted >= ranks && wanted <= 100000000 && field_boxes >= ranks,
            "each rank needs a stream, and a box of each field");
    streams = (int)wanted;

    if (*argv[2] != 'w')
        restart(argv[1]);
    else if (streams == ranks)
        write_series(argv[1]);
    else
        write_mapped(argv[1]);
    return MPI_Finalize();
}
