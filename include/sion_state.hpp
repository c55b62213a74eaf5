/* sion_state.h for C++11 and later; doc/cxx.md shows how. It needs no library of its own.
 *
 * No exception passes through the C library. One from the describing function is caught, fails the
 * checkpoint on all ranks, and is thrown again when the library has returned.
 *
 * The constructor for MPI is declared with the macro SION_MPI, or if mpi.h was included first. */
#ifndef SION_SION_STATE_HPP
#define SION_SION_STATE_HPP

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <cstring>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "sion_state.h"

namespace sion
{

struct Error : std::runtime_error {
    int cause; /* one of the SION_CAUSE_ constants */

    explicit Error(const std::string &message, int why = SION_CAUSE_USAGE)
        : std::runtime_error(message), cause(why)
    {
    }
};

namespace detail
{

/* An item, such as a std::array<double, 3>, is `width` elements. */
template <class T> struct Item {
    using Element = typename std::conditional<std::is_enum<T>::value, std::underlying_type<T>,
                                              std::remove_cv<T>>::type::type;
    static constexpr int width = 1;
};
template <class T, std::size_t N> struct Item<T[N]> : Item<T> {
    static constexpr int width = int(N) * Item<T>::width;
};
template <class T, std::size_t N> struct Item<std::array<T, N>> : Item<T[N]> {
    static_assert(sizeof(std::array<T, N>) == sizeof(T[N]), "this std::array has padding");
};
template <class T, std::size_t N> struct Item<const std::array<T, N>> : Item<std::array<T, N>> {
};

/* Items that lie side by side. `view` makes one of every argument with data. */
template <class T> struct Span : Item<T> {
    T *first;
    sion_int64 count, elements;

    Span(T *at, std::size_t n) : first(at), count(std::int64_t(n)), elements(count * Span::width)
    {
    }

    /* Only values can be text. */
    template <class E = typename Item<T>::Element> static constexpr int type(bool is_value = false)
    {
        static_assert(std::is_trivially_copyable<E>::value && !std::is_pointer<E>::value,
                      "sion stores numbers, trivially copyable structs, and contiguous containers "
                      "of them. For a pointer use sion::span, and for std::vector<bool> bytes");
        return std::is_same<E, bool>::value     ? SION_TYPE_BOOL
               : std::is_same<E, char>::value   ? (is_value ? SION_TYPE_TEXT : SION_TYPE_UINT8)
               : std::is_same<E, float>::value  ? SION_TYPE_FLOAT32
               : std::is_same<E, double>::value ? SION_TYPE_FLOAT64
               : std::is_same<E, std::complex<float>>::value  ? SION_TYPE_COMPLEX64
               : std::is_same<E, std::complex<double>>::value ? SION_TYPE_COMPLEX128
               : !std::is_integral<E>::value || sizeof(E) > 8 ? SION_TYPE_RECORD(sizeof(E))
               : std::is_signed<E>::value                     ? SION_TYPE_INT8 - 1 + int(sizeof(E))
                                          : SION_TYPE_UINT8 - 1 + int(sizeof(E));
    }

    T *to_fill() const
    {
        static_assert(!std::is_const<T>::value, "a restore cannot fill a constant or a temporary");
        return first;
    }
};

/* The second argument is 0, so `long` is the last choice. */
template <class T> Span<T> items(T &object, long)
{
    return {std::addressof(object), 1};
}

template <class T, std::size_t N> Span<T> items(T (&array)[N], int)
{
    return {array, N};
}

template <class Data>
auto items(Data &data, int)
    -> Span<typename std::remove_reference<decltype(data.data()[data.size()])>::type>
{
    return {data.data(), std::size_t(data.size())};
}

inline Span<char> items(std::string &text, int) /* before C++17, its data() is const */
{
    return {&text[0], text.size()};
}

template <class T> Span<T> items(Span<T> span, int)
{
    return span;
}

/* For an argument `Data &&`. A temporary counts as const, so it can be filled only if it is a span.
 */
template <class Data> auto view(const Data &data) -> decltype(detail::items(data, 0))
{
    return detail::items(data, 0);
}

template <class Data> struct IsResizable : std::is_same<Data, std::string> {
};
template <class T, class A> struct IsResizable<std::vector<T, A>> : std::true_type {
};
template <class Data> struct IsResizable<Data &> : IsResizable<Data> {
};

template <class Data> void resize(Data &data, sion_int64 items, std::true_type)
{
    data.resize(std::size_t(items));
}

template <class Data> void resize(Data &, sion_int64, std::false_type)
{
}

inline void check_size(bool fits, const std::string &name, sion_int64 has, sion_int64 needs)
{
    if (!fits)
        throw Error("the buffer of " + name + " has " + std::to_string(has) + " elements, not " +
                    std::to_string(needs));
}

/* Declared for their result: a pointer to the type of a function's or a lambda's parameter. */
template <class R, class A> typename std::add_pointer<A>::type parameter(R (*)(A));
template <class R, class C, class A>
typename std::add_pointer<A>::type parameter(R (C::*)(A) const);
template <class F> auto parameter(const F &) -> decltype(detail::parameter(&F::operator()));

/* Lets a list in braces mix int and size_t. */
struct Index {
    sion_int64 number;

