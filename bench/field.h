/* A field of doubles with halos, and the timing of one way to write and read it. */
#ifndef BENCH_FIELD_H
#define BENCH_FIELD_H

#include "must.h"
#include "sion_array.h"

#define FIELD_NAME "field"

enum { DIMS = 3, HALO = 2 };

typedef void field_transfer(const sion_box *box, double *data, bool writes);

static inline double *row_in_memory(const sion_box *box, double *data, sion_int64 row)
{
    sion_int64 plane = HALO + row / box->count[1], line = HALO + row % box->count[1];
    return data + (plane * box->memory_shape[1] + line) * box->memory_shape[2] + HALO;
}

static inline void copy_rows(const sion_box *box, double *data, double *packed, bool packs)
{
    for (sion_int64 row = 0; row < box->count[0] * box->count[1]; row++) {
        double *inner = row_in_memory(box, data, row), *dense = packed + row * box->count[2];
        memcpy(packs ? dense : inner, packs ? inner : dense, box->count[2] * sizeof *data);
    }
}

/* `transfer` gets a copy without halos. That is allocated once, as a careful program would. */
static inline void pack_by_hand(const sion_box *box, double *data, bool writes,
                                field_transfer *transfer)
{
    static double *packed;
    sion_int64 edge = box->shape[0];
    MUST(packed || (packed = malloc(edge * edge * (edge / 2 + 1) * sizeof *packed)));
    if (writes)
        copy_rows(box, data, packed, true);
    transfer(box, packed, writes);
    if (!writes)
        copy_rows(box, data, packed, false);
}

/* Each element holds its index in the whole field, plus `shift`. */
static inline void set_or_check(const sion_box *box, double *data, double shift, bool sets)
{
    for (sion_int64 row = 0; row < box->count[0] * box->count[1]; row++) {
        sion_int64 plane = box->start[0] + row / box->count[1],
                   line = box->start[1] + row % box->count[1];
        sion_int64 first = (plane * box->shape[1] + line) * box->shape[2] + box->start[2];
        double *values = row_in_memory(box, data, row);
        for (sion_int64 i = 0; i < box->count[2]; i++)
            if (sets)
                values[i] = (double)(first + i) + shift;
            else
                MUST(values[i] == (double)(first + i) + shift);
    }
}

/* This rank's part of a field that is split along `axis`. All of its memory has been touched. */
static inline double *make_field(MPI_Comm comm, int axis, sion_int64 edge, sion_box *part)
{
    sion_box box = {DIMS, .shape = {edge, edge, edge}, .count = {edge, edge, edge}};
    int rank, ranks;
    size_t elements = 1;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    MUST(ranks >= 2 && edge >= ranks && edge <= 10000);
    box.start[axis] = edge * rank / ranks;
    box.count[axis] = edge * (rank + 1) / ranks - box.start[axis];
    for (int d = 0; d < DIMS; d++) {
        box.memory_start[d] = HALO;
        elements *= box.memory_shape[d] = HALO + box.count[d] + HALO;
    }
    double *data = malloc(elements * sizeof *data);
    MUST(data);
    for (size_t i = 0; i < elements; i++)
        data[i] = -1;
    *part = box;
    return data;
}

static inline double seconds_along(int axis, sion_int64 edge, field_transfer *transfer, bool writes)
{
    sion_box box;
    double *data = make_field(MPI_COMM_WORLD, axis, edge, &box);
    if (writes)
        set_or_check(&box, data, 0, true);

    double start = time_together();
    transfer(&box, data, writes);
    double seconds = time_together() - start;

    set_or_check(&box, data, 0, false);
    free(data);
    return seconds;
}

/* Prints the seconds of the write, and of the read split along each axis. The first pass loads
 * libraries and touches fresh memory, so the second counts. */
static inline void time_field(sion_int64 edge, field_transfer *transfer, void remove_field(void))
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int pass = 0; pass < 2; pass++) {
        for (int axis = -1; axis < DIMS; axis++) {
            double seconds = seconds_along(axis < 0 ? 0 : axis, edge, transfer, axis < 0);
            MUST(rank != 0 || pass == 0 || printf("%.9f\n", seconds) > 0);
        }
        if (rank == 0)
            remove_field();
    }
}

#endif
