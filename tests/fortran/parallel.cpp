/* The MPI class, found through mpi.h alone. Needs 2 ranks. */
#undef NDEBUG
#include <cassert>

#include <sion_cxx.h>

#include <mpi.h>

#include <sion_cxx_mpi.hpp>

using sionlib::mpi::SIONFile;

static void write_container(int rank)
{
    std::vector<int> values(3, rank);
    SIONFile file("class.sion", "bw", 2, rank);
    assert(file.getGlobalRank() == rank && file.getChunkSize() == 2 * 1024 * 1024);
    file.open();
    assert(file.getNewSionFileName() == std::string(rank ? "class.sion.000001" : "class.sion"));
    file.ensureFreeSpace(file.getBytesAvailInChunk() + 1);
    assert(file.getReturnCode() == SION_NOT_SUCCESS);
    file << 0.5;
    file.write(rank);
    file.write(values, sizeof(int), 3);
    file.close();
    assert(file.getReturnCode() == SION_SUCCESS);
}

static void read_container(int rank)
{
    double real = 0;
    int values[4] = {-1, -1, -1, -1};
    SIONFile file("class.sion", "br");
    file.open();
    assert(file.getNumberOfFiles() == 2 && file.getGlobalRank() == rank);
    file >> real;
    file.read(&values[0]);
    file.read(&values[1], sizeof(int), 3);
    assert(real == 0.5 && values[0] == rank && values[3] == rank);
    assert(file.getNumberOfSuccessfulReadElements() == 3);
    file.endOfFile();
    assert(file.getReturnCode() == 1);
    file.close();
}

static void a_failure_is_remembered_until_the_close(int rank)
{
    std::vector<char> values(513);
    SIONFile file("failure.sion");
    file.setChunkSize(512);
    file.setFileSystemBlockSize(512);
    file.open();
    file.write(values, 1, rank == 1 ? 513 : 1);
    file << rank;
    assert(file.getReturnCode() == 1);
    file.close();
    assert(file.getReturnCode() == (rank == 1 ? SION_NOT_SUCCESS : SION_SUCCESS));
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    write_container(rank);
    read_container(rank);
    a_failure_is_remembered_until_the_close(rank);
    assert(sion_series_close(sion_series_open_mpi("ranks", "keep=1", MPI_COMM_WORLD)));
    MPI_Finalize();
}