    template <class Integer> Index(Integer it) : number(std::int64_t(it))
    {
        static_assert(!std::is_floating_point<Integer>::value, "a box is made of integers");
    }
};

} // namespace detail

/* Stands in for a container where there is only a pointer. */
template <class T> detail::Span<T> span(T *first, std::size_t count)
{
    return {first, count};
}

/* A rank's box of a global array, in a buffer with `halo` more elements on every side. */
inline sion_box box(const std::vector<detail::Index> &shape,
                    const std::vector<detail::Index> &start,
                    const std::vector<detail::Index> &count, int halo = 0)
{
    if (shape.size() > SION_MAX_DIMS || start.size() != shape.size() ||
        count.size() != shape.size())
        throw Error("the shape, start and count of a box need the same number of dimensions, and "
                    "at most " +
                    std::to_string(SION_MAX_DIMS));
    sion_box it = sion_box();
    it.ndims = int(shape.size());
    for (std::size_t axis = 0; axis < shape.size(); axis++) {
        it.shape[axis] = shape[axis].number;
        it.start[axis] = start[axis].number;
        it.count[axis] = count[axis].number;
        it.memory_shape[axis] = it.count[axis] + halo + halo;
        it.memory_start[axis] = halo;
    }
    return it;
}

/* What a describing function gets. As in C, results need not be checked, and a mismatch throws
 * nothing here, so that one message can list them all. A buffer of the wrong size throws. */
class State
{
    using Name = const std::string &;

  public:
    State(const State &) = delete;

    /* For the calls of the C interface. */
    int handle() const noexcept
    {
        return sid_;
    }

    bool restoring() const noexcept
    {
        return sion_restoring(sid_);
    }

    bool has(Name name) const noexcept
    {
        return sion_has(sid_, name.c_str());
    }

    bool wait() noexcept
    {
        return sion_wait(sid_);
    }

    template <class Data> bool field(Name name, const sion_box &box, Data &&data)
    {
        auto it = detail::view<Data>(data);
        sion_int64 needs = elements_around(box);
        detail::check_size(!needs || it.elements == needs, "field " + name, it.elements, needs);
        return sion_field(sid_, name.c_str(), it.type(), &box, it.to_fill());
    }

    template <class Data> bool value(Name name, Data &&data)
    {
        auto it = resize_as_stored<Data>(name, data, &State::value_size);
        if (!restoring())
            return expect(name, it); /* which saves alike */
        return sion_value(sid_, name.c_str(), it.type(true), it.elements, it.to_fill());
    }

    template <class Data> bool expect(Name name, const Data &data)
    {
        auto it = detail::view(data);
        using T = typename decltype(it)::Element;
        using Bytes = std::array<char, sizeof(T)>;
        if (it.type() > 0 || !it.first || it.count < 0)
            return sion_expect(sid_, name.c_str(), it.type(true), it.elements, it.first);
        /* Values are compared bit for bit, but a struct's padding holds anything. */
        const Bytes *first = reinterpret_cast<const Bytes *>(it.first);
        std::vector<Bytes> copy(first, first + it.elements);
#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding)
        for (Bytes &record : copy) {
            alignas(T) Bytes aligned = record;
            __builtin_clear_padding(reinterpret_cast<T *>(&aligned));
            record = aligned;
        }
#endif
#endif
        return sion_expect(sid_, name.c_str(), it.type(), it.elements, copy.data());
    }

    bool expect(Name name, const char *text)
    {
        return expect(name, std::string(text ? text : ""));
    }

    template <class Data> bool per_rank(Name name, Data &&data)
    {
        auto it = resize_as_stored<Data>(name, data, &State::per_rank_size);
        return sion_per_rank(sid_, name.c_str(), it.type(), it.elements, it.to_fill());
    }

