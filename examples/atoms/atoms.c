/* A warm Lennard-Jones cluster moves in a periodic box. A rank owns the atoms in its slab of the
 * box, so ranks hold different and changing numbers of them, or none. It talks only to its two
 * neighbours. Kill the program, and start it again on another number of ranks: each atom goes to
 * its new owner, and the run ends with the same bits.
 *
 *     mpicc atoms.c $(sionconfig --mpi --cflags) $(sionconfig --mpi --libs) -lm -o atoms
 *     mpirun -n 4 ./atoms drop 1000 100 milestone=500 */
#include <math.h>
#include <mpi.h>
#include <sion_state.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EDGE = 6, ATOMS = EDGE * EDGE * EDGE };
enum { MOST_RANKS = 100 }; /* so that no atom skips a slab in one step */
static const double BOX = 10, SPACING = 1.1, CUTOFF = 2.5, TIME_STEP = 0.004;

struct atom {
    sion_int64 id;
    double position[3], velocity[3], force[3];
};

struct atoms {
    struct atom *at;
    int count, room;
};

struct slab {
    struct atoms own;
    struct atoms near; /* copies of its own atoms, and of the ghosts: those of others in reach */
    double initial_energy;
};

static int rank, ranks;

/* Afterwards `at` is never NULL. */
static void resize(struct atoms *atoms, int count)
{
    if (count >= atoms->room) {
        atoms->room = 2 * count + 1;
        atoms->at = realloc(atoms->at, atoms->room * sizeof *atoms->at);
    }
    if (!atoms->at) {
        perror("atoms");
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        exit(EXIT_FAILURE);
    }
    atoms->count = count;
}

static void add(struct atoms *atoms, struct atom atom)
{
    resize(atoms, atoms->count + 1);
    atoms->at[atoms->count - 1] = atom;
}

static int owner_at(const double *position)
{
    return (int)(position[0] / BOX * ranks) % ranks;
}

/* A side is -1 or 1. */
static int neighbour(int side)
{
    return (rank + side + ranks) % ranks;
}

/* The shortest way in the periodic box. */
static double wrap(double distance)
{
    return distance - BOX * rint(distance / BOX);
}

static void make_crystal(struct atoms *own)
{
    resize(own, 0);
    for (int id = 0; id < ATOMS; id++) {
        struct atom atom = {.id = id};
        for (int axis = 0, rest = id; axis < 3; axis++, rest /= EDGE) {
            atom.position[axis] = 1 + SPACING * (rest % EDGE);
            atom.velocity[axis] = sin(id * id + axis);
        }
        if (owner_at(atom.position) == rank)
            add(own, atom);
    }
}

