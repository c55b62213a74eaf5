/* Heat flows along the edges of an irregular mesh of triangles, and an edge conducts the better the
 * more has flowed through it. A rank owns the nodes in a sector of the mesh, and has ghosts: copies
 * of the nodes next to them. Kill the program, and start it again on another number of ranks: each
 * node is found by its id, and the run ends with the same bits.
 *
 *     mpicxx mesh.cpp $(sionconfig --mpi --cxx --cflags) $(sionconfig --mpi --cxx --libs) -o mesh
 *     mpirun -n 4 ./mesh web 100 20 keep=3 */
#include <mpi.h>
#include <sion_state.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace
{

const int COLUMNS = 40, ROWS = 30;
const double MOST_CONDUCTANCE = 0.12; /* a node has up to 8 edges; stable up to 1/8 */

int rank, ranks;

/* These three stand in for a mesh generator and a partitioner. The points of a grid are numbered
 * row by row, and each square is cut along one of its diagonals. */
std::uint64_t id_of(int point)
{
    std::uint64_t bits = std::uint64_t(point + 1) * 0x9e3779b97f4a7c15U;
    return (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
}

std::vector<int> points_around(int point)
{
    std::vector<int> around;
    int x = point % COLUMNS, y = point / COLUMNS;
    for (int j = std::max(y - 1, 0); j <= std::min(y + 1, ROWS - 1); j++)
        for (int i = std::max(x - 1, 0); i <= std::min(x + 1, COLUMNS - 1); i++) {
            bool cut_rises = id_of(std::min(y, j) * COLUMNS + std::min(x, i)) >> 63;
            if (i == x || j == y ? i != x || j != y : cut_rises == (i - x == j - y))
                around.push_back(j * COLUMNS + i);
        }
    return around;
}

int owner_of(int point)
{
    int x = point % COLUMNS - COLUMNS / 2, y = point / COLUMNS - ROWS / 2;
    return int((std::atan2(y, x) / std::acos(-1.0) + 1) / 2 * ranks) % ranks;
}

/* The nodes that are exchanged with one other rank: their places, by point. */
struct Border {
    std::map<int, std::size_t> own, ghosts;
};

/* Node i has the edges from first_edge[i] up to first_edge[i + 1]. Ghosts come last. */
struct Mesh {
    std::size_t owned;
    std::vector<std::uint64_t> ids;
    std::vector<double> temperatures;
    std::vector<std::size_t> first_edge;
    std::vector<std::size_t> neighbours; /* for each edge of an owned node, the other's place */
    std::vector<double> conductances;    /* for each edge */
    std::map<int, Border> borders;       /* by rank */
};

Mesh make_mesh()
{
    Mesh mesh;
    std::vector<int> points;
    std::map<int, std::size_t> places;
    auto place_of = [&](int point) -> std::size_t {
        if (places.emplace(point, points.size()).second)
            points.push_back(point);
        return places[point];
    };
    for (int point = 0; point < COLUMNS * ROWS; point++)
        if (owner_of(point) == rank)
            place_of(point);
    mesh.owned = points.size();
    for (std::size_t i = 0; i < mesh.owned; i++)
        for (int other : points_around(points[i])) {
            mesh.neighbours.push_back(place_of(other));
            if (owner_of(other) != rank) {
                mesh.borders[owner_of(other)].own[points[i]] = i;
                mesh.borders[owner_of(other)].ghosts[other] = place_of(other);
            }
        }
    mesh.first_edge.push_back(0);
    for (int point : points) {
        mesh.ids.push_back(id_of(point));
        mesh.temperatures.push_back(point % COLUMNS < 10 ? 100 : 0);
        mesh.first_edge.push_back(mesh.first_edge.back() + points_around(point).size());
    }
    mesh.conductances.assign(mesh.first_edge.back(), MOST_CONDUCTANCE / 2);
    return mesh;
}

/* All ranks take their borders in rising order, so no two wait for each other. */
void update_ghosts(Mesh &mesh)
{
    for (const auto &border : mesh.borders) {
        std::vector<double> out, in(border.second.ghosts.size());
        for (const auto &node : border.second.own)
            out.push_back(mesh.temperatures[node.second]);
        MPI_Sendrecv(out.data(), int(out.size()), MPI_DOUBLE, border.first, 0, in.data(),
                     int(in.size()), MPI_DOUBLE, border.first, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        auto next = in.begin();
        for (const auto &ghost : border.second.ghosts)
            mesh.temperatures[ghost.second] = *next++;
    }
}

void advance(Mesh &mesh)
{
    const std::vector<double> before = mesh.temperatures;
    for (std::size_t i = 0; i < mesh.owned; i++)
        for (std::size_t edge = mesh.first_edge[i]; edge < mesh.first_edge[i + 1]; edge++) {
            double &conductance = mesh.conductances[edge];
            double flow = conductance * (before[mesh.neighbours[edge]] - before[i]);
            mesh.temperatures[i] += flow;
            conductance = std::min(conductance + 0.001 * std::abs(flow), MOST_CONDUCTANCE);
        }
    update_ghosts(mesh);
}

/* The nodes' bits are added as integers, so the order of the sum makes no difference. */
void print_result(long long step, const Mesh &mesh)
{
    std::uint64_t bits, own = 0, sum = 0;
    for (std::size_t i = 0; i < mesh.owned; i++) {
        std::memcpy(&bits, &mesh.temperatures[i], sizeof bits);
        own += bits;
    }
    MPI_Reduce(&own, &sum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        std::printf("step %lld: the mesh's checksum is %016llx\n", step,
                    static_cast<unsigned long long>(sum));
}

void solve(const std::string &folder, const std::string &words, long long last)
{
    Mesh mesh = make_mesh();

    sion::Series run(folder, words, MPI_COMM_WORLD);
    long long step = run.restore([&](sion::State &io) {
        io.expect("most_conductance", MOST_CONDUCTANCE);
        io.rows_by_id("nodes", mesh.owned, mesh.ids); /* a restore fills ghosts too */
        io.column("nodes", "temperature", mesh.temperatures);
        io.ragged_column("nodes", "conductances", mesh.first_edge, mesh.conductances);
    });
    if (step > 0 && rank == 0)
        std::printf("resuming after step %lld on %d ranks\n", step, ranks);
    while (step < last) {
        advance(mesh);
        step++;
        if (run.step(step, step == last))
            break;
    }
    run.close();

    print_result(step, mesh);
}

/* 0 unless the text is a number of 1 to 18 digits. */
long long count_in(const char *text)
{
    std::size_t digits = std::strspn(text, "0123456789");
    return text[digits] || digits > 18 ? 0 : std::strtoll(text, nullptr, 10);
}

} // namespace

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool ok = (argc == 4 || argc == 5) && count_in(argv[2]) && count_in(argv[3]);
    try {
        if (ok)
            solve(argv[1], std::string("steps=") + argv[3] + "," + (argc == 5 ? argv[4] : ""),
                  count_in(argv[2]));
        else if (rank == 0)
            std::fputs("usage: mesh FOLDER STEPS INTERVAL [WORDS]\n", stderr);
    } catch (const sion::Error &) {
        ok = false; /* on all ranks, and the library has said on stderr what went wrong */
    }
    MPI_Finalize();
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
