"""Finding the boxes that a selection touches, without looking at all of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
from numpy.typing import NDArray

from ._catalog import Box

LEAF = 8


class Node(NamedTuple):
    """The bounds of some boxes."""

    start: Sequence[int]
    end: Sequence[int]
    children: list["Node"]
    box: int = -1  # if there are no children


def build(boxes: list[Box]) -> Node:
    starts = numpy.array([box.start for box in boxes], numpy.int64)
    corners = numpy.hstack([starts, starts + numpy.array([box.extent for box in boxes])])
    ndim = starts.shape[1]

    def node_of(numbers: NDArray[numpy.intp]) -> Node:
        own = corners[numbers]
        least, most = own.min(0), own.max(0)
        if len(numbers) <= LEAF:
            children = [Node(row[:ndim], row[ndim:], [], number)
                        for row, number in zip(own.tolist(), numbers.tolist())]
        else:
            # Ends count as well as starts, so that long boxes get away from short ones.
            ordered = numbers[numpy.argsort(own[:, (most - least).argmax()], kind="stable")]
            children = [node_of(ordered[:len(ordered) // 2]), node_of(ordered[len(ordered) // 2:])]
        return Node(least[:ndim].tolist(), most[ndim:].tolist(), children)

    return node_of(numpy.arange(len(boxes)))


def search(root: Node, ranges: list[range]) -> list[int]:
    """The numbers of the boxes that hold a chosen element, ascending."""
    found, waiting = [], [root]
    while waiting:
        node = waiting.pop()
        for chosen, start, end in zip(ranges, node.start, node.end):
            first = max(chosen.start, start + (chosen.start - start) % chosen.step)
            if first >= end or first >= chosen.stop:
                break
        else:
            waiting += node.children
            if not node.children:
                found.append(node.box)
    return sorted(found)
