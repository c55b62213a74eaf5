"""Putting a selection of an array together from its boxes."""

import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Union

import numpy

from ._annotations import NDArray
from ._batch import MANY, Batch, batches
from ._boxes import IS_COMPRESSED
from ._catalog import Attribute, Catalog
from ._entries import CALLS_KEY
from ._errors import Error, as_text
from ._frames import Frames, run_size, table_size
from ._selection import as_side, overlap
from ._task import MAX_GAP, Task
from ._tree import Node
from ._types import byteorder
from ._values import structure

MAX_READ = 1 << 20  # bounds the memory beside the result


class Box(NamedTuple):
    task: Task
    at: int  # of the data, or of its table
    flags: int
    start: list[int]
    extent: list[int]


class Share(NamedTuple):
    """What a box has of a selection."""

    box: Box
    ranges: list[range]
    where: tuple[slice, ...]  # in the result

    @property
    def volume(self) -> int:
        return int(math.prod(side.stop - side.start for side in self.where))

    def mark(self, written: NDArray[numpy.bool_]) -> None:
        written[self.where] = True

    def read(self, result: NDArray[Any]) -> None:
        _read_box(self.box, [chosen[side] for chosen, side in zip(self.ranges, self.where)],
                  result[self.where])


def _counts_of_calls(box: Box, calls: int, itemsize: int) -> list[int]:
    """They are the record after the box's data."""
    size = box.extent[0] * itemsize
    record = box.task.record_at(
        box.at + (table_size(itemsize, size) if box.flags & IS_COMPRESSED else size))
    counts: list[int] = []
    if record.key == CALLS_KEY and record.size == 4 * calls:
        counts = numpy.frombuffer(box.task.read(record.at, record.size), "<u4").tolist()
    if sum(counts) != box.extent[0] or 0 in counts:
        raise box.task.damage("list", box.at, "the counts of its calls are wrong")
    return counts


class Assembly:
    def __init__(self, path: str, name: str, catalog: Catalog) -> None:
        self.title = f"{as_text(path)}: array {name!r}"
        self.fill = catalog.attributes.get(name, {}).get("_FillValue")
        self._tasks = catalog.tasks
        boxes = catalog.boxes_of(name)
        if not boxes.extent.all():  # a box without elements has no say, unless there are no others
            has_elements = boxes.extent.all(0)
            boxes = boxes.take(has_elements.nonzero()[0] if has_elements.any() else slice(1))
        kind = boxes.kind(0)
        if other := boxes.first_of_another_kind():
            first, second = (self._tasks[boxes.task[box]].number for box in (0, other))
            raise Error(f"{self.title} is {kind} to task {first}, "
                        f"but {boxes.kind(other)} to task {second}")
        # NumPy does not copy the bytes between members, so records are read without them.
        self._element: "numpy.dtype[Any]" = numpy.dtype(kind.type)
        self.dtype = self._with_members(catalog.members.get(name, {}))
        self.shape = kind.shape
        starts, extents = boxes.start[:len(kind.shape)], boxes.extent[:len(kind.shape)]
        if kind.is_list:
            ends = extents.cumsum(1)
            if ends.min() < 0:
                raise Error(f"{self.title} has 2^63 elements or more")
            starts, self.shape = ends - extents, (int(ends[0, -1]),)
        self._boxes = boxes._replace(start=starts, extent=extents)
        self._rows = numpy.vstack([boxes.task, boxes.at, boxes.flags, starts, extents]).T
        self._tree = Node(numpy.arange(len(self._rows)), starts, starts + extents)

    def boxes(self, which: Union[slice, list[int]] = slice(None)) -> Iterator[Box]:
        ndim = len(self.shape)
        for task, at, flags, *sides in self._rows[which].tolist():
            yield Box(self._tasks[task], at, flags, sides[:ndim], sides[ndim:])

    def calls(self) -> Iterator[Box]:
        """The boxes, with those of a list cut into what each call wrote."""
        for box, calls in zip(self.boxes(), self._boxes.calls.tolist()):
            if calls < 2:
                yield box
                continue
            counts = _counts_of_calls(box, calls, self._element.itemsize)
            for start, count in zip(accumulate(counts, initial=box.start[0]), counts):
                yield box._replace(start=[start], extent=[count])

    def _with_members(self, members: dict[str, Attribute]) -> "numpy.dtype[Any]":
        if not members or self._element.kind != "V":
            return self._element
        structured = structure(members, self._element.itemsize)
        if structured is None:
            warnings.warn(f"{self.title}: its members overlap or do not fit, "
                          "so its records stay opaque")
            return self._element
        return structured

    def _shares(self, ranges: list[range]) -> Iterator[Union[Share, Batch]]:
        sides = list(map(as_side, ranges))
        found = self._tree.search(sides)
        groups: Iterable[Union[Batch, slice]] = [slice(None)]
        if len(found) >= MANY:
            groups = batches(self._tasks, self._boxes.take(numpy.array(found)), sides,
                             self._element.itemsize)
        for group in groups:
            if isinstance(group, Batch):
                yield group
            else:
                for box in self.boxes(found[group]):
                    yield Share(box, ranges, tuple(map(overlap, ranges, box.start, box.extent)))

    def read(self, ranges: list[range]) -> NDArray[Any]:
        shape = [len(chosen) for chosen in ranges]
        shares = list(self._shares(ranges)) if all(shape) else []
        if not all(shape) or _covers(shares, shape):
            result = numpy.empty(shape, self._element)
        elif self.fill:
            result = numpy.full(shape, self._fill_value(self.fill), self._element)
        else:
            raise Error(f"{self.title}: the selection has elements that nobody wrote")

        for share in shares:
            share.read(result)
        return result.view(self.dtype)

    def _fill_value(self, fill: Attribute) -> NDArray[Any]:
        if fill.length != 1 or numpy.dtype(fill.type) != self._element:
            raise Error(f"{self.title}: its _FillValue is not one element of its type")
        return numpy.ndarray((), self._element.newbyteorder(fill.byteorder), fill.values)


