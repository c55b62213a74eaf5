"""NumPy's types and layouts, as the library takes them. All others go through a copy."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Optional

import numpy

from ._annotations import NDArray
from ._types import TEXT, TYPES

CODES = {name: code for code, name in TYPES.items()}


class Member(NamedTuple):
    name: str
    dtype: "numpy.dtype[Any]"  # of one element
    length: int
    offset: int

    @property
    def type_and_count(self) -> tuple[int, int]:
        if self.dtype.kind == "S":
            return TEXT, self.length * self.dtype.itemsize
        return type_code(self.dtype), self.length


def type_code(dtype: "numpy.dtype[Any]") -> int:
    if dtype.kind in "VS" and dtype.itemsize and not dtype.hasobject:
        return -dtype.itemsize
    if (name := f"{dtype.kind}{dtype.itemsize}") not in CODES:
        raise TypeError(f"libsion has no type for {dtype}; convert it, or view it as another")
    return CODES[name]


def members_of(dtype: "numpy.dtype[Any]", prefix: str = "", start: int = 0) -> Iterator[Member]:
    """The library has no nested records, so their members get names such as `a.b` and `a.0.b`."""
    fields: Any = dtype.fields
    for name in dtype.names or ():
        base, length = dtype[name].base, math.prod(dtype[name].shape)
        offset = start + fields[name][1]
        if not base.names:
            if length and base.itemsize:
                yield Member(prefix + name, base, length, offset)
        elif not dtype[name].shape:
            yield from members_of(base, f"{prefix}{name}.", offset)
        else:
            for i in range(length):
                yield from members_of(base, f"{prefix}{name}.{i}.", offset + i * base.itemsize)


def as_array(data: Any) -> NDArray[Any]:
    """Never a copy, which a restore would fill in vain."""
    if isinstance(data, numpy.ndarray):
        return numpy.asarray(data)
    try:
        return numpy.asarray(memoryview(data))
    except TypeError:
        raise TypeError(f"a NumPy array is needed, not {type(data).__name__}") from None


def native(dtype: "numpy.dtype[Any]") -> "numpy.dtype[Any]":
    return dtype.newbyteorder("=")


def is_plain(array: NDArray[Any]) -> bool:
    """Whether the library may use its elements where they are. It copies records whole, and what
    lies between their members may be another view's, or differ between ranks."""
    dtype = array.dtype
    used = sum(member.length * member.dtype.itemsize for member in members_of(dtype))
    return array.flags.aligned and dtype == native(dtype) and used in (0, dtype.itemsize)


def assign(target: NDArray[Any], source: NDArray[Any]) -> None:
    """Leaves the bytes between members alone."""
    for name in target.dtype.names or ():
        assign(target[name], source[name])
    if not target.dtype.names:
        target[...] = source


def packed_like(array: NDArray[Any]) -> NDArray[Any]:
    return numpy.zeros(array.shape, native(array.dtype))


def packed_copy(array: NDArray[Any]) -> NDArray[Any]:
    copy = packed_like(array)
    assign(copy, array)
    return copy


def memory_shape(array: NDArray[Any]) -> Optional[list[int]]:
    """The shape of a row-major buffer at whose start the array is a box, if there is one."""
    shape = list(array.shape)
    if array.flags.c_contiguous:
        return shape
    if array.strides[-1] != array.itemsize:
        return None
    for axis in range(array.ndim - 1, 0, -1):
        extent, rest = divmod(array.strides[axis - 1], array.strides[axis])
        if rest or extent < shape[axis]:
            return None
        shape[axis] = extent
    return shape


def row_stride(array: NDArray[Any]) -> Optional[int]:
    """The bytes from row to row, or 0 if they are packed. None unless each row is packed."""
    if array.flags.c_contiguous:
        return 0
    row = array[:1]
    return array.strides[0] if row.flags.c_contiguous and (
        row.nbytes <= array.strides[0] < 2**31) else None
