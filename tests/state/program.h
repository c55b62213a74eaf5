/* A program with every kind of entry. All that it holds follows from a seed, a step and a
 * partition, so any ranks can check what they have restored. */
#ifndef TESTS_PROGRAM_H
#define TESTS_PROGRAM_H

#include "described.h"

struct plan {
    unsigned seed;      /* of the rows and their ids */
    unsigned partition; /* who has which */
    int rows;
    bool is_wide; /* the program has gone over to larger numbers */
    bool has_ghosts;
};

struct node {
    double position[3];
    int8_t kind;
};

struct particle {
    sion_int64 id;
    double place[2];
};

enum { SIDE = 12, PATCH = 3, PATCHES = (SIDE / PATCH) * (SIDE / PATCH), WITH_HALO = PATCH + 2 };

struct program {
    const struct task *task;
    struct plan plan;
    sion_int64 step;
    int64_t seed_of_rank;
    bool has_seed_of_rank;
    int32_t patches[PATCHES][WITH_HALO][WITH_HALO];

    /* By id. */
    int owned, nnodes, *node_rows;
    sion_int64 *ids, *offsets;
    struct node *nodes;
    void *heat; /* float, or double */
    int32_t *neighbours;

    /* By owner, and evenly. */
    sion_int64 nparticles, nsamples;
    struct particle *particles;
    int16_t *samples;
};

/* Gives the program its partition, but no values. */
void program_init(struct program *it, const struct task *task, struct plan plan);
void program_free(struct program *it);

void program_describe(int sid, void *program);

/* Gives it the state of a step; and, collectively, checks that it has that. */
void program_compute(struct program *it, int step);
void program_check(const struct program *it, int step);

#endif
