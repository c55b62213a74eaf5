"""Decoding all descriptions of a container at once, into columns with a number for each box.

A box is two records: a description, then directly its row-major data. The description is always
little-endian: u32 version, u32 flags, i32 type, i32 ndims, then shape, start and count with an i64
for each dimension, then the name. A compressed box has a table in place of the data; see _frames.

Each check is made for all descriptions, also those that have failed an earlier one. So until the
verdict, any number may be nonsense, and none is used as an offset without being clipped.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Union

import numpy

from ._annotations import NDArray
from ._entries import Descriptions
from ._errors import Error
from ._frames import table_size
from ._task import Task
from ._types import (IS_BIG_ENDIAN, MAX_DIMS, MAX_NAME, MAX_RECORD, TYPES, VERSION, as_name,
                     type_name)

HEAD_SIZE = 16
IS_LIST, IS_COMPRESSED = 1, 4
LONGEST_START = HEAD_SIZE + 24 * MAX_DIMS  # of a description, up to its name
MAX_BYTES = 2**63 - 1
COMPARED_BYTES = 32  # a longer name is taken to differ from the one before, until it is looked up
LOW_BYTES = numpy.array([*(256**count - 1 for count in range(8)), -1], numpy.int64)  # masks

Numbers = NDArray[numpy.int64]
Mask = NDArray[numpy.bool_]


class Kind(NamedTuple):
    """What all boxes of one name must agree on."""

    type: str
    shape: tuple[int, ...]
    is_list: bool

    def __str__(self) -> str:
        return f"a list of {self.type}" if self.is_list else f"{self.type} in shape {self.shape}"


class Boxes(NamedTuple):
    """The last axis counts the boxes. Dimensions that a box lacks have a shape and extent of 1."""

    task: Numbers  # a place in the catalog's list of tasks
    at: Numbers  # of the data, or of its table
    flags: Numbers
    code: Numbers
    ndims: Numbers
    calls: Numbers  # of a list; 0 for one
    shape: Numbers
    start: Numbers
    extent: Numbers

    def take(self, which: Union[slice, Numbers]) -> "Boxes":
        if isinstance(which, slice):
            return Boxes(*(column[..., which] for column in self))
        return Boxes(*(column.take(which, -1) for column in self))  # it keeps rows contiguous

    def kind(self, box: int) -> Kind:
        return Kind(type_name(int(self.code[box])),
                    tuple(self.shape[:self.ndims[box], box].tolist()),
                    bool(self.flags[box] & IS_LIST))

    def first_of_another_kind(self) -> int:
        """0 if all are of one kind."""
        traits = numpy.vstack([self.code, self.ndims, self.flags & IS_LIST, self.shape])
        return int((traits != traits[:, :1]).any(0).argmax())


class Verdict:
    """Keeps the first failed check of the first description that fails any."""

    def __init__(self, tasks: list[Task], owners: Numbers, at: Numbers) -> None:
        self._tasks, self._owners, self._at = tasks, owners, at
        self._sound = len(at)  # so many from the start
        self._errors: list[Error] = []

    def refuse_unless(self, holds: Mask, error: Callable[[Task, int], Error]) -> None:
        if not holds[:self._sound].all():
            self._sound = box = int(holds.argmin())
            self._errors.append(error(self._tasks[self._owners[box]], box))

    def require(self, holds: Mask, cause: Callable[[int], str]) -> None:
        self.refuse_unless(holds, lambda task, box: task.damage(
            "array description", int(self._at[box]), cause(box)))

    def pronounce(self) -> None:
        if self._errors:
            raise self._errors[-1]


def _gather(raw: bytes, dtype: str, offsets: Numbers) -> Numbers:
    at_each_byte: NDArray[Any] = numpy.ndarray(len(raw) - 7, dtype, raw, strides=(1,))
    return at_each_byte[offsets].astype(numpy.int64, copy=False)


def _bytes_in(counts: Numbers, itemsize: Numbers) -> Numbers:
    """-1 where that is negative or too much."""
    product, fits = itemsize, (counts >= 0).all(0)
    for count in counts:
        fits &= product <= MAX_BYTES // numpy.maximum(count, 1)
        product = product * count
    return numpy.where(fits, product, -1)


def decode_boxes(tasks: list[Task], found: Descriptions) -> tuple[Boxes, dict[str, slice]]:
    """Also gives the boxes of each name, in the order in which they count. Names are sorted."""
    offsets, lengths, at, ends = (numpy.frombuffer(column, numpy.int64) for column in
                                  (found.starts, found.lengths, found.at, found.ends))
    owners = numpy.searchsorted(found.firsts, numpy.arange(len(at)), "right") - 1
    raw = b"".join([found.raw, bytes(LONGEST_START + COMPARED_BYTES + 8)])
    version, flags, code, ndims = (_gather(raw, dtype, offsets + 4 * field)
                                   for field, dtype in enumerate(["<u4", "<u4", "<i4", "<i4"]))
    verdict = Verdict(tasks, owners, at)
    verdict.require((HEAD_SIZE <= lengths) & (lengths <= LONGEST_START + MAX_NAME),
                    lambda box: f"it has {lengths[box]} bytes")
    verdict.refuse_unless(
        (version == VERSION) & (flags & ~(IS_LIST | IS_BIG_ENDIAN | IS_COMPRESSED) == 0),
        lambda task, box: task.part.error(f"arrays of version {version[box]} with flags "
                                          f"{flags[box]} need a newer sionlib"))
    verdict.require(numpy.isin(code, list(TYPES)) | ((-MAX_RECORD <= code) & (code < 0)),
                    lambda box: f"the type is {code[box]}")
    verdict.require((1 <= ndims) & (ndims <= numpy.where(flags & IS_LIST, 1, MAX_DIMS)),
                    lambda box: f"it has {ndims[box]} dimensions")

    dims = ndims.clip(1, MAX_DIMS)
    names, named = _number_names(raw, offsets + HEAD_SIZE + 24 * dims, offsets + lengths)
    is_proper = numpy.array([1 <= len(name) <= MAX_NAME and 0 not in name for name in names])
    verdict.require(is_proper[named], lambda _: "it has no proper name")

    axes = numpy.arange(dims.max())[:, None]
    shape, start, extent = (
        numpy.where(axes < dims, _gather(raw, "<i8", offsets + HEAD_SIZE + 8 * dims * row
                                         + 8 * axes), absent)
        for row, absent in enumerate([1, 0, 1]))
    # A list has no shape of its own, and the number of calls that a box joins takes that place.
    calls = numpy.where(flags & IS_LIST, shape[0], 0)
    shape[0] -= calls
    boxes = Boxes(owners, at, flags, code, ndims, calls, shape, start, extent)
    _check_places(verdict, boxes)
    room = numpy.where((at >= 0) & (ends >= 0), ends - at, -1)
    _check_sizes(verdict, boxes, room, numpy.array(found.is_exact)[owners])
    verdict.pronounce()

    edges = [0, *numpy.bincount(named).cumsum().tolist()]
    if len(names) > 1:
        boxes = boxes.take(named.argsort(kind="stable"))
    return boxes, dict(zip(map(as_name, names), map(slice, edges, edges[1:])))


def _number_names(raw: bytes, starts: Numbers, ends: Numbers) -> tuple[list[bytes], Numbers]:
    """The distinct names, and which of them each description has. Most repeat the one before."""
    lengths = (ends - starts).clip(0)
    is_new = lengths > COMPARED_BYTES
    is_new[0] = True
    is_new[1:] |= lengths[1:] != lengths[:-1]
    for done in range(0, min(lengths.max(), COMPARED_BYTES), 8):
        words = _gather(raw, "<i8", starts + done) & LOW_BYTES[(lengths - done).clip(0, 8)]
        is_new[1:] |= words[1:] != words[:-1]
    names = [raw[start:end] for start, end in zip(starts[is_new].tolist(), ends[is_new].tolist())]
    numbers = {name: number for number, name in enumerate(sorted(dict.fromkeys(names)))}
    named = numpy.fromiter(map(numbers.__getitem__, names), numpy.int64, len(names))
    return list(numbers), named[is_new.cumsum() - 1]


def _check_places(verdict: Verdict, boxes: Boxes) -> None:
    shape, start, extent = boxes.shape, boxes.start, boxes.extent
    is_list = boxes.flags & IS_LIST != 0
    verdict.require(~is_list | ((0 <= boxes.calls) & (boxes.calls <= extent[0]) & (start[0] == 0)),
                    lambda _: "a list has a start, or more calls than elements")
    is_within = (0 <= start) & (start <= shape) & (0 <= extent) & (extent <= shape - start)
    verdict.require(is_list | is_within.all(0), lambda _: "the box is not within the array")


def _check_sizes(verdict: Verdict, boxes: Boxes, room: Numbers, is_exact: Mask) -> None:
    itemsize = numpy.where(boxes.code < 0, -boxes.code, boxes.code & 0xFF).clip(1)
    verdict.require(_bytes_in(boxes.shape.clip(1), itemsize) >= 0,
                    lambda _: "the array has 2^63 bytes or more")

    def claimed(box: int) -> int:
        return int(itemsize[box]) * math.prod(map(int, boxes.extent[:, box]))

    size = _bytes_in(boxes.extent, itemsize)
    if (is_compressed := boxes.flags & IS_COMPRESSED != 0).any():
        verdict.require(~is_compressed | (size >= 0),
                        lambda box: f"it has {claimed(box)} bytes of data")
        size = numpy.where(is_compressed, table_size(itemsize, size), size)
    verdict.require((0 <= size) & numpy.where(is_exact, size == room, size <= room),
                    lambda box: f"its {size[box] if size[box] >= 0 else claimed(box)} bytes of "
                                "data do not follow")
