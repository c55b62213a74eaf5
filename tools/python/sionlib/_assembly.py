"""Putting a selection of an array together from its boxes."""

import math
import warnings
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from ._catalog import Attribute, Box, Catalog
from ._errors import Error, as_text
from ._frames import Frames, run_size
from ._selection import overlap
from ._tree import build, search
from ._values import structure

MAX_READ = 1 << 20  # bounds the memory beside the result
MAX_GAP = 4096  # reading through less than a page is cheaper than skipping it


class Assembly:
    def __init__(self, path: str, name: str, catalog: Catalog) -> None:
        self.title = f"{as_text(path)}: array {name!r}"
        self.fill = catalog.attributes.get(name, {}).get("_FillValue")
        # A box without elements has no say, unless there are no others.
        boxes = [box for box in catalog.boxes[name] if all(box.extent)] or catalog.boxes[name][:1]
        kind = boxes[0].kind
        for box in boxes:
            if box.kind != kind:
                raise Error(f"{self.title} is {kind} to task {boxes[0].task.number}, "
                            f"but {box.kind} to task {box.task.number}")
        # NumPy does not copy the bytes between members, so records are read without them.
        self._element: "numpy.dtype[Any]" = numpy.dtype(kind.type)
        self.dtype = self._with_members(catalog.members.get(name, {}))
        self.shape = kind.shape
        if kind.is_list:
            starts = list(accumulate((box.extent[0] for box in boxes), initial=0))
            boxes = [box._replace(start=(start,)) for box, start in zip(boxes, starts)]
            self.shape = (starts[-1],)
        self.boxes = boxes
        self._tree = build(boxes)

    def _with_members(self, members: dict[str, Attribute]) -> "numpy.dtype[Any]":
        if not members or self._element.kind != "V":
            return self._element
        structured = structure(members, self._element.itemsize)
        if structured is None:
            warnings.warn(f"{self.title}: its members overlap or do not fit, "
                          "so its records stay opaque")
            return self._element
        return structured

    def read(self, ranges: list[range]) -> NDArray[Any]:
        shape = [len(chosen) for chosen in ranges]
        shares, volume = [], 0
        for box in map(self.boxes.__getitem__, search(self._tree, ranges)):
            where = tuple(map(overlap, ranges, box.start, box.extent))
            if size := math.prod(side.stop - side.start for side in where):
                shares.append((box, where))
                volume += size
        # By volume first, so that no memory is spent on a shape that the data does not bear out.
        if volume >= math.prod(shape) and _covers([where for _, where in shares], shape):
            result = numpy.empty(shape, self._element)
        elif self.fill:
            result = numpy.full(shape, self._fill_value(self.fill), self._element)
        else:
            raise Error(f"{self.title}: the selection has elements that nobody wrote")

        for box, where in shares:
            _read_box(box, [chosen[side] for chosen, side in zip(ranges, where)], result[where])
        return result.view(self.dtype)

    def _fill_value(self, fill: Attribute) -> NDArray[Any]:
        if fill.length != 1 or numpy.dtype(fill.type) != self._element:
            raise Error(f"{self.title}: its _FillValue is not one element of its type")
        return numpy.ndarray((), self._element.newbyteorder(fill.byteorder), fill.values)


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
