"""What a describing function gets: the calls of sion_state.h.

The library trusts the size of each buffer, so the sizes are checked here. A wrong argument raises
at once. What the library refuses does not, so that its one message can list all mismatches.
"""

import ctypes
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Optional, TypeVar, Union, cast

import numpy

from ._annotations import ArrayLike, NDArray
from ._buffers import (as_array, assign, is_plain, members_of, memory_shape, native, packed_copy,
                       packed_like, row_stride, type_code)
from ._callbacks import Callback
from ._errors import Error
from ._library import Box, Owner, c_number, c_text, library
from ._sets import Ragged
from ._types import MAX_DIMS, TEXT, TYPES, as_name

Value = TypeVar("Value")
Sides = Union[int, Sequence[int]]
Stored = Optional[tuple[int, int]]  # a type and a count
NO_BUFFERS = str, bytes, int, float, complex, list, tuple, numpy.generic


def _numbers(title: str, given: Sides, ndim: int) -> tuple[int, ...]:
    numbers = tuple(map(c_number, numpy.ravel(numpy.array(given, object))))
    if len(numbers) != ndim:
        raise ValueError(f"{title} has {len(numbers)} numbers, but the array {ndim} dimensions")
    return numbers


def _without_halo(name: str, array: NDArray[Any], halo: Any) -> NDArray[Any]:
    halos = list(halo) if numpy.iterable(halo) else [halo] * array.ndim
    if len(halos) != array.ndim:
        raise ValueError(f"the halo of field {name} needs an entry for each of {array.ndim} axes")
    inside = []
    for sides, length in zip(halos, array.shape):
        before, after = map(c_number, sides if numpy.iterable(sides) else (sides, sides))
        if min(before, after) < 0 or before + after > length:
            raise ValueError(f"the halo {halo} of field {name} does not fit the shape "
                             f"{array.shape} of its buffer")
        inside.append(slice(before, length - after))
    return array[tuple(inside)]


def _integers(title: str, given: ArrayLike) -> NDArray[numpy.int64]:
    array = numpy.asarray(given)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError(f"{title} are integers in one dimension, not {array.dtype} in the shape "
                        f"{array.shape}")
    return numpy.require(array, numpy.int64, ["C", "A"])


def _width(name: str, array: NDArray[Any]) -> int:
    if not array.ndim:
        raise ValueError(f"column {name} needs an axis for its rows")
    return c_number(math.prod(array.shape[1:]), 32)


def _as_elements(value: Any) -> NDArray[Any]:
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape")
    if isinstance(value, bytes):
        return numpy.frombuffer(value, numpy.uint8)
    if not isinstance(value, NO_BUFFERS):
        return as_array(value)
    elements = numpy.array(value)
    if elements.ndim > 1:
        raise TypeError("a nested list would come back flat, so give an array")
    if elements.size and elements.dtype.kind == "f" and not isinstance(value, float):
        # NumPy rounds a list of integers to floats if some need uint64, as a generator's state may.
        numbers = numpy.array(value, object)
        if all(isinstance(number, (int, numpy.integer)) for number in numbers.flat):
            if numbers.min() < 0:
                raise OverflowError("neither int64 nor uint64 holds all of these integers")
            return numbers.astype(numpy.uint64)
    return elements


def _like(value: Any, elements: NDArray[Any]) -> Any:
    """The restored elements, in the kind of object that the program has given."""
    if isinstance(value, str):  # a C program may have counted the NUL
        return as_name(elements.tobytes().rstrip(b"\0"))
    if isinstance(value, bytes):
        return elements.tobytes()
    if isinstance(value, numpy.generic):
        return elements[()]
    return tuple(elements.tolist()) if isinstance(value, tuple) else elements.tolist()


