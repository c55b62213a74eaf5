/* A warm Lennard-Jones cluster moves in a periodic box. A rank owns the atoms in its slab of the
 * box, so ranks hold different and changing numbers of them, or none. A checkpoint is a list of
 * records with named members, and restarts on any number of ranks.
 *
 *     mpicc atoms.c $(sionconfig --mpi --cflags) $(sionconfig --mpi --libs) -lm -o atoms
 *     mpirun -n 4 ./atoms drop 1000 100 milestone=500 */
#include <math.h>
#include <mpi.h>
#include <sion_series.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { EDGE = 6, ATOMS = EDGE * EDGE * EDGE };
static const double BOX = 10, SPACING = 1.1, CUTOFF = 2.5, TIME_STEP = 0.004;

struct atom {
    sion_int64 id;
    double position[3], velocity[3], force[3];
};

static struct atom mine[ATOMS], all[ATOMS];
static int owned, rank, ranks;
static double initial_energy;

/* The library has already said on stderr what went wrong. */
static void require(bool ok)
{
    if (ok)
        return;
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    exit(EXIT_FAILURE);
}

static void make_crystal(void)
{
    for (owned = 0; owned < ATOMS; owned++) {
        mine[owned].id = owned;
        for (int axis = 0, rest = owned; axis < 3; axis++, rest /= EDGE) {
            mine[owned].position[axis] = 1 + SPACING * (rest % EDGE);
            mine[owned].velocity[axis] = sin(owned * owned + axis);
        }
    }
}

/* Every rank learns of all atoms, and keeps those in its slab. A larger program would talk to its
 * neighbours only. With `all` in the order of the ids, no force depends on the number of ranks. */
static void migrate(void)
{
    static struct atom gathered[ATOMS];
    int bytes = owned * (int)sizeof *mine, sizes[ranks], offsets[ranks];
    MPI_Allgather(&bytes, 1, MPI_INT, sizes, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < ranks; i++)
        offsets[i] = i ? offsets[i - 1] + sizes[i - 1] : 0;
    MPI_Allgatherv(mine, bytes, MPI_BYTE, gathered, sizes, offsets, MPI_BYTE, MPI_COMM_WORLD);

    owned = 0;
    for (const struct atom *atom = gathered; atom < gathered + ATOMS; atom++) {
        all[atom->id] = *atom;
        if ((int)(atom->position[0] / BOX * ranks) % ranks == rank)
            mine[owned++] = *atom;
    }
}

static double pair_energy(double distance2)
{
    double inverse6 = 1 / (distance2 * distance2 * distance2);
    return 4 * inverse6 * (inverse6 - 1);
}

/* Returns the atom's half of the energy of its pairs. */
static double find_force(struct atom *atom)
{
    double energy = 0;
    atom->force[0] = atom->force[1] = atom->force[2] = 0;
    for (const struct atom *other = all; other < all + ATOMS; other++) {
        double apart[3], distance2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            apart[axis] = atom->position[axis] - other->position[axis];
            apart[axis] -= BOX * rint(apart[axis] / BOX);
            distance2 += apart[axis] * apart[axis];
        }
        if (other->id == atom->id || distance2 >= CUTOFF * CUTOFF)
            continue;
        double inverse6 = 1 / (distance2 * distance2 * distance2);
        for (int axis = 0; axis < 3; axis++)
            atom->force[axis] += 24 * inverse6 * (2 * inverse6 - 1) / distance2 * apart[axis];
        energy += (pair_energy(distance2) - pair_energy(CUTOFF * CUTOFF)) / 2;
    }
    return energy;
}

/* One step of velocity Verlet. */
static void advance(void)
{
    for (struct atom *atom = mine; atom < mine + owned; atom++)
        for (int axis = 0; axis < 3; axis++) {
            atom->velocity[axis] += TIME_STEP / 2 * atom->force[axis];
            atom->position[axis] += TIME_STEP * atom->velocity[axis];
            atom->position[axis] -= BOX * floor(atom->position[axis] / BOX);
        }
    migrate();
    for (struct atom *atom = mine; atom < mine + owned; atom++) {
        find_force(atom);
        for (int axis = 0; axis < 3; axis++)
            atom->velocity[axis] += TIME_STEP / 2 * atom->force[axis];
    }
}

