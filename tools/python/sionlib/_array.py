"""An array as its user sees it."""

import math
from typing import Any, NamedTuple, Optional

import numpy

from ._annotations import DTypeLike, NDArray
from ._assembly import Assembly
from ._selection import select
from ._source import Source
from ._values import as_values


class Box(NamedTuple):
    """What one call wrote."""

    task: int
    start: tuple[int, ...]
    shape: tuple[int, ...]

    @property
    def slices(self) -> tuple[slice, ...]:
        """The index that selects it from its array."""
        return tuple(slice(first, first + count) for first, count in zip(self.start, self.shape))


class Array:
    """Indexing reads from the file, and gives what a NumPy array would, in the host's order."""

    def __init__(self, source: Source, name: str) -> None:
        self.name = name
        self._source = source
        self._boxes: Optional[tuple[Box, ...]] = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Array, (self._source, self.name)

    def __dask_tokenize__(self) -> object:
        return "sionlib", tuple(self._source.origin), self.name

    def _assemble(self) -> Assembly:
        contents = self._source.contents
        if self.name not in contents.assemblies:
            contents.assemblies[self.name] = Assembly(contents.path, self.name, contents.catalog)
        return contents.assemblies[self.name]

    @property
    def dtype(self) -> "numpy.dtype[Any]":
        return self._assemble().dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._assemble().shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def attrs(self) -> dict[str, Any]:
        return as_values(self._source.catalog.attributes.get(self.name, {}))

    @property
    def is_sparse(self) -> bool:
        return self._assemble().fill is not None

    @property
    def boxes(self) -> tuple[Box, ...]:
        """Those with elements, by task and then in the order of the calls."""
        if self._boxes is None:
            self._boxes = tuple(Box(box.task.number, tuple(box.start), tuple(box.extent))
                                for box in self._assemble().calls() if all(box.extent))
        return self._boxes

    def __repr__(self) -> str:
        return f"<sionlib array {self.name!r}, shape {self.shape}, {self.dtype}>"

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: DTypeLike = None, copy: Optional[bool] = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError(f"{self._assemble().title} is in a file, "
                             "so it cannot be had without a copy")
        return numpy.asarray(self[...], dtype)

    def __getitem__(self, index: Any) -> Any:
        self._source.check_open()
        if isinstance(index, str) and self.dtype.names:
            return self[...][index]
        ranges, finish = select(index, self.shape)
        return self._assemble().read(ranges)[finish]