class State:
    """Names the parts of the state, both to save and to restore them."""

    def __init__(self, sid: int, rank: int) -> None:
        self._sid: Optional[int] = sid
        self._rank = rank
        self._restoring = bool(self._call("sion_restoring"))
        self._has_failed = False
        self._rows: dict[str, Optional[int]] = {}  # by set; None if the library has refused it
        self._value_types: Optional[dict[bytes, int]] = None
        self._in_use: list[NDArray[Any]] = []  # by the library, until it has filled them
        self._copies: list[tuple[NDArray[Any], NDArray[Any]]] = []  # with the program's arrays

    @property
    def restoring(self) -> bool:
        return self._restoring

    def has(self, name: str) -> bool:
        """Whether an entry, a set, SET/COLUMN or ARRAY/MEMBER can be restored; True in a save."""
        return bool(self._call("sion_has", c_text(name)))

    def wait(self) -> bool:
        """Collective: fills the fields and columns named so far. Gives whether it could."""
        if not self._note(self._call("sion_wait")):
            return False
        self._hand_out()
        return True

    def reject(self, reason: str) -> None:
        """Turns the checkpoint down, so that a restore tries an older one."""
        self._call("sion_reject", c_text(reason))

    def field(self, name: str, array: NDArray[Any], shape: Optional[Sides] = None,
              start: Optional[Sides] = None, halo: Union[int, Sequence[Sides]] = 0) -> None:
        """A box of the global array of that `shape`, which by default is all of it.

        `halo` is a number, or has for each axis a number or a pair (before, after)."""
        inside = _without_halo(name, numpy.atleast_1d(as_array(array)), halo)
        if inside.ndim > MAX_DIMS:
            raise ValueError(f"field {name} has more than {MAX_DIMS} dimensions")
        box = Box(inside.ndim, count=inside.shape,
                  shape=_numbers(f"the shape of field {name}",
                                 inside.shape if shape is None else shape, inside.ndim),
                  start=() if start is None else _numbers(f"the start of field {name}", start,
                                                          inside.ndim))
        code = self._name_type(name, inside.dtype)
        buffer = self._lend(name, inside, memory_shape(inside) is not None)
        box.memory_shape = tuple(memory_shape(buffer) or ())
        self._note(self._call("sion_field", c_text(name), code, box, buffer.ctypes.data))

    def value(self, name: str, value: Value) -> Value:
        """What is the same on all ranks. Gives it back, or in a restore what was saved."""
        return self._entry("sion_value", name, value, self._stored_value)

    def per_rank(self, name: str, value: Value) -> Value:
        """As `value`, for this rank's own data. It can be restored only on as many ranks."""
        return self._entry("sion_per_rank", name, value, self._stored_share)

    def expect(self, name: str, value: object) -> None:
        """A value that a restore only compares."""
        self._pass("sion_expect", name, value, packed_copy(_as_elements(value)))

    def rows_by_id(self, set: str, ids: ArrayLike, owned: Optional[int] = None) -> None:
        """Collective. The first `owned` rows are saved, by default all. A restore fills all."""
        numbers = _integers(f"the ids of set {set}", ids)
        self._in_use.append(numbers)
        rows = len(numbers)
        is_named = self._call("sion_rows_by_id", c_text(set),
                              rows if owned is None else c_number(owned), rows, numbers.ctypes.data)
        self._rows[set] = rows if self._note(is_named) else None

    def rows_by_owner(self, set: str, rows: Union[int, NDArray[Any]], column: Optional[str] = None,
                      owner: Optional[Callable[[NDArray[Any]], ArrayLike]] = None) -> int:
        """Collective. Gives this rank's number of rows, for which a restore must then allocate.

        `rows` is the present array of `column`. `owner` gets some of that column's saved rows, and
        gives their ranks. Without the two, `rows` may be a number, and rows are shared evenly."""
        if (column is None) != (owner is None):
            raise TypeError(f"set {set} needs both a column and an owner, or neither")
        count = len(rows) if isinstance(rows, numpy.ndarray) else c_number(rows)
        raised: list[BaseException] = []
        ownership: tuple[Any, ...] = None, 0, 0, Owner(0)
        if column is not None and owner is not None:
            if not isinstance(rows, numpy.ndarray):
                raise TypeError(f"set {set} needs the array of column {column}, for its type")
            callback = Callback(Owner, partial(_ask_owner, owner, rows),
                                lambda exception, *_: raised.append(exception))
            ownership = (c_text(column), self._name_type(f"{set}/{column}", rows.dtype),
                         _width(column, rows), callback.pointer())
        found: int = self._call("sion_rows_by_owner", c_text(set), count, *ownership, None)
        if raised:
            raise raised.pop()
        self._rows[set] = found if self._note(found >= 0) else None
        return found if found >= 0 else count

    def column(self, set: str, name: str, array: NDArray[Any]) -> None:
        """The first axis of the array has the rows of the set."""
        title, array = f"{set}/{name}", as_array(array)
        width, code = _width(title, array), self._name_type(title, array.dtype)
        address, stride = None, None  # without a set, the library only compares
        if self._has_rows(set, f"column {title} has", len(array)):
            buffer = self._lend(title, array, row_stride(array) is not None)
            address, stride = buffer.ctypes.data, row_stride(buffer)
        self._note(self._call("sion_column", c_text(set), c_text(name), code, width, address,
                              stride or 0))

    def ragged_column(self, set: str, name: str, offsets: NDArray[Any],
                      data: NDArray[Any]) -> Ragged:
        """Collective. Row i is data[offsets[i]:offsets[i + 1]].

        Gives both back. A restore gives new arrays of the same types: the offsets are filled at
        once, and the data with the other columns."""
        title, names = f"{set}/{name}", (c_text(set), c_text(name))
        result, rows = Ragged(offsets, data), self._rows.get(set)
        edges, data = _integers(f"the offsets of column {title}", offsets), as_array(data)
        if data.ndim != 1:
            raise ValueError(f"the data of column {title} has {data.ndim} dimensions, not 1")
        code = self._name_type(title, data.dtype)
        if self._restoring:
            edges = numpy.zeros((rows or 0) + 1, numpy.int64)
            self._in_use.append(edges)
        elif self._has_rows(set, f"the offsets of column {title} are for", max(len(edges) - 1, 0)):
            if rows and edges[-1] > len(data):
                raise ValueError(f"the offsets of column {title} end at {edges[-1]}, but its data "
                                 f"has {len(data)} elements")
        at_edges = None if rows is None else edges.ctypes.data
        size = self._call("sion_ragged_offsets", *names, at_edges)
        at_data = None
        if self._note(size >= 0):
            if self._restoring:
                given = numpy.asarray(offsets)
                result = Ragged(edges.astype(given.dtype if given.dtype.kind in "iu" else "i8"),
                                data := numpy.zeros(size, data.dtype))
                if result.offsets[-1] != size:
                    raise OverflowError(f"the offset {size} of column {title} does not fit "
                                        f"{given.dtype}")
            buffer = self._lend(title, data, data.flags.c_contiguous)
            at_data = buffer.ctypes.data
        self._note(self._call("sion_ragged_column", *names, code, at_edges, at_data))
        return result

    def _call(self, function: str, *arguments: Any) -> Any:
        if self._sid is None:
            raise Error("this object can be used only until the describing function returns")
        return getattr(library(), function)(self._sid, *arguments)

    def _end(self) -> None:
        self._sid = None

    def _note(self, has_succeeded: int) -> bool:
        self._has_failed |= not has_succeeded
        return bool(has_succeeded)

    def _has_rows(self, set: str, subject: str, count: int) -> bool:
        """Whether the library has taken the set, which must then have `count` rows."""
        rows = self._rows.get(set)
        if rows is not None and rows != count:
            raise ValueError(f"{subject} {count} rows, but the set has {rows}")
        return rows is not None

    def _name_type(self, name: str, dtype: "numpy.dtype[Any]") -> int:
        """Gives the library's type, after naming the members of a record."""
        code = type_code(dtype)
        for member in members_of(dtype):
            self._note(self._call("sion_record_member", c_text(name), c_text(member.name),
                                  *member.type_and_count, member.offset))
        return code

    def _lend(self, name: str, array: NDArray[Any], layout_fits: bool) -> NDArray[Any]:
        """Gives the array for the library to use, or else a packed one that stands in for it."""
        is_direct = layout_fits and is_plain(array)
        if not self._restoring:
            return array if is_direct else packed_copy(array)
        _check_writable(name, array)
        buffer = array if is_direct else packed_like(array)
        self._in_use.append(buffer)
        if not is_direct:
            self._copies.append((buffer, array))
        return buffer

    def _hand_out(self) -> None:
        """Once the library has filled all buffers."""
        while self._copies:
            copy, array = self._copies.pop(0)
            assign(array, copy)

    def _pass(self, function: str, name: str, value: object, elements: NDArray[Any]) -> bool:
        code = TEXT if isinstance(value, str) else self._name_type(name, elements.dtype)
        return self._note(self._call(function, c_text(name), code, elements.size,
                                     elements.ctypes.data))

    def _entry(self, function: str, name: str, value: Value,
               stored: Callable[[bytes], Stored]) -> Value:
        given = _as_elements(value)
        elements = packed_copy(given)
        is_buffer = not isinstance(value, NO_BUFFERS)
        if self._restoring and is_buffer:
            _check_writable(name, given)
        elif self._restoring and not isinstance(value, (numpy.number, numpy.bool_, numpy.void)):
            elements = _room_for(value, elements, stored(c_text(name)))
        if not self._pass(function, name, value, elements) or not self._restoring:
            return value
        if is_buffer:
            assign(given, elements)
        return value if is_buffer else cast(Value, _like(value, elements))

    def _stored_value(self, name: bytes) -> Stored:
        if self._value_types is None:
            code = ctypes.c_int()
            self._value_types = {}
            for index in range(self._call("sion_attr_count", None)):
                found = self._call("sion_attr_name", None, index, code)
                self._value_types[found] = code.value
        if name not in self._value_types:
            return None
        stored = self._value_types[name]
        return stored, self._call("sion_attr_read", None, name, stored, 0, None)

    def _stored_share(self, name: bytes) -> Stored:
        code, task, box = ctypes.c_int(), ctypes.c_int(), Box()
        if (high := self._call("sion_box_count", name)) < 0:
            return None
        if not high:
            return 0, 0
        if not self._call("sion_array_inquire", name, code, None, None):
            return None
        low = 0
        while low < high:  # the boxes are in the order of the ranks, and an empty share has none
            middle = (low + high) // 2
            if not self._call("sion_box_inquire", name, middle, box, task):
                return None
            if task.value == self._rank:
                return code.value, box.count[0]
            low, high = (middle + 1, high) if task.value < self._rank else (low, middle)
        return code.value, 0