    template <class Ids> bool rows_by_id(Name set, std::size_t owned, const Ids &ids)
    {
        auto it = detail::view(ids);
        static_assert(std::is_integral<typename decltype(it)::Element>::value, "ids are integers");
        std::vector<sion_int64> wide(it.first, it.first + it.count);
        sets_[set] = Set{it.count, false, false};
        return sion_rows_by_id(sid_, set.c_str(), std::int64_t(owned), it.count, wide.data());
    }

    /* These two give this rank's number of rows. After a failure that is still `rows`, so a program
     * can always resize to it. The first shares the rows out evenly. */
    std::size_t rows_by_owner(Name set, std::size_t rows)
    {
        return note_rows(set, rows,
                         sion_rows_by_owner(sid_, set.c_str(), std::int64_t(rows), nullptr, 0, 0,
                                            nullptr, nullptr));
    }

    /* `owner` gives the rank for one row of the column, which has the type of its parameter. */
    template <class Owner>
    std::size_t rows_by_owner(Name set, std::size_t rows, Name column, Owner owner)
    {
        using Row = typename std::remove_pointer<decltype(detail::parameter(owner))>::type;
        using View = detail::Span<Row>;
        using Call = std::pair<Owner &, std::exception_ptr>;
        Call call(owner, nullptr);
        auto owners = [](sion_int64 count, const void *values, int *ranks, void *context) {
            Call &it = *static_cast<Call *>(context);
            try {
                for (sion_int64 i = 0; i < count; i++)
                    ranks[i] = int(it.first(static_cast<const Row *>(values)[i]));
            } catch (...) {
                it.second = std::current_exception();
                std::fill_n(ranks, count, -1); /* which ends the library's call on all ranks */
            }
        };
        sion_int64 count = sion_rows_by_owner(sid_, set.c_str(), std::int64_t(rows), column.c_str(),
                                              View::type(), View::width, owners, &call);
        if (call.second)
            std::rethrow_exception(call.second);
        return note_rows(set, rows, count);
    }

    /* A row is `width` items. */
    template <class Data> bool column(Name set, Name name, Data &&data, int width = 1)
    {
        auto it = fit<Data>(set, name, data, width);
        return sion_column(sid_, set.c_str(), name.c_str(), it.type(), width * it.width,
                           it.to_fill(), 0);
    }

    template <class Rows, class T, class Row>
    bool column(Name set, Name name, Rows &&rows, T Row::*member)
    {
        auto all = fit<Rows>(set, name, rows, 1);
        detail::Span<T> it(all.count ? std::addressof(all.to_fill()->*member) : nullptr, 1);
        return sion_column(sid_, set.c_str(), name.c_str(), it.type(), it.width, it.to_fill(),
                           sizeof *all.first);
    }

    /* Collective. Row i has the items from offsets[i] up to offsets[i + 1]. */
    template <class Offset, class A, class Data>
    bool ragged_column(Name set, Name name, std::vector<Offset, A> &offsets, Data &&data)
    {
        const sion_int64 width = detail::view<Data>(data).width;
        const std::string both = "column " + set + "/" + name;
        offsets_.emplace_back(std::size_t(rows_of(set).count) + 1);
        std::vector<sion_int64> &at = offsets_.back(); /* these count elements */
        if (!restoring() && at.size() > 1) {
            detail::check_size(offsets.size() == at.size(), "the offsets of " + both,
                               std::int64_t(offsets.size()), std::int64_t(at.size()));
            for (std::size_t i = 0; i < at.size(); i++)
                at[i] = std::int64_t(offsets[i]) * width;
        }
        if (sion_ragged_offsets(sid_, set.c_str(), name.c_str(), at.data()) < 0)
            return false;
        if (restoring()) {
            offsets.resize(at.size());
            for (std::size_t i = 0; i < at.size(); i++)
                if (std::int64_t(offsets[i] = Offset(at[i] / width)) * width != at[i])
                    throw Error(both + " does not fit the types of its items and offsets");
            detail::resize(data, at.back() / width, detail::IsResizable<Data>());
        }
        auto it = detail::view<Data>(data);
        detail::check_size(it.elements >= at.back(), both, it.elements, at.back());
        return sion_ragged_column(sid_, set.c_str(), name.c_str(), it.type(), at.data(),
                                  it.to_fill());
    }

  private:
    friend class Series;

    struct Set {
        sion_int64 count;
        bool has_failed, resizes;
    };

