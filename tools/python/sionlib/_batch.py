"""Reading small shares of many boxes together, with no call to NumPy for each of them.

A share is what a box has of a selection. In all tables the last axis counts the boxes.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, Union

import numpy

from ._annotations import NDArray
from ._boxes import IS_COMPRESSED, Boxes, Numbers
from ._selection import Side
from ._task import MAX_GAP, Task
from ._types import byteorder

MANY = 8  # fewer shares are read sooner one by one
BATCH_BYTES = 128 << 10  # bounds the memory, as each element takes several offsets


class Batch(NamedTuple):
    task: Task
    flags: int
    at: Numbers  # of the first element of each share, ascending
    spans: Numbers  # the bytes from there to the end of its last
    strides: Numbers
    lows: Numbers  # where it lies in the result
    counts: Numbers

    @property
    def volume(self) -> int:
        return int(self.counts.prod(0).sum())

    def mark(self, written: NDArray[numpy.bool_]) -> None:
        written.reshape(-1)[self._places_in(written)] = True

    def _places_in(self, target: NDArray[Any]) -> Numbers:
        strides = numpy.array(target.strides)[:, None] // target.itemsize
        return _spread((self.lows * strides).sum(0), self.counts,
                       numpy.broadcast_to(strides, self.counts.shape))

    def read(self, result: NDArray[Any]) -> None:
        offsets = _spread(self.at, self.counts, self.strides)
        values = numpy.empty(len(offsets), result.dtype.newbyteorder(byteorder(self.flags)))
        edges = numpy.append(0, self.counts.prod(0).cumsum())
        ends = numpy.maximum.accumulate(self.at + self.spans)
        for shares, raw in self.task.windows(self.at.data, self.spans.data, ends.data):
            stored: NDArray[Any] = numpy.ndarray(len(raw) - values.itemsize + 1, values.dtype, raw,
                                                 strides=(1,))
            elements = slice(edges[shares.start], edges[shares.stop])
            values[elements] = stored[offsets[elements] - self.at[shares.start]]
        # Of the values for one place NumPy keeps the last, as overlapping boxes need.
        result.reshape(-1)[self._places_in(result)] = values


def _spread(firsts: Numbers, counts: Numbers, strides: Numbers) -> Numbers:
    """The offset of each element, region by region and row-major in each."""
    offsets, owners = firsts, numpy.arange(len(firsts))
    for count, stride in zip(counts, strides):
        if count.max() > 1:
            times = count[owners]
            owners = owners.repeat(times)
            index = numpy.arange(len(owners)) - (times.cumsum() - times).repeat(times)
            offsets = offsets.repeat(times) + index * stride[owners]
    return offsets


def batches(tasks: list[Task], boxes: Boxes, sides: list[Side],
            itemsize: int) -> Iterator[Union[Batch, slice]]:
    """Goes through the boxes in order, and gives as slices those that are to be read singly."""
    firsts, stops, steps = numpy.array(sides, numpy.int64).T[..., None]
    lows = -((firsts - numpy.maximum(boxes.start, firsts)) // steps)
    counts = -((firsts - numpy.minimum(boxes.start + boxes.extent, stops)) // steps) - lows
    pitches = itemsize * boxes.extent[::-1].cumprod(0)[::-1] // boxes.extent
    at = boxes.at + ((firsts + lows * steps - boxes.start) * pitches).sum(0)
    strides = numpy.where(counts > 1, steps, 0) * pitches
    spans = itemsize + ((counts - 1) * strides).sum(0)

    is_small = (spans <= MAX_GAP) & (boxes.flags & IS_COMPRESSED == 0)
    traits = numpy.vstack([is_small, boxes.task, boxes.flags,
                           (numpy.diff(at, prepend=0) < 0).cumsum(),
                           (spans * is_small).cumsum() // BATCH_BYTES])
    edges = [0, *(numpy.diff(traits).any(0).nonzero()[0] + 1).tolist(), len(at)]
    single = 0
    for first, end in zip(edges, edges[1:]):
        if end - first >= MANY and is_small[first]:
            yield slice(single, first)
            yield Batch(tasks[boxes.task[first]], int(boxes.flags[first]),
                        *(table[..., first:end] for table in (at, spans, strides, lows, counts)))
            single = end
    yield slice(single, None)
