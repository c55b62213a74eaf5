"""An array in a container, which is put together from its boxes as far as it is asked for."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, Optional

import numpy
from numpy.typing import DTypeLike, NDArray

from ._catalog import Attribute, Box, Written
from ._errors import Error, as_text
from ._frames import Frames, run_size
from ._selection import overlap, select

MAX_READ = 1 << 20  # bounds the memory beside the result
MAX_GAP = 4096  # reading through less than a page is cheaper than skipping it


class Array:
    """Indexing reads from the file, and gives what a NumPy array would, in the host's order."""

    def __init__(self, path: str, name: str, written: Written) -> None:
        self.name = name
        self._title = f"{as_text(path)}: array {name!r}"
        self._fill = written.fill
        # A box without elements has no say, unless there are no others.
        boxes = [box for box in written.boxes if all(box.extent)] or written.boxes[:1]
        kind = boxes[0].kind
        for box in boxes:
            if box.kind != kind:
                raise Error(f"{self._title} is {kind} to task {boxes[0].task.number}, "
                            f"but {box.kind} to task {box.task.number}")
        self.dtype: "numpy.dtype[Any]" = numpy.dtype(kind.type)
        self.shape = kind.shape
        if kind.is_list:
            starts = list(accumulate((box.extent[0] for box in boxes), initial=0))
            boxes = [box._replace(start=(start,)) for box, start in zip(boxes, starts)]
            self.shape = (starts[-1],)
        self.ndim = len(self.shape)
        self.size = math.prod(self.shape)
        self._boxes = boxes
        # A row for each dimension, with the boxes in the order of their starts along it.
        firsts = numpy.array([box.start for box in boxes], numpy.int64).T
        ends = firsts + numpy.array([box.extent for box in boxes], numpy.int64).T
        self._order = numpy.argsort(firsts)
        self._starts = numpy.take_along_axis(firsts, self._order, 1)
        self._reach = numpy.maximum.accumulate(numpy.take_along_axis(ends, self._order, 1), 1)

    def __repr__(self) -> str:
        return f"<sionlib array {self.name!r}, shape {self.shape}, {self.dtype}>"

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: DTypeLike = None, copy: Optional[bool] = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError(f"{self._title} is in a file, so it cannot be had without a copy")
        return numpy.asarray(self[...], dtype)

    def __getitem__(self, index: Any) -> Any:
        ranges, finish = select(index, self.shape)
        return self._read(ranges)[finish]

    def _boxes_near(self, ranges: list[range]) -> list[Box]:
        """Those that may overlap, by the dimension that rules out most, in the order of counting.

        Looking at all would make it quadratic to read an array piece by piece."""
        if not all(ranges):
            return []
        near = [order[bisect_right(reach, chosen[0]):bisect_right(starts, chosen[-1])]
                for chosen, order, starts, reach
                in zip(ranges, self._order, self._starts, self._reach)]
        return [self._boxes[index] for index in sorted(min(near, key=len).tolist())]

    def _read(self, ranges: list[range]) -> NDArray[Any]:
        shape = [len(chosen) for chosen in ranges]
        shares, volume = [], 0
        for box in self._boxes_near(ranges):
            where = tuple(map(overlap, ranges, box.start, box.extent))
            if size := math.prod(side.stop - side.start for side in where):
                shares.append((box, where))
                volume += size
        # By volume first, so that no memory is spent on a shape that the data does not bear out.
        if volume >= math.prod(shape) and _covers([where for _, where in shares], shape):
            result = numpy.empty(shape, self.dtype)
        elif self._fill:
            result = numpy.full(shape, self._read_fill(self._fill), self.dtype)
        else:
            raise Error(f"{self._title}: the selection has elements that nobody wrote")

        for box, where in shares:
            _read_box(box, [chosen[side] for chosen, side in zip(ranges, where)], result[where])
        return result

    def _read_fill(self, fill: Attribute) -> NDArray[Any]:
        if fill.length != 1 or numpy.dtype(fill.type) != self.dtype:
            raise Error(f"{self._title}: its _FillValue is not one element of its type")
        stored = self.dtype.newbyteorder(fill.byteorder)
        return numpy.ndarray((), stored, fill.task.read(fill.at, stored.itemsize))


def _covers(regions: list[tuple[slice, ...]], shape: list[int]) -> bool:
    """Marks cells of the grid that the regions' edges make, which is coarser than the elements."""
    edges = [{0, size} for size in shape]
    for region in regions:
        for along, side in zip(edges, region):
            along.update((side.start, side.stop))
    cells = [{edge: cell for cell, edge in enumerate(sorted(along))} for along in edges]
    written = numpy.zeros([len(along) - 1 for along in edges], bool)
    for region in regions:
        written[tuple(slice(cell[side.start], cell[side.stop])
                      for cell, side in zip(cells, region))] = True
    return bool(written.all())


class Source(NamedTuple):
    """The row-major bytes of a box."""

    read: Callable[[int, int], bytearray]
    dtype: "numpy.dtype[Any]"
    max_gap: int


def _read_box(box: Box, ranges: list[range], target: NDArray[Any]) -> None:
    stored = target.dtype.newbyteorder(box.byteorder)
    if box.is_compressed:
        frames = Frames(box.task, box.at, target.itemsize, math.prod(box.extent) * target.itemsize)
        # A gap that is shorter than a run holds no run that could be skipped.
        at, source = 0, Source(frames.read, stored, run_size(target.itemsize) - 1)
    else:
        at, source = box.at, Source(box.task.read, stored, MAX_GAP)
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

    if target.size == 1 or (span <= MAX_READ and gap <= source.max_gap):
        target[...] = numpy.ndarray(target.shape, source.dtype, source.read(at, span), 0, strides)
    elif len(target) == 1:
        _read_strided(source, at, strides[1:], target[0])
    else:
        half = len(target) // 2
        _read_strided(source, at, strides, target[:half])
        _read_strided(source, at + half * strides[0], strides, target[half:])
