/* sion::Series in one process, without MPI and beside the classes of SIONlib. */
#include <cstdint>
#include <cstring>
#include <random>
#include <sion_cxx.h>

#include "check.hpp"

namespace
{

using Point = std::array<double, 3>;
using std::vector;

void save(const char *folder, const Describe &describe)
{
    sion::Series run(folder);
    CHECK(run.restore(describe) == 0);
    CHECK(run.step(7, true));
    run.close();
}

void restore(const char *folder, const Describe &describe)
{
    CHECK(sion::Series(folder).restore(describe) == 7);
}

enum class Phase : std::uint16_t { solid, liquid };

struct Padded {
    char kind;
    double mass;
};

struct Values {
    bool flag;
    Phase phase;
    std::complex<float> wave;
    int matrix[2][3];
    Point point;
    Padded record;
    std::string title, note;
    vector<Point> probes;
    vector<long> none, own;
    std::mt19937 generator;

    void operator()(sion::State &io)
    {
        io.value("flag", flag);
        io.value("phase", phase);
        io.value("wave", wave);
        io.value("matrix", matrix);
        io.value("point", sion::span(point.data(), 3));
        io.value("record", record);
        io.value("title", title);
        io.value("probes", probes);
        io.value("none", none);
        io.per_rank("own", own);
        io.per_rank("note", note);
        io.per_rank("generator", generator);
    }
};

void values_come_back_with_their_types_and_sizes()
{
    Values a = {true,       Phase::liquid,  {1, 2}, {{1, 2, 3}, {4, 5, 6}},     {{7, 8, 9}},
                {'k', 2.5}, "Grüße",        "mine", {{{1, 2, 3}}, {{4, 5, 6}}}, {},
                {3, 1, 4},  std::mt19937(5)};
    Values b = Values();
    b.none = {1};
    save("values", std::ref(a));
    restore("values", std::ref(b));
    CHECK(b.flag && b.phase == a.phase && b.wave == a.wave && b.matrix[1][2] == 6);
    CHECK(b.point == a.point && b.record.mass == 2.5 && b.title == a.title && b.note == a.note);
    CHECK(b.probes == a.probes && b.none.empty() && b.own == a.own && b.generator == a.generator);

    restore("values", [](sion::State &io) {
        auto count = [&](const char *name, int type) {
            return sion_attr_read(io.handle(), nullptr, name, type, 0, nullptr);
        };
        CHECK(count("flag", SION_TYPE_BOOL) == 1 && count("phase", SION_TYPE_UINT16) == 1);
        CHECK(count("wave", SION_TYPE_COMPLEX64) == 1 && count("matrix", SION_TYPE_INT32) == 6);
        CHECK(count("title", SION_TYPE_TEXT) == 7 && count("probes", SION_TYPE_FLOAT64) == 6);
        CHECK(io.restoring() && io.has("own") && !io.has("absent"));
        vector<double> widened;
        CHECK(io.value("matrix", widened) && widened == vector<double>{1, 2, 3, 4, 5, 6});
        const char *title = "Grüße";
        CHECK(io.expect("title", "Grüße") && io.expect("title", title) && io.expect("flag", true));
    });
}

void one_exception_lists_all_mismatches()
{
    vector<double> absent(2);
    auto attempt = [&] {
        restore("values", [&](sion::State &io) {
            io.value("absent", absent);
            io.per_rank("flag", absent);
            CHECK(io.rows_by_owner("atoms", 2) == 2);
            io.column("atoms", "x", absent);
            io.expect("title", std::string("other"));
        });
    };
    CHECK(throws("no value absent", attempt) && throws("not \"other\"", attempt));
}

/* Only some compilers can tell where the padding is. */
void padding_is_not_compared()
{
#if defined(__GNUC__) && __GNUC__ >= 11
    Padded records[2];
    auto fill = [&](int padding, double mass) {
        std::memset(records, padding, sizeof records);
        for (Padded &it : records)
            it.kind = 'k', it.mass = mass;
    };
    Describe expect = [&](sion::State &io) { io.expect("records", records); };
    fill(1, 4);
    save("records", [&](sion::State &io) { io.value("records", records); });
    fill(2, 4);
    restore("records", expect);
    fill(1, 5);
    CHECK(throws("is not as expected", [&] { restore("records", expect); }));
#endif
}

void fields_are_checked_against_their_boxes()
{
    vector<float> haloed(20);
    haloed[6] = 1, haloed[13] = 6;
    sion_box with_halo = sion::box({2, std::size_t(3)}, {0, 0}, {2, 3}, 1);
    sion_box packed = sion::box({2, 3}, {0, 0}, {2, 3});
    save("field", [&](sion::State &io) { io.field("u", with_halo, haloed); });
    double plain[2][3] = {};
    restore("field", [&](sion::State &io) { io.field("u", packed, plain); });
    CHECK(plain[0][0] == 1 && plain[1][2] == 6);
    restore("field", [&](sion::State &io) { io.field("u", packed, sion::span(&haloed[0], 6)); });
    CHECK(haloed[5] == 6);
    CHECK(throws("field u has 6 elements, not 20", [&] {
        restore("field", [&](sion::State &io) { io.field("u", with_halo, plain); });
    }));
    CHECK(throws("dimensions", [] { sion::box({2, 3}, {0}, {2, 3}); }));
}

void ragged_columns_are_resized()
{
    vector<int> ids = {5, -9, 2};
    vector<unsigned> offsets = {0, 2, 2, 3};
    vector<Point> corners = {{{1, 2, 3}}, {{4, 5, 6}}, {{7, 8, 9}}};
    vector<float> sizes = {50, -90, 20};
    Describe describe = [&](sion::State &io) {
        io.rows_by_id("cells", ids.size(), vector<long>(ids.begin(), ids.end()));
        io.ragged_column("cells", "corners", offsets, corners);
        io.column("cells", "size", sizes);
    };
    save("ragged", describe);
    ids = {2, 5}, offsets.clear(), corners.clear(), sizes.resize(2);
    restore("ragged", describe);
    CHECK(offsets == vector<unsigned>{0, 1, 3} && corners.size() == 3 && corners[0][0] == 7);
    CHECK(sizes == vector<float>{20, 50});

    restore("ragged", [&](sion::State &io) {
        vector<int> at;
        double flat[12], spare[4] = {};
        CHECK(io.rows_by_owner("cells", 0) == 3);
        io.ragged_column("cells", "corners", at, flat);
        io.column("cells", "size", spare);
        CHECK(io.wait() && at == vector<int>{0, 6, 6, 9} && flat[8] == 9 && spare[2] == 20);
    });
    vector<std::array<double, 2>> pairs;
    CHECK(throws("does not fit the types", [&] {
        restore("ragged", [&](sion::State &io) {
            vector<int> at;
            io.rows_by_id("cells", 2, ids);
            io.ragged_column("cells", "corners", at, pairs);
        });
    }));
    sizes.clear();
    CHECK(throws("cells/size has 0 elements, not 2", [&] { restore("ragged", describe); }));
    corners.pop_back();
    CHECK(throws("cells/corners has 6 elements, not 9", [&] { save("short", describe); }));
    offsets.pop_back();
    CHECK(throws("offsets of column cells/corners", [&] { save("short", describe); }));
    CHECK(throws("has not been named", [&] {
        save("unnamed", [&](sion::State &io) { io.column("cells", "size", sizes); });
    }));
}

/* It cannot be copied, and counts its calls. */
struct Counter {
    std::unique_ptr<int> calls{new int(0)};

