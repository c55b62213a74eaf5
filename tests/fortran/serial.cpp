/* The serial class, in the oldest C++ and without MPI. */
#undef NDEBUG
#include <cassert>

#include <sion_cxx.h>
#include <sion_cxx_omp.hpp>
#include <sion_cxx_ompi.hpp>

using sionlib::serial::SIONFile;

static void the_defaults_are_enough()
{
    SIONFile file("defaults.sion");
    assert(file.getSid() == -1);
    file.open();
    file << 7 << 2.5;
    file.write('x');
    file.write(std::string("abc"), 1, 3);
    assert(file.getBytesWritten() == 16 && file.getFileSystemBlockSize() > 0);
    assert(file.close() == SION_SUCCESS);

    int whole = 0;
    double real = 0;
    char text[10] = "";
    file.setMode("rb");
    file.open();
    file.read(&whole);
    file.read(&real);
    file.read(text, 1, 9);
    assert(whole == 7 && real == 2.5 && std::string(text) == "xabc");
    assert(file.getNumberOfSuccessfulReadElements() == 4 && file.getBytesRead() == 16);
    assert(file.close() == SION_SUCCESS);
}

static void the_constructor_lays_out_the_container()
{
    sion_int64 sizes[] = {4, 8};
    int labels[] = {5, 6};
    SIONFile writer("layout.sion", "wb", 2, 1, sizes, 4, labels);
    writer.open();
    writer.write("zero");
    writer.setRank(1);
    writer.seek();
    writer.write("12345678");
    assert(writer.close() == SION_SUCCESS);

    SIONFile reader("layout.sion", "rb");
    reader.open();
    assert(reader.getNumberOfTasks() == 2 && reader.getFileSystemBlockSize() == 4);
    assert(reader.getChunkSizes()[1] == 8 && reader.getGlobalRanks()[1] == 6);
    assert(reader.getBytesAvailInChunk() == 4);
    assert(reader.close() == SION_SUCCESS);

    reader.setRank(1);
    reader.openRank();
    assert(reader.getChunkSize() == 8 && reader.getBytesAvailInBlock() == 8);
    assert(reader.close() == SION_SUCCESS);
}

static void a_copy_outlives_its_original()
{
    SIONFile *original = new SIONFile("layout.sion", "rb");
    original->open();
    SIONFile copy(*original);
    delete original;
    assert(copy.getSionFileName() == std::string("layout.sion") && copy.getGlobalRanks()[0] == 5);
    assert(copy.close() == SION_SUCCESS);
}

static void a_failed_open_is_reported()
{
    SIONFile file("absent.sion", "rb");
    file.open();
    assert(file.getSid() == -1 && file.getReturnCode() == -1 && !file.getChunkSizes());
}

static void a_failure_is_remembered_until_the_close()
{
    const std::string large(9, 'x');
    sion_int64 size = 8;
    SIONFile file("failure.sion", "wb", 1, 1, &size, 8);
    for (int mistake = 0; mistake < 4; mistake++) {
        file.open();
        if (mistake == 0)
            file.write(large, 1, 9);
        if (mistake == 1)
            SIONFile(file).write(large, 1, 9);
        if (mistake == 2)
            file.write(large, 1, -1);
        if (mistake == 3) {
            file.setRank(5);
            file.seek();
        }
        assert((file << 7).getReturnCode() == 1);
        assert(file.close() == SION_NOT_SUCCESS && file.getReturnCode() == SION_NOT_SUCCESS);
    }

    file.open();
    file.write(large, 0, 9);
    file.write(large, 9, 0);
    assert((file << 7).close() == SION_SUCCESS);

    int value = 0;
    file.setMode("rb");
    file.open();
    file.read(&value, 1, -1);
    assert(file.getNumberOfSuccessfulReadElements() == 0 && value == 0);
    file.read(&value);
    assert(value == 7 && file.close() == SION_NOT_SUCCESS);
}

static void append_takes_a_value()
{
    const char *const modes[] = {"append=yes", "append = 'On',posix", "ba=1"};
    for (int i = 0; i < 3; i++) {
        SIONFile file("history.sion", modes[i]);
        file.open();
        assert((file << i).close() == SION_SUCCESS);
    }

    int values[4] = {0};
    SIONFile file("history.sion", "br,append=no", 0);
    file.open();
    assert(file.getChunkSizes() && file.getChunkSizes()[0] > 0);
    file.read(values, sizeof(int), 4);
    assert(file.getNumberOfSuccessfulReadElements() == 3 && values[2] == 2);
    assert(file.close() == SION_SUCCESS);
}

static void a_series_takes_boxes()
{
    sion_box box = {1, {2}, {0}, {2}, {4}, {1}};
    double field[] = {0, 1, 2, 0};
    int run = sion_series_open("run", "keep=1"), sid = sion_series_begin(run, 5);
    assert(sion_box_write(sid, "u", SION_TYPE_FLOAT64, &box, field));
    assert(sion_series_end(run, sid) && sion_series_close(run));
}

int main()
{
    append_takes_a_value();
    a_series_takes_boxes();
    the_defaults_are_enough();
    the_constructor_lays_out_the_container();
    a_copy_outlives_its_original();
    a_failed_open_is_reported();
    a_failure_is_remembered_until_the_close();
}
