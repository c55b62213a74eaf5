/* A container opened by the ranks of a communicator, as a class. It is declared once mpi.h has
 * been included, which sion.h does under SION_MPI. */
#include "sion_cxx_base.hpp"

#if defined(MPI_VERSION) && !defined(SION_SION_CXX_MPI_HPP)
#define SION_SION_CXX_MPI_HPP

#include "sion_mpi.h"

namespace sionlib
{
namespace mpi
{

class SIONFile : public SION_Base
{
  public:
    SIONFile(std::string name, std::string mode = "bw", int num_files = 1, int global_rank = 0,
             MPI_Comm gComm = MPI_COMM_WORLD, MPI_Comm lComm = MPI_COMM_WORLD)
        : SION_Base(name, mode, num_files), global_rank_(global_rank), global_(gComm),
          local_(lComm), new_name_()
    {
    }

    void setLocalCommunicator(MPI_Comm lComm)
    {
        local_ = lComm;
    }
    MPI_Comm getLocalCommunicator() const
    {
        return local_;
    }
    void setGlobalCommunicator(MPI_Comm gComm)
    {
        global_ = gComm;
    }
    MPI_Comm getGlobalCommunicator() const
    {
        return global_;
    }
    void setGlobalRank(int global_rank)
    {
        global_rank_ = global_rank;
    }
    int getGlobalRank() const
    {
        return global_rank_;
    }
    char *getNewSionFileName() const
    {
        return const_cast<char *>(new_name_.c_str());
    }

    void open()
    {
        char *new_name = NULL;
        noteOpened(sion_paropen_mpi(name_.c_str(), mode_.c_str(), &num_files_, global_, &local_,
                                    &chunk_size_, &fs_blk_size_, &global_rank_, NULL, &new_name));
        new_name_ = new_name ? new_name : "";
        std::free(new_name);
    }

    void close()
    {
        noteClosed(sion_parclose_mpi(sid_));
    }

    void ensureFreeSpace(long bytes)
    {
        return_code_ = sion_ensure_free_space(sid_, bytes);
    }
    void endOfFile()
    {
        return_code_ = sion_feof(sid_);
    }

    /* One object, independently of the other ranks. */
    template <class T> void write(T value)
    {
        *this << value;
    }
    template <class T> void read(T *object)
    {
        readWith(sion_fread, object, sizeof(T), 1);
    }

    template <class T> SIONFile &operator<<(const T &value)
    {
        writeWith(sion_fwrite, &value, sizeof value, 1);
        return *this;
    }

    template <class T> SIONFile &operator>>(T &object)
    {
        read(&object);
        return *this;
    }

    /* Collective. */
    template <class T> void write(const T &container, int unit, int length)
    {
        writeWith(sion_coll_fwrite_mpi, container.data(), unit, length);
    }

    template <class T> void read(T *data, int unit, int length)
    {
        readWith(sion_coll_fread_mpi, data, unit, length);
    }

  private:
    int global_rank_;
    MPI_Comm global_, local_;
    std::string new_name_;
};

} // namespace mpi
} // namespace sionlib

#endif
