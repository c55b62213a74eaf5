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
#include <cstddef>
#include <exception>
#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "sion_state.h"

namespace sion
{

class Error : public std::runtime_error
{
  public:
    explicit Error(const std::string &message, int cause = SION_CAUSE_USAGE)
        : std::runtime_error(message), cause_(cause)
    {
    }

    /* One of the SION_CAUSE_ constants. */
    int cause() const noexcept
    {
        return cause_;
    }

  private:
    int cause_;
};

namespace detail
{

/* ---- Types. An item, such as a std::array<double, 3>, is `width` elements of one `type`. */

template <class T, bool = std::is_enum<T>::value> struct Number {
    using type = T;
};
template <class T> struct Number<T, true> : std::underlying_type<T> {
};

template <class T> constexpr int type_of()
{
    return std::is_same<T, bool>::value                   ? SION_TYPE_BOOL
           : std::is_same<T, char>::value                 ? SION_TYPE_TEXT
           : std::is_same<T, float>::value                ? SION_TYPE_FLOAT32
           : std::is_same<T, double>::value               ? SION_TYPE_FLOAT64
           : std::is_same<T, std::complex<float>>::value  ? SION_TYPE_COMPLEX64
           : std::is_same<T, std::complex<double>>::value ? SION_TYPE_COMPLEX128
           : std::is_integral<T>::value && sizeof(T) <= 8
               ? (std::is_signed<T>::value ? SION_TYPE_INT8 : SION_TYPE_UINT8) - 1 + int(sizeof(T))
               : -int(sizeof(T));
}

template <class T> struct Item {
    static_assert(std::is_trivially_copyable<T>::value && !std::is_pointer<T>::value &&
                      !std::is_member_pointer<T>::value,
                  "sion stores numbers, trivially copyable structs, and contiguous containers of "
                  "them. Give a pointer with its count. For std::vector<bool>, use bytes");
    using Element = T;
    static constexpr int type = type_of<typename Number<T>::type>();
    static constexpr int width = 1;
};
template <class T, std::size_t N> struct Item<T[N]> : Item<typename std::remove_const<T>::type> {
    static constexpr int width = int(N) * Item<typename std::remove_const<T>::type>::width;
};
template <class T, std::size_t N> struct Item<std::array<T, N>> : Item<T[N]> {
    static_assert(sizeof(std::array<T, N>) == sizeof(T[N]), "this std::array has padding");
};

template <class T> using ItemOf = Item<typename std::remove_const<T>::type>;

/* Only values can be text. */
template <class T> constexpr int array_type()
{
    return ItemOf<T>::type == SION_TYPE_TEXT ? SION_TYPE_UINT8 : ItemOf<T>::type;
}

template <class T> sion_int64 elements_in(std::size_t items)
{
    return static_cast<sion_int64>(items) * ItemOf<T>::width;
}

template <class T> void *to_fill(T *data)
{
    static_assert(!std::is_const<T>::value, "a restore cannot fill what is const; see expect");
    return data;
}

/* Values are compared bit for bit, but a struct's padding holds anything. */
template <class T> std::vector<char> without_padding(const T *items, std::size_t count)
{
    const char *first = reinterpret_cast<const char *>(items);
    std::vector<char> bytes(first, first + count * sizeof(T));
#ifdef __has_builtin
#if __has_builtin(__builtin_clear_padding)
    for (auto at = bytes.begin(); at != bytes.end(); at += sizeof(T)) {
        alignas(T) char item[sizeof(T)];
        std::copy_n(at, sizeof(T), item);
        __builtin_clear_padding(reinterpret_cast<T *>(item));
        std::copy_n(item, sizeof(T), at);
    }
#endif
#endif
    return bytes;
}

/* ---- Buffers: containers, C arrays, and single objects, which are buffers of one item. */

template <class Data, class = void> struct Buffer {
    using Type = Data;
    static Type *first(Data &data)
    {
        return std::addressof(data);
    }
    static std::size_t size(Data &)
    {
        return 1;
    }
};

template <class T, std::size_t N> struct Buffer<T[N]> {
    using Type = T;
    static Type *first(T (&data)[N])
    {
        return data;
    }
    static std::size_t size(T (&)[N])
    {
        return N;
    }
};

template <class Data>
struct Buffer<Data,
              decltype(void(*std::declval<Data &>().data()), void(std::declval<Data &>().size()))> {
    /* Before C++17, the data() of a string is const. */
    using Type = typename std::conditional<
        std::is_same<Data, std::string>::value, char,
        typename std::remove_pointer<decltype(std::declval<Data &>().data())>::type>::type;
    static Type *first(Data &data)
    {
        return const_cast<Type *>(data.data());
    }
    static std::size_t size(Data &data)
    {
        return std::size_t(data.size());
    }
};

template <class Data> using ItemIn = typename Buffer<Data>::Type;

template <class Data> ItemIn<Data> *first(Data &data)
{
    return Buffer<Data>::first(data);
}

template <class Data> std::size_t size(Data &data)
{
    return Buffer<Data>::size(data);
}

template <class Data> struct IsResizable : std::is_same<Data, std::string> {
};
template <class T, class A> struct IsResizable<std::vector<T, A>> : std::true_type {
};

template <class Data> void resize(Data &data, std::size_t items, std::true_type)
{
    data.resize(items);
}
template <class Data> void resize(Data &, std::size_t, std::false_type)
{
}
template <class Data> void try_resize(Data &data, std::size_t items)
{
    detail::resize(data, items, IsResizable<Data>());
}

/* A call that takes `Data &` thus takes no temporary, not even a const one. */
template <class Data>
using IfBuffer =
    typename std::enable_if<!std::is_pointer<Data>::value && !std::is_const<Data>::value>::type;

inline void check_size(bool fits, const std::string &name, sion_int64 has, sion_int64 needs)
{
    if (!fits)
        throw Error("the buffer of " + name + " has " + std::to_string(has) + " elements, not " +
                    std::to_string(needs));
}

template <class Integer> Integer narrow(sion_int64 number, const std::string &what)
{
    static_assert(std::is_integral<Integer>::value, "steps and offsets are integers");
    if (static_cast<sion_int64>(Integer(number)) != number)
        throw Error(what + " " + std::to_string(number) + " is too large for its variable");
    return Integer(number);
}

/* Stands in for a pointer to a member where a column is the whole row. */
struct Whole {
    template <class Row> Row &operator()(Row &row) const
    {
        return row;
    }
};

/* ---- The owner of a row */

template <class Function> struct ArgumentOf : ArgumentOf<decltype(&Function::operator())> {
};
template <class R, class A> struct ArgumentOf<R (*)(A)> : std::remove_reference<A> {
};
template <class R, class C, class A> struct ArgumentOf<R (C::*)(A)> : ArgumentOf<R (*)(A)> {
};
template <class R, class C, class A> struct ArgumentOf<R (C::*)(A) const> : ArgumentOf<R (*)(A)> {
};
#ifdef __cpp_noexcept_function_type
template <class R, class A> struct ArgumentOf<R (*)(A) noexcept> : ArgumentOf<R (*)(A)> {
};
template <class R, class C, class A>
struct ArgumentOf<R (C::*)(A) noexcept> : ArgumentOf<R (*)(A)> {
};
template <class R, class C, class A>
struct ArgumentOf<R (C::*)(A) const noexcept> : ArgumentOf<R (*)(A)> {
};
#endif

template <class Row, class Owner> struct OwnerCall {
    Owner &owner;
    std::exception_ptr thrown;

    static void call(sion_int64 rows, const void *values, int *ranks, void *context) noexcept
    {
        OwnerCall &it = *static_cast<OwnerCall *>(context);
        try {
            for (sion_int64 i = 0; i < rows; i++)
                ranks[i] = int(it.owner(static_cast<const Row *>(values)[i]));
        } catch (...) {
            it.thrown = std::current_exception();
            std::fill_n(ranks, rows, -1); /* which ends the library's call on all ranks */
        }
    }
};

/* The first index below `count` that is not before the one sought, or `count`. */
template <class IsBefore> sion_int64 bisect(sion_int64 count, IsBefore is_before)
{
    sion_int64 low = 0;
    while (low < count) {
        sion_int64 middle = low + (count - low) / 2;
        if (is_before(middle))
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Lets a list in braces mix int and size_t. */
struct Index {
    template <class Integer> Index(Integer it) : number(static_cast<sion_int64>(it))
    {
        static_assert(!std::is_floating_point<Integer>::value, "a box is made of integers");
    }
    sion_int64 number;
};

} // namespace detail

/* A rank's box of a global array, in a buffer with `halo` more elements on every side. */
inline sion_box box(std::initializer_list<detail::Index> shape,
                    std::initializer_list<detail::Index> start,
                    std::initializer_list<detail::Index> count, int halo = 0)
{
    if (shape.size() > SION_MAX_DIMS || start.size() != shape.size() ||
        count.size() != shape.size())
        throw Error("the shape, start and count of a box need the same number of dimensions, and "
                    "at most " +
                    std::to_string(SION_MAX_DIMS));
    sion_box it = sion_box();
    it.ndims = int(shape.size());
    for (int axis = 0; axis < it.ndims; axis++) {
        it.shape[axis] = shape.begin()[axis].number;
        it.start[axis] = start.begin()[axis].number;
        it.count[axis] = count.begin()[axis].number;
        it.memory_shape[axis] = it.count[axis] + 2 * static_cast<sion_int64>(halo);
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
    State &operator=(const State &) = delete;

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

    bool wait()
    {
        if (!sion_wait(sid_))
            return false;
        hand_out_rows();
        return true;
    }

    /* ---- Fields */

    template <class T> bool field(Name name, const sion_box &box, T *const &data)
    {
        return sion_field(sid_, name.c_str(), detail::array_type<T>(), &box, detail::to_fill(data));
    }

    template <class T> bool field(Name name, const sion_box &box, T *data, std::size_t count)
    {
        sion_int64 has = detail::elements_in<T>(count), needs = elements_around(box);
        detail::check_size(needs < 0 || has == needs, "field " + name, has, needs);
        return field(name, box, data);
    }

    template <class Data, class = detail::IfBuffer<Data>>
    bool field(Name name, const sion_box &box, Data &data)
    {
        return field(name, box, detail::first(data), detail::size(data));
    }

    /* ---- Values and per-rank entries */

    template <class T> bool value(Name name, T *data, std::size_t count)
    {
        if (detail::ItemOf<T>::type < 0 && !restoring())
            return expect(name, data, count); /* which saves alike, but without the padding */
        return sion_value(sid_, name.c_str(), detail::ItemOf<T>::type,
                          detail::elements_in<T>(count), detail::to_fill(data));
    }

    template <class Data, class = detail::IfBuffer<Data>> bool value(Name name, Data &data)
    {
        using Item = detail::ItemOf<detail::ItemIn<Data>>;
        sion_int64 stored = can_resize<Data>(name) ? value_size(name, Item::type) : -1;
        if (stored >= 0)
            detail::try_resize(data, std::size_t(stored / Item::width));
        return value(name, detail::first(data), detail::size(data));
    }

    template <class T> bool expect(Name name, const T *data, std::size_t count)
    {
        using Item = detail::ItemOf<T>;
        using Element = typename Item::Element;
        sion_int64 elements = detail::elements_in<T>(count);
        if (Item::type > 0 || !data || elements < 0)
            return sion_expect(sid_, name.c_str(), Item::type, elements, data);
        std::vector<char> bytes =
            detail::without_padding(reinterpret_cast<const Element *>(data), std::size_t(elements));
        return sion_expect(sid_, name.c_str(), Item::type, elements, bytes.data());
    }

    template <class Data> bool expect(Name name, const Data &data)
    {
        return expect(name, detail::first(data), detail::size(data));
    }

    /* A C string is the same text as a std::string. */
    template <std::size_t N> bool expect(Name name, const char (&text)[N])
    {
        return expect(name, text, std::size_t(std::find(text, text + N, '\0') - text));
    }

    template <class Char> bool expect(Name name, Char *const &text)
    {
        static_assert(std::is_same<const Char, const char>::value, "give a pointer with its count");
        return expect(name, std::string(text ? text : ""));
    }

    template <class T> bool per_rank(Name name, T *data, std::size_t count)
    {
        return sion_per_rank(sid_, name.c_str(), detail::array_type<T>(),
                             detail::elements_in<T>(count), detail::to_fill(data));
    }

    template <class Data, class = detail::IfBuffer<Data>> bool per_rank(Name name, Data &data)
    {
        using Item = detail::ItemOf<detail::ItemIn<Data>>;
        sion_int64 stored = can_resize<Data>(name) ? per_rank_size(name, Item::type) : -1;
        if (stored >= 0)
            detail::try_resize(data, std::size_t(stored / Item::width));
        return per_rank(name, detail::first(data), detail::size(data));
    }

    /* Names a member of the records of an entry, or of SET/COLUMN. */
    template <class T, class Record> bool member(Name entry, Name name, T Record::*pointer)
    {
        alignas(Record) char bytes[sizeof(Record)];
        const void *at = std::addressof(reinterpret_cast<Record *>(bytes)->*pointer);
        return sion_record_member(sid_, entry.c_str(), name.c_str(), detail::ItemOf<T>::type,
                                  detail::ItemOf<T>::width,
                                  std::size_t(static_cast<const char *>(at) - bytes));
    }

    /* ---- Sets by id. Ids have any integer type. */

    template <class Id>
    bool rows_by_id(Name set, std::size_t owned, std::size_t rows, const Id *ids)
    {
        if (ids && sizeof(Id) != sizeof(sion_int64))
            return rows_by_copied_id(set, owned, rows, ids, detail::Whole());
        sets_[set] = Set{static_cast<sion_int64>(rows), false};
        return sion_rows_by_id(sid_, set.c_str(), static_cast<sion_int64>(owned),
                               static_cast<sion_int64>(rows),
                               reinterpret_cast<const sion_int64 *>(ids));
    }

    template <class Ids> bool rows_by_id(Name set, std::size_t owned, const Ids &ids)
    {
        return rows_by_id(set, owned, detail::size(ids), detail::first(ids));
    }

    template <class Rows, class Id, class Row>
    bool rows_by_id(Name set, std::size_t owned, const Rows &rows, Id Row::*id)
    {
        return rows_by_copied_id(set, owned, detail::size(rows), detail::first(rows),
                                 std::mem_fn(id));
    }

    /* ---- Sets by owner. The result is this rank's number of rows. After a failure that is still
     * `rows`, so a program can always resize to it. */

    std::size_t rows_by_owner(Name set, std::size_t rows)
    {
        return note_rows(set, rows,
                         sion_rows_by_owner(sid_, set.c_str(), static_cast<sion_int64>(rows),
                                            nullptr, 0, 0, nullptr, nullptr));
    }

    /* `owner` gives the rank for one row of the column. The row has the type of its parameter, or
     * if that is auto or a pointer, the one given: rows_by_owner<double[3]>(...). */
    template <class Given = void, class Owner>
    std::size_t rows_by_owner(Name set, std::size_t rows, Name column, Owner owner)
    {
        using Row = typename std::conditional<std::is_void<Given>::value, detail::ArgumentOf<Owner>,
                                              std::remove_reference<Given>>::type::type;
        detail::OwnerCall<Row, Owner> it{owner, nullptr};
        sion_int64 result =
            sion_rows_by_owner(sid_, set.c_str(), static_cast<sion_int64>(rows), column.c_str(),
                               detail::array_type<Row>(), detail::ItemOf<Row>::width, it.call, &it);
        if (it.thrown)
            std::rethrow_exception(it.thrown);
        return note_rows(set, rows, result);
    }

    /* ---- Columns. A row has `width` items. */

    template <class T>
    bool column(Name set, Name name, T *const &first, int width = 1, std::size_t stride = 0)
    {
        sion_int64 elements = static_cast<sion_int64>(width) * detail::ItemOf<T>::width;
        return sion_column(sid_, set.c_str(), name.c_str(), detail::array_type<T>(),
                           detail::narrow<int>(elements, "the width"), detail::to_fill(first),
                           stride);
    }

    template <class Data, class = detail::IfBuffer<Data>>
    bool column(Name set, Name name, Data &data, int width = 1)
    {
        return column(set, name, fit(set, name, data, width), width);
    }

    template <class Rows, class T, class Row, class = detail::IfBuffer<Rows>>
    bool column(Name set, Name name, Rows &rows, T Row::*pointer)
    {
        return column(set, name, fit(set, name, rows, 1), pointer);
    }

    template <class Derived, class T, class Row>
    bool column(Name set, Name name, Derived *const &rows, T Row::*pointer)
    {
        return column(set, name, rows ? std::addressof(rows->*pointer) : nullptr, 1,
                      sizeof(Derived));
    }

    /* ---- Ragged columns. With containers one call does all, and is collective. */

    /* Each row is a std::vector or a std::string. */
    template <class Rows, class = detail::IfBuffer<Rows>>
    bool ragged_column(Name set, Name name, Rows &rows)
    {
        return ragged_rows(set, name, fit(set, name, rows, 1), detail::Whole());
    }

    template <class Rows, class List, class Row, class = detail::IfBuffer<Rows>>
    bool ragged_column(Name set, Name name, Rows &rows, List Row::*pointer)
    {
        return ragged_rows(set, name, fit(set, name, rows, 1), std::mem_fn(pointer));
    }

    /* Row i has the items from offsets[i] up to offsets[i + 1]. */
    template <class Offset, class A, class Data, class = detail::IfBuffer<Data>>
    bool ragged_column(Name set, Name name, std::vector<Offset, A> &offsets, Data &data)
    {
        using T = detail::ItemIn<Data>;
        std::string both = "column " + set + "/" + name;
        std::vector<sion_int64> &own = new_offsets(set);
        if (!restoring() && own.size() > 1) {
            detail::check_size(offsets.size() == own.size(), "the offsets of " + both,
                               static_cast<sion_int64>(offsets.size()),
                               static_cast<sion_int64>(own.size()));
            for (std::size_t i = 0; i < own.size(); i++)
                own[i] = detail::elements_in<T>(std::size_t(offsets[i]));
        }
        if (!exchange_offsets<T>(set, name, own))
            return false;
        if (restoring()) {
            offsets.resize(own.size());
            for (std::size_t i = 0; i < own.size(); i++)
                offsets[i] = detail::narrow<Offset>(own[i] / detail::ItemOf<T>::width, "an offset");
            detail::try_resize(data, std::size_t(offsets.back()));
        }
        sion_int64 has = detail::elements_in<T>(detail::size(data));
        detail::check_size(has >= own.back(), both, has, own.back());
        return ragged_column(set, name, own.data(), detail::first(data));
    }

    /* The two calls of C, whose offsets count elements. */
    sion_int64 ragged_offsets(Name set, Name name, sion_int64 *offsets) noexcept
    {
        return sion_ragged_offsets(sid_, set.c_str(), name.c_str(), offsets);
    }

    template <class T> bool ragged_column(Name set, Name name, const sion_int64 *offsets, T *data)
    {
        return sion_ragged_column(sid_, set.c_str(), name.c_str(), detail::array_type<T>(), offsets,
                                  detail::to_fill(data));
    }

  private:
    friend class Series;

    struct Set {
        sion_int64 rows; /* -1 after a failure */
        bool is_sized_by_checkpoint;
    };

    int sid_, rank_;
    std::map<std::string, Set> sets_;
    std::vector<std::shared_ptr<void>> kept_;     /* what the library may use after the function */
    std::vector<std::function<void()>> hand_out_; /* what is left to do once that is filled */

    State(int sid, int rank) : sid_(sid), rank_(rank)
    {
    }

    template <class T> std::vector<T> &keep(std::size_t items)
    {
        auto it = std::make_shared<std::vector<T>>(items);
        kept_.push_back(it);
        return *it;
    }

    void hand_out_rows()
    {
        for (const auto &job : hand_out_)
            job();
        hand_out_.clear();
    }

    /* The size of the box's buffer; or -1 if it has none, which the library will explain. */
    static sion_int64 elements_around(const sion_box &box)
    {
        if (box.ndims < 0 || box.ndims > SION_MAX_DIMS)
            return -1;
        bool is_packed = std::count(box.memory_shape, box.memory_shape + box.ndims, 0) == box.ndims;
        const sion_int64 *sizes = is_packed ? box.count : box.memory_shape;
        sion_int64 most = (std::numeric_limits<sion_int64>::max)(), product = 1;
        for (int axis = 0; axis < box.ndims; axis++) {
            if (sizes[axis] <= 0 || box.count[axis] <= 0)
                return -1;
            product = product > most / sizes[axis] ? most : product * sizes[axis];
        }
        return product;
    }

    template <class Data> bool can_resize(Name name) const
    {
        return detail::IsResizable<Data>::value && restoring() && has(name);
    }

    /* These two give the stored number of elements. They give -1 where the restore will find a
     * mismatch, so that many bytes are not taken for as many large records. */
    sion_int64 value_size(Name name, int type) const
    {
        int count = sion_attr_count(sid_, nullptr), stored = 0;
        sion_int64 at = detail::bisect(count, [&](sion_int64 i) {
            const char *other = sion_attr_name(sid_, nullptr, int(i), nullptr);
            return other && other < name;
        });
        const char *found = at < count ? sion_attr_name(sid_, nullptr, int(at), &stored) : nullptr;
        if (!found || found != name || (stored < 0) != (type < 0))
            return -1;
        return sion_attr_read(sid_, nullptr, found, stored, 0, nullptr);
    }

    sion_int64 per_rank_size(Name name, int type) const
    {
        sion_int64 count = sion_box_count(sid_, name.c_str());
        sion_box share = sion_box();
        int stored = 0, task = -1;
        if (count <= 0)
            return count;
        if (!sion_array_inquire(sid_, name.c_str(), &stored, nullptr, nullptr) ||
            (stored < 0) != (type < 0))
            return -1;
        auto load = [&](sion_int64 i) {
            return sion_box_inquire(sid_, name.c_str(), i, &share, &task);
        };
        sion_int64 at =
            detail::bisect(count, [&](sion_int64 i) { return load(i) && task < rank_; });
        return at < count && load(at) && task == rank_ ? share.count[0] : 0;
    }

    template <class Row, class IdOf>
    bool rows_by_copied_id(Name set, std::size_t owned, std::size_t count, const Row *rows,
                           IdOf id_of)
    {
        static_assert(std::is_integral<typename std::decay<decltype(id_of(*rows))>::type>::value,
                      "ids are integers");
        std::vector<sion_int64> &ids = keep<sion_int64>(count);
        for (std::size_t i = 0; i < count; i++)
            ids[i] = static_cast<sion_int64>(id_of(rows[i]));
        return rows_by_id(set, owned, count, ids.data());
    }

    std::size_t note_rows(Name set, std::size_t before, sion_int64 rows)
    {
        sets_[set] = Set{rows, restoring()};
        return rows < 0 ? before : std::size_t(rows);
    }

    const Set &find_set(Name set) const
    {
        auto found = sets_.find(set);
        if (found == sets_.end())
            throw Error("set " + set + " has not been named; its rows come before its columns");
        return found->second;
    }

    /* Makes sure that a buffer has `width` items for each row of the set. One that cannot be
     * resized may have room to spare. Gives its first item, or null if there are no rows. */
    template <class Data> detail::ItemIn<Data> *fit(Name set, Name name, Data &data, int width)
    {
        const Set &it = find_set(set);
        if (it.rows < 0 || width < 1)
            return nullptr;
        sion_int64 needs = it.rows * width;
        if (it.is_sized_by_checkpoint)
            detail::try_resize(data, std::size_t(needs));
        sion_int64 has = static_cast<sion_int64>(detail::size(data));
        detail::check_size(detail::IsResizable<Data>::value ? has == needs : has >= needs,
                           "column " + set + "/" + name, has, needs);
        return needs ? detail::first(data) : nullptr;
    }

    std::vector<sion_int64> &new_offsets(Name set)
    {
        return keep<sion_int64>(
            std::size_t((std::max)(find_set(set).rows, static_cast<sion_int64>(0))) + 1);
    }

    template <class T> bool exchange_offsets(Name set, Name name, std::vector<sion_int64> &offsets)
    {
        if (ragged_offsets(set, name, offsets.data()) < 0)
            return false;
        for (sion_int64 offset : offsets)
            if (offset % detail::ItemOf<T>::width)
                throw Error("the rows of column " + set + "/" + name +
                            " are not made of items of " +
                            std::to_string(detail::elements_in<T>(1)) + " elements");
        return true;
    }

    /* The library takes the lists of all rows in one piece, so they go through a copy. */
    template <class Row, class ListOf>
    bool ragged_rows(Name set, Name name, Row *rows, ListOf list_of)
    {
        using List = typename std::remove_reference<decltype(list_of(*rows))>::type;
        using T = typename List::value_type;
        static_assert(detail::IsResizable<List>::value && !std::is_same<T, bool>::value,
                      "a ragged row is a std::string or a std::vector, but not of bool");
        std::vector<sion_int64> &offsets = new_offsets(set);
        std::size_t count = offsets.size() - 1;
        bool saving = !restoring();
        for (std::size_t i = 0; saving && i < count; i++)
            offsets[i + 1] = offsets[i] + detail::elements_in<T>(list_of(rows[i]).size());
        if (!exchange_offsets<T>(set, name, offsets))
            return false;

        const sion_int64 width = detail::ItemOf<T>::width, *at = offsets.data();
        std::size_t items = std::size_t(offsets.back() / width);
        if (saving) {
            std::vector<T> joined;
            joined.reserve(items);
            for (std::size_t i = 0; i < count; i++)
                joined.insert(joined.end(), list_of(rows[i]).begin(), list_of(rows[i]).end());
            return ragged_column(set, name, at, joined.data());
        }
        T *joined = keep<T>(items).data();
        hand_out_.push_back([=] {
            for (std::size_t i = 0; i < count; i++)
                list_of(rows[i]).assign(joined + at[i] / width, joined + at[i + 1] / width);
        });
        return ragged_column(set, name, at, joined);
    }
};

/* A series of checkpoints. All calls are collective, and a failure throws on all ranks. */
class Series
{
  public:
    /* For one process. */
    explicit Series(const std::string &folder, const std::string &words = "")
        : run_(std::make_shared<Run>(folder))
    {
        run_->number = run_->check(sion_series_open(folder.c_str(), words.c_str()));
    }

#if defined(SION_MPI) || defined(MPI_VERSION)
    Series(const std::string &folder, const std::string &words, MPI_Comm comm)
        : run_(std::make_shared<Run>(folder))
    {
        int has_begun = 0, has_ended = 0;
        MPI_Initialized(&has_begun);
        MPI_Finalized(&has_ended);
        if (has_begun && !has_ended && comm != MPI_COMM_NULL) {
            MPI_Comm_size(comm, &run_->ranks);
            close_runs(run_.get());
        }
        run_->number = run_->check(sion_series_open_mpi(folder.c_str(), words.c_str(), comm));
        MPI_Comm_rank(comm, &run_->rank);
        MPI_Comm_size(comm, &run_->ranks);
        if (has_begun) /* else the communicator is of a session */
            close_at_finalize(run_);
    }
#endif

    Series(Series &&) = default;

    Series &operator=(Series &&other) noexcept
    {
        Series old(std::move(other));
        run_.swap(old.run_);
        return *this;
    }

    /* Closes, and leaves it to the library to print a failure. But an exception may be this rank's
     * alone, and a close would then wait for the others, and keep it from its handler. */
    ~Series()
    {
        if (!run_)
            return;
        run_->describe = nullptr;
        if (run_->ranks > 1 && !run_->has_failed_on_all && exceptions() > run_->exceptions_at_open)
            run_->is_left = true;
        else
            run_->close();
    }

    /* For the calls of the C interface; -1 once it is closed. */
    int handle() const noexcept
    {
        return run_ ? run_->number : -1;
    }

    /* Keeps `describe` for the saves. Gives whether there was a checkpoint, and only then sets
     * `step`. */
    template <class Describe, class Integer> bool restore(Describe describe, Integer &step)
    {
        Run &run = enter();
        auto kept = std::make_shared<Describe>(std::move(describe)); /* it may not be copyable */
        run.describe = [kept](State &io) { (*kept)(io); };
        sion_int64 found = 0;
        if (!run.finish(sion_series_restore(run.number, Run::call, &run, &found)))
            return false;
        step = detail::narrow<Integer>(found, "the step");
        return true;
    }

    /* The same, but gives the step, or 0 to start afresh. */
    template <class Describe> sion_int64 restore(Describe describe)
    {
        sion_int64 step = 0;
        restore(std::move(describe), step);
        return step;
    }

    /* Gives whether it has saved and the program is to stop. */
    bool step(sion_int64 step, bool is_last = false)
    {
        Run &run = enter();
        return run.finish(sion_series_step(run.number, step, is_last));
    }

    /* Throws if anything has failed. A second close does nothing. */
    void close()
    {
        if (handle() >= 0 && !enter().close())
            run_->check(-1);
    }

  private:
    /* What the library points to, and so must not move. */
    struct Run {
        std::string folder;
        int number = -1, rank = 0, ranks = 1, exceptions_at_open = exceptions();
        bool has_failed_on_all = false; /* in the last call */
        bool is_left = false;           /* open, by a destructor */
        std::function<void(State &)> describe;
        std::unique_ptr<State> state; /* of the checkpoint that is under way */
        std::exception_ptr thrown;

        explicit Run(const std::string &name) : folder(name)
        {
        }

        /* The library calls again only after damage or a rejection that came before the exception.
         * That one is then the cause, and the exception is dropped with its checkpoint. */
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

        int check(int result)
        {
            if (result < 0)
                throw Error(sion_last_error(), sion_last_cause());
            return result;
        }

        /* After a call of the library that may have used the describing function. */
        int finish(int result)
        {
            std::unique_ptr<State> last = std::move(state);
            std::exception_ptr exception = thrown;
            thrown = nullptr;
            has_failed_on_all = result < 0;
            if (exception)
                std::rethrow_exception(exception);
            if (check(result) && last)
                last->hand_out_rows();
            return result;
        }

        bool close() noexcept
        {
            int open = number;
            number = -1;
            return open < 0 || sion_series_close(open);
        }
    };

    std::shared_ptr<Run> run_;

    Run &enter()
    {
        if (handle() < 0)
            throw Error("the series is closed");
        if (run_->state)
            throw Error("a describing function cannot restore, save or close");
        return *run_;
    }

    static int exceptions() noexcept
    {
#ifdef __cpp_lib_uncaught_exceptions
        return std::uncaught_exceptions();
#else
        return std::uncaught_exception();
#endif
    }

#if defined(SION_MPI) || defined(MPI_VERSION)
    /* A series cannot be closed after MPI_Finalize, but its object often lives longer. So the open
     * ones are listed, in the order of their opens, which is one that all ranks can close in. */
    struct OpenRuns {
        std::mutex lock;
        std::vector<std::shared_ptr<Run>> all;
    };

    /* It is never destroyed, as MPI_Finalize may be called at the program's exit. */
    static OpenRuns &open_runs()
    {
        static OpenRuns *it = new OpenRuns;
        return *it;
    }

    /* Closes those that were left open in the way of the next; without a next, all. */
    static void close_runs(const Run *next)
    {
        std::vector<std::shared_ptr<Run>> due;
        {
            std::lock_guard<std::mutex> guard(open_runs().lock);
            for (const auto &run : open_runs().all)
                if (!next ||
                    (run->folder == next->folder && run->is_left && run->ranks == next->ranks))
                    due.push_back(run);
        }
        for (const auto &run : due)
            run->close();
    }

    static int on_finalize(MPI_Comm, int, void *, void *) noexcept
    {
        close_runs(nullptr);
        return MPI_SUCCESS;
    }

    /* MPI_Finalize first deletes the attributes of MPI_COMM_SELF. */
    static void close_at_finalize(const std::shared_ptr<Run> &run)
    {
        std::lock_guard<std::mutex> guard(open_runs().lock);
        auto &all = open_runs().all;
        int key;
        if (all.empty() && MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key,
                                                  nullptr) == MPI_SUCCESS) {
            MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
            MPI_Comm_free_keyval(&key);
        }
        auto is_done = [](const std::shared_ptr<Run> &it) {
            return it.use_count() == 1 && it->number < 0;
        };
        all.erase(std::remove_if(all.begin(), all.end(), is_done), all.end());
        all.push_back(run);
    }
#endif
};

} // namespace sion

#endif