/* Also brings the forces up to date. */
static double total_energy(void)
{
    double own = 0, total = 0;
    migrate();
    for (struct atom *atom = mine; atom < mine + owned; atom++) {
        own += find_force(atom);
        for (int axis = 0; axis < 3; axis++)
            own += atom->velocity[axis] * atom->velocity[axis] / 2;
    }
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return total;
}

/* With these, HDF5 and NumPy see a structure, and not 80 bytes. */
static void name_members(int sid)
{
    sion_record_member(sid, "atoms", "id", SION_TYPE_INT64, 1, offsetof(struct atom, id));
    sion_record_member(sid, "atoms", "position", SION_TYPE_FLOAT64, 3,
                       offsetof(struct atom, position));
    sion_record_member(sid, "atoms", "velocity", SION_TYPE_FLOAT64, 3,
                       offsetof(struct atom, velocity));
    sion_record_member(sid, "atoms", "force", SION_TYPE_FLOAT64, 3, offsetof(struct atom, force));
}

/* In a list, nobody needs to know how many atoms the others have. A write that fails makes the end
 * fail on all ranks, so only the end needs a check. */
static void save(int series, sion_int64 step)
{
    int sid = sion_series_begin(series, step);
    require(sid >= 0);
    sion_list_write(sid, "atoms", SION_TYPE_RECORD(sizeof *mine), owned, mine);
    if (rank == 0) {
        name_members(sid);
        sion_attr_write(sid, NULL, "initial_energy", SION_TYPE_FLOAT64, 1, &initial_energy);
    }
    require(sion_series_end(series, sid));
}

/* Each rank reads an equal share, and the next step hands the atoms to their owners. Returns the
 * step. */
static sion_int64 restore_or_start(int series)
{
    sion_box share = {.ndims = 1, .shape = {ATOMS}};
    require(sion_split(ATOMS, ranks, rank, share.start, share.count));
    sion_int64 step = 0;
    int sid;
    while ((sid = sion_series_restart(series, &step)) >= 0) {
        sion_coll_box_read(sid, "atoms", SION_TYPE_RECORD(sizeof *mine), &share, mine);
        if (sion_attr_read(sid, NULL, "initial_energy", SION_TYPE_FLOAT64, 1, &initial_energy) != 1)
            sion_reject(sid, "it has no initial energy");
        if (sion_series_end(series, sid)) {
            if (rank == 0)
                printf("resuming after step %lld on %d ranks\n", (long long)step, ranks);
            owned = (int)share.count[0];
            return step;
        }
    }
    require(sid == SION_SERIES_EMPTY);
    if (rank == 0)
        make_crystal();
    initial_energy = total_energy();
    return 0;
}

static void run(const char *folder, const char *words, sion_int64 last, sion_int64 interval)
{
    int series = sion_series_open_mpi(folder, words, MPI_COMM_WORLD);
    require(series >= 0);
    sion_int64 step = restore_or_start(series);
    for (int due = SION_DUE_NOT; step < last && due != SION_DUE_LAST;) {
        advance();
        step++;
        due = sion_series_due(series);
        if (due > 0 || step % interval == 0 || step == last)
            save(series, step);
    }
    require(sion_series_close(series));
    double energy = total_energy();
    if (rank == 0)
        printf("step %lld: the energy was %.6f and is %.6f\n", (long long)step, initial_energy,
               energy);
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
    bool understood = (argc == 4 || argc == 5) && count_in(argv[2]) && count_in(argv[3]);
    if (understood)
        run(argv[1], argc == 5 ? argv[4] : "", count_in(argv[2]), count_in(argv[3]));
    else if (rank == 0)
        fprintf(stderr, "usage: atoms FOLDER STEPS INTERVAL [WORDS]\n");
    MPI_Finalize();
    return understood ? EXIT_SUCCESS : EXIT_FAILURE;
}
