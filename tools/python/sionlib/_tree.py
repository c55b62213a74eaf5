"""Finding the boxes that a selection touches, without looking at all of them every time.

To look through all boxes costs less than to build a tree of them, so the tree grows only where
searches keep coming. Threads that race to divide a node only repeat the work.
"""

from typing import Union

import numpy

from ._boxes import Numbers
from ._selection import Side

LEAF = 256  # NumPy looks through so many boxes in hardly more time than through one
PATIENCE = 2  # the searches through a node that cost about as much as dividing it

Leaf = tuple[Numbers, Numbers, Numbers]


class Node:
    """Some boxes, with their starts and ends by dimension."""

    def __init__(self, numbers: Numbers, starts: Numbers, ends: Numbers) -> None:
        self._bounds = list(zip(starts.min(1).tolist(), ends.max(1).tolist()))
        self._content: Union[Leaf, list[Node]] = numbers, starts, ends
        self._searches = 0

    def search(self, sides: list[Side]) -> list[int]:
        """The numbers of the boxes that hold a chosen element, ascending."""
        found: list[int] = []
        self._collect(sides, found)
        return sorted(found)

    def _collect(self, sides: list[Side], found: list[int]) -> None:
        for (first, stop, step), (start, end) in zip(sides, self._bounds):
            if (first - max(start, first)) % step >= min(end, stop) - max(start, first):
                return
        content = self._content
        if isinstance(content, list):
            for child in content:
                child._collect(sides, found)
            return
        numbers = content[0]
        found += (numbers if len(numbers) == 1 else _scan(sides, *content)).tolist()
        self._searches += 1
        if len(numbers) > LEAF and self._searches > PATIENCE:
            self._content = _divide(*content)


def _scan(sides: list[Side], numbers: Numbers, starts: Numbers, ends: Numbers) -> Numbers:
    firsts, stops, steps = numpy.array(sides, numpy.int64).T[..., None]
    begins = numpy.maximum(starts, firsts)
    skipped = (firsts - begins) % steps if any(step > 1 for _, _, step in sides) else 0
    return numbers.compress((skipped < numpy.minimum(ends, stops) - begins).all(0))


def _divide(numbers: Numbers, starts: Numbers, ends: Numbers) -> list[Node]:
    # Ends count as well as starts, so that long boxes get away from short ones.
    corners, half = numpy.vstack([starts, ends]), len(numbers) // 2
    order = corners[(corners.max(1) - corners.min(1)).argmax()].argpartition(half)
    return [Node(numbers[part], starts.take(part, 1), ends.take(part, 1))
            for part in (order[:half], order[half:])]
