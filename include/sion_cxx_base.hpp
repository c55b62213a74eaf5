/* What the file classes share: the arguments of an open, its handle, and the queries.
 * An object does not own its handle. Copies share it, and no destructor closes it.
 * Programs check only the close of `file << a << b`, so a failure is remembered until then. */
#ifndef SION_SION_CXX_BASE_HPP
#define SION_SION_CXX_BASE_HPP

#include "sion_cxx_common.hpp"

class SION_Base
{
  public:
    explicit SION_Base(const std::string &name = "", const std::string &mode = "",
                       int num_files = 1)
        : name_(name), mode_(mode), num_files_(num_files), num_tasks_(1), rank_(SION_CURRENT_RANK),
          chunk_size_(2 * 1024 * 1024), fs_blk_size_(SION_AUTOMATIC), sid_(SION_ID_NOT_VALID),
          return_code_(SION_NOT_SUCCESS), items_read_(0), failure_()
    {
    }

    void setMode(std::string mode)
    {
        mode_ = mode;
    }
    std::string getMode() const
    {
        return mode_;
    }
    void setNumberOfFiles(int num_files)
    {
        num_files_ = num_files;
    }
    int getNumberOfFiles() const
    {
        return num_files_;
    }
    void setNumberOfTasks(int num_tasks)
    {
        num_tasks_ = num_tasks;
    }
    int getNumberOfTasks() const
    {
        return num_tasks_;
    }
    void setRank(int rank)
    {
        rank_ = rank;
    }
    int getRank() const
    {
        return rank_ == SION_CURRENT_RANK ? 0 : rank_;
    }
    void setChunkSize(sion_int64 chunk_size)
    {
        chunk_size_ = chunk_size;
    }
    sion_int64 getChunkSize() const
    {
        return chunk_size_;
    }
    void setFileSystemBlockSize(sion_int32 fs_blk_size)
    {
        fs_blk_size_ = fs_blk_size;
    }
    sion_int32 getFileSystemBlockSize() const
    {
        return fs_blk_size_;
    }

    /* These arrays stay the program's. Without them, a serial open provides its own. */
    void setChunkSizes(sion_int64 *chunk_sizes)
    {
        chunk_sizes_.given = chunk_sizes;
    }
    sion_int64 *getChunkSizes() const
    {
        return chunk_sizes_.get();
    }
    void setGlobalRanks(int *global_ranks)
    {
        global_ranks_.given = global_ranks;
    }
    int *getGlobalRanks() const
    {
        return global_ranks_.get();
    }

    char *getSionFileName() const
    {
        return const_cast<char *>(name_.c_str());
    }
    int getSid() const
    {
        return sid_;
    }
    int getReturnCode() const
    {
        return return_code_;
    }
    int getNumberOfSuccessfulReadElements() const
    {
        return items_read_;
    }

    int getFileEndianness() const
    {
        return sion_get_file_endianness(sid_);
    }
    sion_int64 getBytesWritten() const
    {
        return sion_get_bytes_written(sid_);
    }
    sion_int64 getBytesRead() const
    {
        return sion_get_bytes_read(sid_);
    }
    sion_int64 getBytesAvailInBlock() const
    {
        return sion_bytes_avail_in_block(sid_);
    }
    sion_int64 getBytesAvailInChunk() const
    {
        return sion_bytes_avail_in_chunk(sid_);
    }
    sion_int64 getPosition() const
    {
        return sion_get_position(sid_);
    }

    /* Resumes the stream that setRank chose, or else the current one. */
    void seek()
    {
        return_code_ = sion_seek(sid_, rank_, SION_CURRENT_CHUNK, SION_CURRENT_POS);
        failure_.noteIf(return_code_ != SION_SUCCESS);
    }

  protected:
    /* An entry per task: the program's array if it gave one, or else the object's. */
    template <class T> struct Table {
        T *given;
        std::vector<T> own;

        Table() : given(NULL), own()
        {
        }
        T *get() const
        {
            return given || own.empty() ? given : const_cast<T *>(&own[0]);
        }
    };

    /* Whether a call on the handle has failed. Copies share it, as they do the handle. */
    class Failure
    {
      public:
        Failure() : record_(new Record())
        {
            record_->owners = 1;
        }
        Failure(const Failure &other) : record_(other.record_)
        {
            __sync_add_and_fetch(&record_->owners, 1);
        }
        Failure &operator=(Failure other)
        {
            std::swap(record_, other.record_);
            return *this;
        }
        ~Failure()
        {
            if (__sync_sub_and_fetch(&record_->owners, 1) == 0)
                delete record_;
        }
        void noteIf(bool failed)
        {
            if (failed)
                record_->happened = true;
        }
        bool happened() const
        {
            return record_->happened;
        }

      private:
        struct Record {
            int owners;
            bool happened;
        } * record_;
    };

    typedef size_t Writer(const void *, size_t, size_t, int);
    typedef size_t Reader(void *, size_t, size_t, int);

    void writeWith(Writer *call, const void *data, sion_int64 unit, sion_int64 length)
    {
        bool valid = unit >= 0 && length >= 0;
        size_t items = call(data, count(unit, valid), count(length, valid), sid_);
        failure_.noteIf(!valid || (unit > 0 && items != static_cast<size_t>(length)));
        return_code_ = asInt(items);
    }

    /* The end of the stream is no failure, and the C close remembers damage by itself. */
    void readWith(Reader *call, void *data, sion_int64 unit, sion_int64 length)
    {
        bool valid = unit >= 0 && length >= 0;
        return_code_ = items_read_ =
            asInt(call(data, count(unit, valid), count(length, valid), sid_));
        failure_.noteIf(!valid);
    }

    void noteOpened(int sid)
    {
        return_code_ = sid_ = sid;
        failure_ = Failure();
    }

    void noteClosed(int result)
    {
        return_code_ = failure_.happened() ? SION_NOT_SUCCESS : result;
        sid_ = SION_ID_NOT_VALID;
    }

    std::string name_, mode_;
    int num_files_, num_tasks_, rank_;
    sion_int64 chunk_size_;
    sion_int32 fs_blk_size_;
    Table<sion_int64> chunk_sizes_;
    Table<int> global_ranks_;
    int sid_, return_code_, items_read_;

  private:
    /* Invalid counts become ones that the C call refuses, so that it knows of the failure too. */
    static size_t count(sion_int64 n, bool valid)
    {
        return static_cast<size_t>(valid ? n : -1);
    }
    static int asInt(size_t items)
    {
        return items > INT_MAX ? INT_MAX : static_cast<int>(items);
    }

    Failure failure_;
};

#endif