    void operator()(sion::State &io)
    {
        io.value("calls", ++*calls);
    }
};

void the_series_keeps_its_function_and_closes_itself()
{
    int number, calls = 0;
    {
        sion::Series first("kept", "steps=100");
        CHECK(first.restore(Counter()) == 0);
        sion::Series run(std::move(first));
        for (int i = 1; i <= 300; i++)
            CHECK(!run.step(i));
        number = run.handle();
    }
    CHECK(!sion_series_close(number));
    sion::Series run("kept");
    CHECK(run.restore([&](sion::State &io) { io.value("calls", calls); }) == 300 && calls == 3);
    run.close();
    run.close();
    CHECK(throws("closed", [&] { run.step(301); }));
}

void failures_throw()
{
    CHECK(throws("keep", [] { sion::Series("bad", "keep=many"); }));
    CHECK(throws("must come before", [] { sion::Series("early").step(1); }));
    sion::Series run("nested");
    run.restore([&](sion::State &) { run.close(); });
    CHECK(throws("cannot restore, save or close", [&] { run.step(1, true); }));
    CHECK(throws("", [&] { run.close(); }));
}

} // namespace

/* NOLINTNEXTLINE(bugprone-exception-escape): one that escapes fails the test */
int main()
{
    values_come_back_with_their_types_and_sizes();
    one_exception_lists_all_mismatches();
    padding_is_not_compared();
    fields_are_checked_against_their_boxes();
    ragged_columns_are_resized();
    the_series_keeps_its_function_and_closes_itself();
    failures_throw();
}