/* Sends `out` to one side and empties it, and adds to `in` what comes from the other. */
static void pass(int side, struct atoms *out, struct atoms *in)
{
    int to = neighbour(side), from = neighbour(-side), size = sizeof(struct atom);
    int before = in->count, coming;
    MPI_Sendrecv(&out->count, 1, MPI_INT, to, 0, &coming, 1, MPI_INT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    resize(in, before + coming);
    MPI_Sendrecv(out->at, out->count * size, MPI_BYTE, to, 0, in->at + before, coming * size,
                 MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    out->count = 0;
}

/* Hands the atoms that have left the slab to their new owners. */
static void migrate(struct atoms *own)
{
    struct atoms leaving = {0};
    for (int side = -1; side <= 1; side += 2) {
        int staying = 0;
        for (int i = 0; i < own->count; i++)
            if (owner_at(own->at[i].position) == neighbour(side))
                add(&leaving, own->at[i]);
            else
                own->at[staying++] = own->at[i];
        own->count = staying;
        pass(side, &leaving, own);
    }
    free(leaving.at);
}

static int by_id(const void *left, const void *right)
{
    const struct atom *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* If slabs are thinner than the cutoff, ghosts are passed on for several hops. With `near` in the
 * order of the ids, no sum of forces depends on the number of ranks. */
static void find_ghosts(struct slab *slab)
{
    double width = BOX / ranks, reach = 1.001 * CUTOFF; /* rounding must lose no ghost */
    struct atoms *near = &slab->near, going = {0};
    resize(near, slab->own.count);
    memcpy(near->at, slab->own.at, near->count * sizeof *near->at);
    for (int side = -1; side <= 1; side += 2) {
        double middle = (neighbour(side) + 0.5) * width;
        int first = 0, end = slab->own.count; /* of the atoms to pass on */
        for (int hop = 0; hop * width < reach; hop++) {
            for (int i = first; i < end; i++)
                if (fabs(wrap(near->at[i].position[0] - middle)) < width / 2 + reach)
                    add(&going, near->at[i]);
            first = near->count;
            pass(side, &going, near);
            end = near->count;
        }
    }
    free(going.at);
    qsort(near->at, near->count, sizeof *near->at, by_id);
}

static double pair_energy(double distance2)
{
    double inverse6 = 1 / (distance2 * distance2 * distance2);
    return 4 * inverse6 * (inverse6 - 1);
}

/* Returns the atom's half of the energy of its pairs. */
static double find_force(struct atom *atom, const struct atoms *near)
{
    double energy = 0;
    atom->force[0] = atom->force[1] = atom->force[2] = 0;
    for (const struct atom *other = near->at; other < near->at + near->count; other++) {
        /* On one or two ranks, an atom can come in from both sides. */
        bool is_repeated = other > near->at && other->id == other[-1].id;
        double apart[3], distance2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            apart[axis] = wrap(atom->position[axis] - other->position[axis]);
            distance2 += apart[axis] * apart[axis];
        }
        if (is_repeated || other->id == atom->id || distance2 >= CUTOFF * CUTOFF)
            continue;
        double inverse6 = 1 / (distance2 * distance2 * distance2);
        for (int axis = 0; axis < 3; axis++)
            atom->force[axis] += 24 * inverse6 * (2 * inverse6 - 1) / distance2 * apart[axis];
        energy += (pair_energy(distance2) - pair_energy(CUTOFF * CUTOFF)) / 2;
    }
    return energy;
}

/* One step of velocity Verlet. */
static void advance(struct slab *slab)
{
    struct atoms *own = &slab->own;
    for (struct atom *atom = own->at; atom < own->at + own->count; atom++)
        for (int axis = 0; axis < 3; axis++) {
            atom->velocity[axis] += TIME_STEP / 2 * atom->force[axis];
            atom->position[axis] += TIME_STEP * atom->velocity[axis];
            atom->position[axis] -= BOX * floor(atom->position[axis] / BOX);
        }
    migrate(own);
    find_ghosts(slab);
    for (struct atom *atom = own->at; atom < own->at + own->count; atom++) {
        find_force(atom, &slab->near);
        for (int axis = 0; axis < 3; axis++)
            atom->velocity[axis] += TIME_STEP / 2 * atom->force[axis];
    }
}

/* Also brings the forces up to date. The atoms' energies are added as integers, so the order of the
 * sum makes no difference. */
static double total_energy(struct slab *slab)
{
    const double unit = 0x1p-40;
    long long own = 0, total = 0;
    find_ghosts(slab);
    for (struct atom *atom = slab->own.at; atom < slab->own.at + slab->own.count; atom++) {
        double energy = find_force(atom, &slab->near);
        for (int axis = 0; axis < 3; axis++)
            energy += atom->velocity[axis] * atom->velocity[axis] / 2;
        own += llround(energy / unit);
    }
    MPI_Allreduce(&own, &total, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);
    return (double)total * unit;
}

static void owners(sion_int64 rows, const void *positions, int *owner, void *context)
{
    (void)context;
    for (sion_int64 i = 0; i < rows; i++)
        owner[i] = owner_at((const double *)positions + 3 * i);
}

/* Saves and restores. A restore tells each rank how many atoms lie in the slab that it has now. */
static void state(int sid, void *context)
{
    struct slab *slab = context;
    sion_value(sid, "initial_energy", SION_TYPE_FLOAT64, 1, &slab->initial_energy);
    sion_int64 count = sion_rows_by_owner(sid, "atoms", slab->own.count, "position",
                                          SION_TYPE_FLOAT64, 3, owners, NULL);
    if (count < 0)
        return;
    resize(&slab->own, (int)count);
    struct atom *first = slab->own.at;
    sion_column(sid, "atoms", "id", SION_TYPE_INT64, 1, &first->id, sizeof *first);
    sion_column(sid, "atoms", "position", SION_TYPE_FLOAT64, 3, first->position, sizeof *first);
    sion_column(sid, "atoms", "velocity", SION_TYPE_FLOAT64, 3, first->velocity, sizeof *first);
    sion_column(sid, "atoms", "force", SION_TYPE_FLOAT64, 3, first->force, sizeof *first);
}

/* After any failure the close fails too, and the library has said on stderr what went wrong. */
static bool run(const char *folder, const char *words, sion_int64 last)
{
    struct slab slab = {0};
    make_crystal(&slab.own);
    slab.initial_energy = total_energy(&slab);

    int series = sion_series_open_mpi(folder, words, MPI_COMM_WORLD);
    sion_int64 step = 0;
    int restored = sion_series_restore(series, state, &slab, &step);
    if (restored == 1 && rank == 0)
        printf("resuming after step %lld on %d ranks\n", (long long)step, ranks);
    while (restored >= 0 && step < last) { /* a failed restore may leave atoms anywhere */
        advance(&slab);
        step++;
        if (sion_series_step(series, step, step == last))
            break;
    }
    bool ok = sion_series_close(series);

    double energy = ok ? total_energy(&slab) : 0;
    if (ok && rank == 0)
        printf("step %lld: the energy was %.6f and is %.6f\n", (long long)step, slab.initial_energy,
               energy);
    free(slab.own.at);
    free(slab.near.at);
    return ok;
}

/* 0 unless the text is a number of 1 to 18 digits. */
static sion_int64 count_in(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return text[digits] || digits > 18 ? 0 : strtoll(text, NULL, 10);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool ok =
        (argc == 4 || argc == 5) && count_in(argv[2]) && count_in(argv[3]) && ranks <= MOST_RANKS;
    if (ok) {
        const char *more = argc == 5 ? argv[4] : "";
        char words[strlen(more) + 32];
        snprintf(words, sizeof words, "steps=%lld,%s", (long long)count_in(argv[3]), more);
        ok = run(argv[1], words, count_in(argv[2]));
    } else if (rank == 0) {
        fprintf(stderr, "usage: atoms FOLDER STEPS INTERVAL [WORDS], on at most %d ranks\n",
                MOST_RANKS);
    }
    MPI_Finalize();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