    int sid_, rank_;
    std::map<std::string, Set> sets_;
    std::deque<std::vector<sion_int64>>
        offsets_; /* which the library uses until it has filled all */

    State(int sid, int rank) : sid_(sid), rank_(rank)
    {
    }

    /* The size of the box's buffer; or 0 if the box is empty, or so wrong that the library says so.
     */
    static sion_int64 elements_around(const sion_box &box)
    {
        int ndims = (std::max)(0, (std::min)(box.ndims, SION_MAX_DIMS));
        bool is_packed = std::count(box.memory_shape, box.memory_shape + ndims, 0) == ndims;
        double product = ndims == box.ndims;
        for (int i = 0; i < ndims; i++)
            product *= box.count[i] > 0 ? double((is_packed ? box.count : box.memory_shape)[i]) : 0;
        return std::int64_t((std::max)(0.0, (std::min)(product, 1e18)));
    }

    /* `size` gives the stored number of elements and their type, or -1. Bytes must not be taken for
     * as many large records; that is a mismatch. */
    template <class Data, class Size>
    auto resize_as_stored(Name name, Data &data, Size size) -> decltype(detail::view<Data>(data))
    {
        auto it = detail::view<Data>(data);
        int type = it.type();
        bool resizes = detail::IsResizable<Data>::value && restoring() && has(name);
        sion_int64 elements = resizes ? (this->*size)(name.c_str(), type) : -1;
        if (elements >= 0 && (type < 0) == (it.type() < 0))
            detail::resize(data, elements / it.width, detail::IsResizable<Data>());
        return detail::view<Data>(data);
    }

    sion_int64 value_size(const char *name, int &type) const
    {
        for (int i = sion_attr_count(sid_, nullptr); i-- > 0;) {
            const char *other = sion_attr_name(sid_, nullptr, i, &type);
            if (other && !std::strcmp(other, name))
                return sion_attr_read(sid_, nullptr, name, type, 0, nullptr);
        }
        return -1;
    }

    /* Each rank with elements has one box, in the order of the ranks. */
    sion_int64 per_rank_size(const char *name, int &type) const
    {
        sion_box share = sion_box();
        int task = rank_ + 1;
        sion_int64 i = std::min<sion_int64>(sion_box_count(sid_, name), task);
        if (i < 0 || (i && !sion_array_inquire(sid_, name, &type, nullptr, nullptr)))
            return -1;
        while (task > rank_ && i-- > 0)
            if (!sion_box_inquire(sid_, name, i, &share, &task))
                return -1;
        return task == rank_ ? share.count[0] : 0;
    }

    std::size_t note_rows(Name set, std::size_t before, sion_int64 rows)
    {
        sets_[set] = Set{rows < 0 ? 0 : rows, rows < 0, restoring()};
        return rows < 0 ? before : std::size_t(rows);
    }

    const Set &rows_of(Name set) const
    {
        if (!sets_.count(set))
            throw Error("set " + set + " has not been named; its rows come before its columns");
        return sets_.at(set);
    }

    /* Gives a buffer's `width` items for each row of the set. One that cannot be resized may have
     * room to spare. */
    template <class Data>
    auto fit(Name set, Name name, Data &data, int width) -> decltype(detail::view<Data>(data))
    {
        const Set &rows = rows_of(set);
        if (rows.has_failed || width < 1)
            return {nullptr, 0};
        sion_int64 needs = rows.count * width;
        if (rows.resizes)
            detail::resize(data, needs, detail::IsResizable<Data>());
        auto it = detail::view<Data>(data);
        detail::check_size(detail::IsResizable<Data>::value ? it.count == needs : it.count >= needs,
                           "column " + set + "/" + name, it.elements, needs * it.width);
        return {it.first, std::size_t(needs)};
    }
};

/* A series of checkpoints. All calls are collective, and a failure throws on all ranks. */
class Series
{
  public:
    /* For one process. */
    explicit Series(const std::string &folder, const std::string &words = "")
    {
        run_->number = check(sion_series_open(folder.c_str(), words.c_str()));
    }

#if defined(SION_MPI) || defined(MPI_VERSION)
    Series(const std::string &folder, const std::string &words, MPI_Comm comm)
    {
        static thread_local std::map<std::pair<std::string, MPI_Comm>, std::weak_ptr<Run>> opened;
        std::weak_ptr<Run> &last = opened[{folder, comm}];
        if (!last.expired() && last.lock()->is_left)
            last.lock()->close();
        run_->number = check(sion_series_open_mpi(folder.c_str(), words.c_str(), comm));
        last = run_;
        MPI_Comm_rank(comm, &run_->rank);
        MPI_Comm_size(comm, &run_->ranks);

        /* The object often outlives MPI, and MPI_Finalize first deletes the attributes of
         * MPI_COMM_SELF, the newest first. A program that uses only sessions has no such call. */
        auto on_finalize = [](MPI_Comm, int, void *value, void *) -> int {
            std::unique_ptr<std::shared_ptr<Run>> run(static_cast<std::shared_ptr<Run> *>(value));
            (*run)->close();
            return MPI_SUCCESS;
        };
        int has_world = 0, key;
        if (!MPI_Initialized(&has_world) && has_world &&
            !MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr)) {
            MPI_Comm_set_attr(MPI_COMM_SELF, key, new std::shared_ptr<Run>(run_));
            MPI_Comm_free_keyval(&key);
        }
    }
#endif

