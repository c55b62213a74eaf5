/* A container opened by one process, as a class. */
#ifndef SION_SION_CXX_SERIAL_HPP
#define SION_SION_CXX_SERIAL_HPP

#include "sion_cxx_base.hpp"

namespace sionlib
{
namespace serial
{

class SIONFile : public SION_Base
{
  public:
    SIONFile(std::string name, std::string mode = "wb", int num_tasks = 1, int num_files = 1,
             sion_int64 *chunk_sizes = NULL, sion_int32 fs_blk_size = -1, int *global_ranks = NULL)
        : SION_Base(name, mode, num_files)
    {
        setNumberOfTasks(num_tasks);
        setChunkSizes(chunk_sizes);
        setFileSystemBlockSize(fs_blk_size);
        setGlobalRanks(global_ranks);
    }

    void open()
    {
        sion_int64 *sizes = chunk_sizes_.given;
        int *ranks = global_ranks_.given;
        if (writes()) {
            makeDefaultTables();
            sizes = getChunkSizes();
            ranks = getGlobalRanks();
        }
        noteOpened(sion_open(getSionFileName(), mode_.c_str(), &num_tasks_, &num_files_, &sizes,
                             &fs_blk_size_, &ranks, NULL));
        if (sid_ >= 0 && !writes()) {
            adopt(chunk_sizes_, sizes);
            adopt(global_ranks_, ranks);
        }
    }

    void openRank()
    {
        int rank = getRank();
        noteOpened(sion_open_rank(getSionFileName(), mode_.c_str(), &chunk_size_, &fs_blk_size_,
                                  &rank, NULL));
    }

    int close()
    {
        noteClosed(sion_close(sid_));
        return return_code_;
    }

    template <class T> void write(T value)
    {
        writeWith(sion_fwrite, &value, sizeof value, 1);
    }

    /* As many bytes as the chunk size of the current rank. */
    template <class T> void write(T *data)
    {
        bool known = getChunkSizes() && getRank() >= 0 && getRank() < num_tasks_;
        writeWith(sion_fwrite, data, 1, known ? getChunkSizes()[getRank()] : -1);
    }

    template <class T> void write(const T &container, int unit, int length)
    {
        writeWith(sion_fwrite, container.data(), unit, length);
    }

    template <class T> SIONFile &operator<<(const T &value)
    {
        writeWith(sion_fwrite, &value, sizeof value, 1);
        return *this;
    }

    template <class T> void read(T *object)
    {
        readWith(sion_fread, object, sizeof(T), 1);
    }

    template <class T> void read(T *data, int unit, int length)
    {
        readWith(sion_fread, data, unit, length);
    }

  private:
    /* As the library reads a mode: blanks, quotes and case do not count. */
    bool writes() const
    {
        std::string word, mode = mode_ + ',';
        for (size_t i = 0; i < mode.size(); i++) {
            int letter = static_cast<unsigned char>(mode[i]);
            if (letter == ',') {
                if (saysWrite(word))
                    return true;
                word.clear();
            } else if (!std::isspace(letter) && letter != '"' && letter != '\'') {
                word += static_cast<char>(std::tolower(letter));
            }
        }
        return false;
    }

    static bool saysWrite(const std::string &word)
    {
        std::string name = word.substr(0, word.find('=')), value = word.substr(name.size());
        if (name == "w" || name == "wb" || name == "bw")
            return true;
        bool off =
            value == "=" || value == "=no" || value == "=off" || value == "=false" || value == "=0";
        return !off && (name == "a" || name == "ab" || name == "ba" || name == "append");
    }

    void makeDefaultTables()
    {
        chunk_sizes_.own.assign(static_cast<size_t>(std::max(num_tasks_, 0)), chunk_size_);
        global_ranks_.own.clear();
        for (int task = 0; task < num_tasks_; task++)
            global_ranks_.own.push_back(task);
    }

    /* Takes over the array that sion_open allocates for a reader who gave none. */
    template <class T> void adopt(Table<T> &table, T *array)
    {
        if (array == table.given)
            return;
        table.own.assign(array, array + num_tasks_);
        std::free(array);
    }
};

} // namespace serial
} // namespace sionlib

#endif
