/* A warm Lennard-Jones cluster moves in a periodic box. A rank owns the atoms in its slab of the
 * box, so ranks hold different and changing numbers of them, or none. The checkpoint is a list of
 * records, and the history has the kinetic and the potential energy of each step.
 *
 *   mpicc atoms.c ../job/job.c $(sionconfig --mpi --cflags) $(sionconfig --mpi --libs) -lm -o atoms
 *   mpirun -n 4 ./atoms drop 1000 100 */
#include "../job/job.h"

#include <math.h>
#include <stdlib.h>

enum { EDGE = 6, ATOMS = EDGE * EDGE * EDGE };
enum { KINETIC, POTENTIAL, ENERGIES };
static const double BOX = 10, SPACING = 1.1, CUTOFF = 2.5, TIME_STEP = 0.004;

struct atom {
    sion_int64 id;
    double position[3], velocity[3], force[3];
};

static struct atom mine[ATOMS], all[ATOMS];
static int owned;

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
static void migrate(const struct job *job)
{
    static struct atom gathered[ATOMS];
    int bytes = owned * (int)sizeof *mine, sizes[job->ranks], offsets[job->ranks];
    MPI_Allgather(&bytes, 1, MPI_INT, sizes, 1, MPI_INT, MPI_COMM_WORLD);
    for (int rank = 0; rank < job->ranks; rank++)
        offsets[rank] = rank ? offsets[rank - 1] + sizes[rank - 1] : 0;
    MPI_Allgatherv(mine, bytes, MPI_BYTE, gathered, sizes, offsets, MPI_BYTE, MPI_COMM_WORLD);

    owned = 0;
    for (const struct atom *atom = gathered; atom < gathered + ATOMS; atom++) {
        all[atom->id] = *atom;
        if ((int)(atom->position[0] / BOX * job->ranks) % job->ranks == job->rank)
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

/* One step of velocity Verlet. Adds this rank's share to the energies. */
static void advance(const struct job *job, double *energies)
{
    for (struct atom *atom = mine; atom < mine + owned; atom++)
        for (int axis = 0; axis < 3; axis++) {
            atom->velocity[axis] += TIME_STEP / 2 * atom->force[axis];
            atom->position[axis] += TIME_STEP * atom->velocity[axis];
            atom->position[axis] -= BOX * floor(atom->position[axis] / BOX);
        }
    migrate(job);
    for (struct atom *atom = mine; atom < mine + owned; atom++) {
        energies[POTENTIAL] += find_force(atom);
        for (int axis = 0; axis < 3; axis++) {
            atom->velocity[axis] += TIME_STEP / 2 * atom->force[axis];
            energies[KINETIC] += atom->velocity[axis] * atom->velocity[axis] / 2;
        }
    }
}

static void start_afresh(const struct job *job)
{
    if (job->rank == 0)
        make_crystal();
    migrate(job);
    for (int i = 0; i < owned; i++)
        find_force(&mine[i]);
}

/* In a list, nobody needs to know how many atoms the others have. */
static void save(struct job *job)
{
    int sid = job_begin_checkpoint(job, owned * (sion_int64)sizeof *mine);
    require(sion_list_write(sid, "atoms", SION_TYPE_RECORD(sizeof *mine), owned, mine));
    job_commit_checkpoint(job, sid);
}

/* Each rank reads an equal share. The next step hands the atoms to their owners. */
static void restore(int sid, const struct job *job)
{
    sion_int64 start, count;
    require(sion_split(ATOMS, job->ranks, job->rank, &start, &count));
    require(sion_array_read(sid, "atoms", &start, NULL, &count, NULL, mine));
    require(sion_parclose(sid));
    owned = (int)count;
}

int main(int argc, char **argv)
{
    struct job job;
    int checkpoint = job_start(&job, argc, argv);
    if (checkpoint >= 0)
        restore(checkpoint, &job);
    else
        start_afresh(&job);

    while (job.step < job.last_step) {
        double shares[ENERGIES] = {0}, energies[ENERGIES] = {0};
        advance(&job, shares);
        MPI_Reduce(shares, energies, ENERGIES, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
        job_log_step(&job, energies, ENERGIES);
        if (job_checkpoint_is_due(&job))
            save(&job);
    }
    job_finish(&job);
    return EXIT_SUCCESS;
}
