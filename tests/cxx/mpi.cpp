/* sion::Series on 3 ranks: other partitions, and exceptions on one rank. */
#include <mpi.h>

#include "check.hpp"

namespace
{

using Point = std::array<double, 3>;
using std::vector;

int rank, ranks;

struct Atom {
    long id;
    double x[3];
    std::string label; /* which is not saved, and makes the struct no record */
};

enum { ATOMS = 100 };

struct Gas {
    vector<Atom> atoms;
    vector<float> pairs;
    vector<int> first_bond = {0}, bonds;
    std::function<int(double)> owner = [](double x) { return int(x) % 2 * 2; };

    void operator()(sion::State &io)
    {
        io.rows_by_owner("atoms", atoms.size(), "x", [&](const Point &x) { return owner(x[0]); });
        io.column("atoms", "id", atoms, &Atom::id);
        io.column("atoms", "x", atoms, &Atom::x);
        io.column("atoms", "pair", pairs, 2);
        io.ragged_column("atoms", "bonds", first_bond, bonds);
    }
};

/* Saves the steps 1 and 2 on the first two ranks. */
void save_gas()
{
    MPI_Comm two;
    MPI_Comm_split(MPI_COMM_WORLD, rank < 2, rank, &two);
    Gas gas;
    for (int id = rank; id < ATOMS; id += 2) {
        gas.atoms.push_back({id, {id / 3.0, 1, 2}, ""});
        gas.bonds.insert(gas.bonds.end(), id % 4, id);
        gas.first_bond.push_back(int(gas.bonds.size()));
        gas.pairs.insert(gas.pairs.end(), {float(id), -float(id)});
    }
    if (rank < 2) {
        sion::Series run("gas", "steps=1", two);
        run.restore(std::ref(gas));
        CHECK(!run.step(1) && run.step(2, true));
    }
    MPI_Comm_free(&two);
    MPI_Barrier(MPI_COMM_WORLD);
}

void rows_go_to_their_owners()
{
    Gas gas;
    gas.atoms.resize(5);
    CHECK(sion::Series("gas", "", MPI_COMM_WORLD).restore(std::ref(gas)) == 2);
    CHECK(gas.atoms.size() == (rank == 0 ? 51U : rank == 1 ? 0U : 49U));
    for (std::size_t i = 0; i < gas.atoms.size(); i++) {
        const Atom &it = gas.atoms[i];
        CHECK(gas.owner(it.x[0]) == rank && it.x[0] == double(it.id) / 3 && it.x[2] == 2);
        auto bonds = gas.bonds.begin();
        CHECK(vector<int>(bonds + gas.first_bond[i], bonds + gas.first_bond[i + 1]) ==
              vector<int>(it.id % 4, int(it.id)));
        CHECK(gas.pairs.at(2 * i + 1) == -float(it.id));
    }
    sion::Series("gas", "", MPI_COMM_WORLD).restore([](sion::State &io) {
        auto last = [](const double(&x)[3]) { return x[2]; };
        CHECK(io.rows_by_owner("atoms", 0, "x", last) == (rank == 2 ? ATOMS : 0));
    });
}

void each_rank_gets_its_own_size()
{
    for (int empty = 0; empty < ranks; empty++) {
        vector<short> own(rank == empty ? 0 : rank + 1, short(rank)), saved = own;
        sion::Series run("own" + std::to_string(empty), "", MPI_COMM_WORLD);
        Describe describe = [&](sion::State &io) { io.per_rank("own", own); };
        run.restore(describe);
        run.step(1, true);
        own.assign(9, 9);
        CHECK(run.restore(describe) == 1 && own == saved);
    }
}

/* Rank 1 gets its own exception back, and the others an Error. */
template <class Action> bool fails_all(const char *words, Action action)
{
    return rank == 1 ? throws<std::domain_error>("no luck", action) : throws(words, action);
}

void throw_on_one_rank()
{
    if (rank == 1)
        throw std::domain_error("no luck");
}

void an_exception_fails_a_restore_without_fallback()
{
    enum { BEFORE, IN_OWNER, AFTER };
    for (int where : {BEFORE, IN_OWNER, AFTER}) {
        Gas gas;
        int calls = 0;
        if (where == IN_OWNER)
            gas.owner = [](double) { return throw_on_one_rank(), 0; };
        CHECK(fails_all("no luck", [&] {
            sion::Series("gas", "", MPI_COMM_WORLD).restore([&](sion::State &io) {
                calls++;
                if (where == BEFORE)
                    throw_on_one_rank();
                gas(io);
                if (where == AFTER && io.wait())
                    throw_on_one_rank();
            });
        }));
        CHECK(calls == 1);
    }
}

void an_exception_fails_a_save()
{
    for (const char *words : {"", "background"}) {
        Gas gas;
        CHECK(fails_all("no luck", [&] {
            sion::Series run("unsaved", words, MPI_COMM_WORLD);
            CHECK(run.restore([&](sion::State &io) { throw_on_one_rank(), gas(io); }) == 0);
            run.step(1, true);
        }));
    }
    CHECK(sion::Series("unsaved", "", MPI_COMM_WORLD).restore([](sion::State &) {}) == 0);
}

/* The others wait for rank 1 in a call of their own, so its destructor must not wait for them. */
void an_exception_of_the_solver_reaches_its_handler()
{
    int time = 4;
    Describe describe = [&](sion::State &io) { io.value("time", time); };
    try {
        sion::Series run("left", "background", MPI_COMM_WORLD);
        run.restore(describe);
        run.step(1, true);
        throw_on_one_rank();
        MPI_Barrier(MPI_COMM_WORLD);
    } catch (const std::domain_error &) {
        MPI_Barrier(MPI_COMM_WORLD);
    }
    sion::Series run("left", "", MPI_COMM_WORLD);
    CHECK(run.restore(describe) == 1 && run.step(2, true));
    run.close();
}

} // namespace

/* NOLINTNEXTLINE(bugprone-exception-escape): one that escapes fails the test */
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(ranks == 3);
    save_gas();
    rows_go_to_their_owners();
    each_rank_gets_its_own_size();
    an_exception_fails_a_restore_without_fallback();
    an_exception_fails_a_save();
    an_exception_of_the_solver_reaches_its_handler();
    CHECK(throws("", [] { sion::Series("null", "", MPI_COMM_NULL); }));

    sion::Series outliving("outliving", "background", MPI_COMM_WORLD);
    outliving.restore([](sion::State &io) { io.expect("ranks", ranks); });
    outliving.step(1, true);

    /* Rank 1 leaves for MPI_Finalize, and the others must not wait for its steps for ever. */
    CHECK(fails_all("", [] {
        sion::Series run("deserted", "steps=1", MPI_COMM_WORLD);
        run.restore([](sion::State &) {});
        throw_on_one_rank();
        run.step(1), run.step(2);
    }));
    MPI_Finalize();
    CHECK(outliving.handle() == -1);
}
