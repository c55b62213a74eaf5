"""Sets of rows: the lists SET/COLUMN, as doc/format.md has them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Optional

import numpy

from ._annotations import ArrayLike, NDArray
from ._array import Array
from ._errors import DamageError, Error
from ._source import Source

ID, RAGGED = "id", 0


class Ragged(NamedTuple):
    """Row i is data[offsets[i]:offsets[i + 1]]."""

    offsets: NDArray[Any]
    data: NDArray[Any]


def _offsets(lengths: NDArray[Any]) -> NDArray[numpy.int64]:
    return numpy.concatenate([[0], lengths], dtype=numpy.int64).cumsum()


def find_sets(source: Source) -> dict[str, "Set"]:
    widths: dict[str, dict[str, int]] = {}
    for name in source.catalog.names:
        set, _, column = name.rpartition("/")
        if set and (column == ID or "width" in source.catalog.attributes.get(name, {})):
            array = Array(source, name)
            width = array.attrs.get("width", numpy.int64(1))
            if isinstance(width, numpy.int64) and width >= 0 and array.ndim == 1:
                widths.setdefault(set, {})[column] = int(width)
    return {name: Set(source, name, columns) for name, columns in widths.items()}


class Set(Mapping[str, Any]):
    """The columns by name. Each is read whole, and has the rows in the same order."""

    def __init__(self, source: Source, name: str, widths: dict[str, int],
                 order: Optional[NDArray[Any]] = None) -> None:
        self.name = name
        self._source, self._widths, self._order = source, widths, order

    def __len__(self) -> int:
        return len(self._widths)

    def __iter__(self) -> Iterator[str]:
        return iter(self._widths)

    def __contains__(self, column: object) -> bool:
        return column in self._widths

    def __repr__(self) -> str:
        return f"<sionlib set {self.name!r}, {self.rows} rows, columns {list(self)}>"

    @property
    def rows(self) -> int:
        return self._stored_rows if self._order is None else len(self._order)

    @property
    def _title(self) -> str:
        return f"{self._source.contents.path}: set {self.name!r}"

    @property
    def _stored_rows(self) -> int:
        column, width = next(iter(self._widths.items()))
        return len(self._list(f"{column}/lengths")) if width == RAGGED else (
            len(self._list(column)) // width)

    def _list(self, name: str) -> Array:
        if f"{self.name}/{name}" not in self._source.catalog.names:
            raise DamageError(f"{self._title} lacks its list {name!r}")
        return Array(self._source, f"{self.name}/{name}")

    def _read(self, name: str, size: int) -> Any:
        stored = self._list(name)
        if stored.shape != (size,):
            raise DamageError(f"{self._title}: {name!r} has {stored.size} elements, not {size}")
        return stored[...]

    def __getitem__(self, column: str) -> Any:
        if column not in self:
            raise KeyError(f"{self._title} has no column {column!r}")
        width, rows = self._widths[column], self._stored_rows
        if width == RAGGED:
            return self._ragged(column, self._read(f"{column}/lengths", rows))
        values = self._read(column, rows * width)
        if width > 1:
            values = values.reshape(rows, width)
        return values if self._order is None else values[self._order]

    def _ragged(self, column: str, lengths: NDArray[Any]) -> Ragged:
        if lengths.dtype != numpy.int64 or (lengths < 0).any() or (
                (offsets := _offsets(lengths)) < 0).any():
            raise DamageError(f"{self._title}: {column!r} has impossible lengths")
        data = self._read(column, int(offsets[-1]))
        if self._order is None:
            return Ragged(offsets, data)
        lengths = lengths[self._order]
        moved = _offsets(lengths)
        shifts = numpy.repeat(offsets[self._order] - moved[:-1], lengths)
        return Ragged(moved, data[numpy.arange(len(shifts)) + shifts])

    def by_id(self, ids: Optional[ArrayLike] = None) -> "Set":
        """The rows with these ids, in that order; by default all, in the order of their ids."""
        if self._widths.get(ID) != 1 or self._list(ID).dtype.kind not in "iu":
            raise Error(f"{self._title} has no ids")
        own = self[ID]
        order = own.argsort()
        if (is_repeated := own[order[1:]] == own[order[:-1]]).any():
            raise Error(f"{self._title} has the id {own[order[is_repeated.argmax()]]} twice")
        if ids is not None:
            order = self._find(own, numpy.asarray(ids))
        return Set(self._source, self.name, self._widths,
                   order if self._order is None else self._order[order])

    def _find(self, own: NDArray[Any], ids: NDArray[Any]) -> NDArray[Any]:
        if ids.ndim != 1 or (ids.size and ids.dtype.kind not in "iu"):
            raise TypeError("ids are integers in one dimension")
        # As in the library, ids are 64 bits. NumPy would compare int64 with uint64 as floats.
        own, wanted = own.astype(numpy.int64), ids.astype(numpy.int64)
        order = own.argsort()
        places = own[order].searchsorted(wanted)
        is_found = places < len(own)
        is_found[is_found] = own[order[places[is_found]]] == wanted[is_found]
        if not is_found.all():
            raise KeyError(f"{self._title} has no row with the id {ids[is_found.argmin()]}")
        return numpy.asarray(order[places])