def _check_writable(name: str, array: NDArray[Any]) -> None:
    if array.size and not array.flags.writeable:
        raise ValueError(f"the array of {name} is read-only, so a restore cannot fill it")


def _room_for(value: object, elements: NDArray[Any], stored: Stored) -> NDArray[Any]:
    """Python's own objects have no fixed type or length: a time of 0 becomes 0.5, and a list
    grows. So they take those that are stored."""
    if not stored or stored[1] < 0:
        return elements
    code, count = stored
    dtype = elements.dtype
    if not isinstance(value, (str, bytes)) and code in TYPES and (
            not elements.size or (dtype.kind == "b") == (TYPES[code] == "b1")):
        dtype = numpy.dtype(TYPES[code])
    return numpy.zeros(count if elements.ndim == 1 else elements.shape, dtype)


def _ask_owner(owner: Callable[[NDArray[Any]], ArrayLike], like: NDArray[Any], rows: int,
               values: int, ranks: Any, _: object) -> None:
    """After an exception the ranks are still -1, which fails the restore on all."""
    part = numpy.empty((rows, *like.shape[1:]), native(like.dtype))
    ctypes.memmove(part.ctypes.data, values, part.nbytes)
    owners = _integers("the ranks that an owner function gives", owner(part))
    if len(owners) != rows:
        raise ValueError(f"an owner function gives {len(owners)} ranks for {rows} rows")
    numpy.ctypeslib.as_array(ranks, (rows,))[:] = owners.clip(-2**31, 2**31 - 1)
