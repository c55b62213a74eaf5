"""NumPy's basic indexing, as arithmetic on ranges."""

from bisect import bisect_left
from numbers import Integral
from typing import Any, NamedTuple, Union

Side = tuple[int, int, int]


class Selection(NamedTuple):
    ranges: list[range]  # the chosen indices of each dimension, ascending
    finish: tuple[Any, ...]  # the index that reverses, drops and adds axes of what was read


def select(index: Any, shape: tuple[int, ...]) -> Selection:
    items = index if isinstance(index, tuple) else (index,)
    ellipses = sum(item is Ellipsis for item in items)
    named = sum(item is not None for item in items) - ellipses
    if ellipses > 1:
        raise IndexError("an index can have only one ellipsis")
    if named > len(shape):
        raise IndexError(f"{named} indices are too many for {len(shape)} dimensions")

    ranges: list[range] = []
    finish: list[Any] = []
    for item in items:
        axis = len(ranges)
        if item is None or item is Ellipsis:
            skipped = 0 if item is None else len(shape) - named
            ranges += map(range, shape[axis:axis + skipped])
            finish.append(item)
        else:
            chosen, last_step = _select_along(item, axis, shape[axis])
            ranges.append(chosen)
            finish.append(last_step)
    ranges += map(range, shape[len(ranges):])
    return Selection(ranges, tuple(finish))


def _select_along(item: Any, axis: int, size: int) -> tuple[range, Union[int, slice]]:
    if isinstance(item, slice):
        chosen = range(size)[item]
        direction = slice(None, None, 1 if chosen.step > 0 else -1)
        return chosen[direction], direction
    # To NumPy a bool is a mask, not a number.
    if isinstance(item, bool) or not isinstance(item, Integral):
        raise IndexError("only integers, slices, ... and None are valid indices; "
                         "apply lists and masks to the result of a slice")
    number = int(item)
    if not -size <= number < size:
        raise IndexError(f"index {number} is out of bounds for axis {axis} with size {size}")
    return range(number % size, number % size + 1), 0


def as_side(chosen: range) -> Side:
    """The start, stop and step of a range that is not empty, such that they fit in 64 bits."""
    return chosen[0], chosen[-1] + 1, chosen.step if len(chosen) > 1 else 1


def overlap(chosen: range, start: int, count: int) -> slice:
    """Which of the chosen indices lie among the `count` from `start` on."""
    return slice(bisect_left(chosen, start), bisect_left(chosen, start + count))