    Series(Series &&) = default;

    /* Closes, and leaves it to the library to print a failure. But an exception may be this rank's
     * alone, and a close would then wait for the others, and keep the rank from its handler. So
     * that is left to MPI_Finalize, or to the folder's next open. */
    ~Series()
    {
        if (!run_)
            return;
        run_->describe = nullptr;
        run_->is_left = run_->ranks > 1 && !run_->has_failed && exceptions() > exceptions_at_open_;
        if (!run_->is_left)
            run_->close();
    }

    /* For the calls of the C interface; -1 once it is closed. */
    int handle() const noexcept
    {
        return run_ ? run_->number : -1;
    }

    /* Keeps `describe` for the saves. Gives the restored step, or 0 to start afresh. */
    template <class Describe> sion_int64 restore(Describe describe)
    {
        auto kept = std::make_shared<Describe>(std::move(describe)); /* it may not be copyable */
        enter().describe = [kept](State &io) { (*kept)(io); };
        sion_int64 found = 0;
        finish(sion_series_restore(handle(), call, run_.get(), &found));
        return found;
    }

    /* Gives whether it has saved and the program is to stop. */
    bool step(sion_int64 number, bool is_last = false)
    {
        return finish(sion_series_step(enter().number, number, is_last));
    }

    /* Throws if anything has failed. A second close does nothing. */
    void close()
    {
        if (handle() >= 0 && !enter().close())
            check(-1);
    }

  private:
    /* What the library and MPI point to, and so must not move. */
    struct Run {
        int number = -1, rank = 0, ranks = 1;
        bool is_left = false;    /* open, by the destructor */
        bool has_failed = false; /* in the last call, and so on all ranks */
        std::function<void(State &)> describe;
        std::unique_ptr<State> state; /* of the checkpoint that is under way */
        std::exception_ptr thrown;

        bool close() noexcept
        {
            int open = number;
            number = -1;
            return open < 0 || sion_series_close(open);
        }
    };

    std::shared_ptr<Run> run_ = std::make_shared<Run>();
    int exceptions_at_open_ = exceptions();

    /* The library calls again only after damage or a rejection that came before the exception.
     * That is then the cause, and the exception is dropped with its checkpoint. */
    static void call(int sid, void *context) noexcept
    {
        Run &run = *static_cast<Run *>(context);
        run.thrown = nullptr;
        try {
            run.state.reset(new State(sid, run.rank));
            run.describe(*run.state);
        } catch (const std::exception &exception) {
            run.thrown = std::current_exception();
            sion_abandon(sid, exception.what());
        } catch (...) {
            run.thrown = std::current_exception();
            sion_abandon(sid, "the describing function has thrown an exception");
        }
    }

    static int check(int result)
    {
        return result >= 0 ? result : throw Error(sion_last_error(), sion_last_cause());
    }

    Run &enter()
    {
        if (handle() < 0 || run_->state)
            throw Error(handle() < 0 ? "the series is closed"
                                     : "a describing function cannot restore, save or close");
        return *run_;
    }

    /* After a call of the library that may have used the describing function. */
    int finish(int result)
    {
        std::exception_ptr thrown = run_->thrown;
        run_->thrown = nullptr;
        run_->state.reset();
        run_->has_failed = result < 0;
        if (thrown)
            std::rethrow_exception(thrown);
        return check(result);
    }

    static int exceptions() noexcept
    {
#ifdef __cpp_lib_uncaught_exceptions
        return std::uncaught_exceptions();
#else
        return std::uncaught_exception();
#endif
    }
};

} // namespace sion

#endif