def _covers(shares: list[Union[Share, Batch]], shape: list[int]) -> bool:
    """Its marks take no more memory than the result, which is made after them."""
    volumes, size = [share.volume for share in shares], math.prod(shape)
    # By volume first, so that no memory is spent on a shape that the data does not bear out.
    if sum(volumes) < size:
        return False
    if any(volume == size and isinstance(share, Share) for share, volume in zip(shares, volumes)):
        return True
    written = numpy.zeros(shape, bool)
    for share in shares:
        share.mark(written)
    return bool(written.all())


class Source(NamedTuple):
    """The row-major bytes of a box."""

    read_into: Callable[[memoryview, int], None]
    dtype: "numpy.dtype[Any]"
    max_gap: int


def _read_box(box: Box, ranges: list[range], target: NDArray[Any]) -> None:
    stored = target.dtype.newbyteorder(byteorder(box.flags))
    if box.flags & IS_COMPRESSED:
        frames = Frames(box.task, box.at, target.itemsize, math.prod(box.extent) * target.itemsize)
        # A gap that is shorter than a run holds no run that could be skipped.
        at, source = 0, Source(frames.read_into, stored, run_size(target.itemsize) - 1)
    else:
        at, source = box.at, Source(box.task.read_into, stored, MAX_GAP)
    strides = []
    for axis, chosen in enumerate(ranges):
        pitch = math.prod(box.extent[axis + 1:]) * target.itemsize
        at += (chosen.start - box.start[axis]) * pitch
        strides.append(chosen.step * pitch if len(chosen) > 1 else 0)
    _read_strided(source, at, strides, target)


def _read_strided(source: Source, at: int, strides: Sequence[int], target: NDArray[Any]) -> None:
    """Halves the work until the bytes that it spans are few and have no wide gap."""
    span, gap = target.itemsize, 0
    for count, stride in zip(reversed(target.shape), reversed(strides)):
        if count > 1:
            gap = max(gap, stride - span)
            span += (count - 1) * stride

    if span == target.nbytes and target.flags.c_contiguous and source.dtype.isnative:
        source.read_into(target.reshape(-1).view(numpy.uint8).data, at)
    elif target.size == 1 or (span <= MAX_READ and gap <= source.max_gap):
        raw = numpy.empty(span, numpy.uint8)
        source.read_into(raw.data, at)
        target[...] = numpy.ndarray(target.shape, source.dtype, raw, 0, strides)
    elif len(target) == 1:
        _read_strided(source, at, strides[1:], target[0])
    else:
        half = len(target) // 2
        _read_strided(source, at, strides, target[:half])
        _read_strided(source, at + half * strides[0], strides, target[half:])
