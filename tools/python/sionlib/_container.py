"""An open container, and its collections of streams and arrays."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._source import Source, open_source
from ._stream import Stream
from ._values import as_values

if TYPE_CHECKING:
    from ._array import Array
    from ._sets import Set


class Streams(Sequence[Stream]):
    """The streams by task. Each keeps its position until it is closed; then a new one is made."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._made: dict[int, Stream] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Streams, (self._source,)

    def __len__(self) -> int:
        return len(self._source.contents.tasks)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no task {index} among the container's {len(self)}")
        number = range(len(self))[index]
        stream = self._made.setdefault(number, Stream(self._source, number))
        if stream.closed:
            stream = self._made[number] = Stream(self._source, number)
        return stream

    def _close(self) -> None:
        for stream in list(self._made.values()):
            stream.close()


class Arrays(Mapping[str, "Array"]):
    """The arrays and lists by name. The streams are searched for them on first use."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._made: dict[str, "Array"] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Arrays, (self._source,)

    def __len__(self) -> int:
        return len(self._source.catalog.names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._source.catalog.names)

    def __contains__(self, name: object) -> bool:
        return name in self._source.catalog.names

    def __getitem__(self, name: str) -> "Array":
        if name not in self:
            raise KeyError(f"{self._source.contents.path}: there is no array named {name!r}")
        from ._array import Array  # here, so that nothing else needs NumPy
        array = self._made.setdefault(name, Array(self._source, name))
        array._assemble()  # to tell at once if tasks disagree
        return array


class Container:
    """The streams, arrays and attributes of a set of physical files."""

    def __init__(self, path: str, live: bool = False) -> None:
        self.__setstate__(open_source(path, live))

    def __getstate__(self) -> Source:
        return self._source

    def __setstate__(self, source: Source) -> None:
        self._source: Source = source
        self.streams = Streams(source)
        self.arrays: Mapping[str, "Array"] = Arrays(source)

    @property
    def attrs(self) -> dict[str, Any]:
        return as_values(self._source.catalog.attributes.get("", {}))

    @property
    def sets(self) -> dict[str, "Set"]:
        from ._sets import find_sets
        return find_sets(self._source)

    @property
    def is_part(self) -> bool:
        return self._source.contents.is_part

    @property
    def repaired(self) -> bool:
        """Whether a repair has closed the container, so that streams may lack their ends."""
        return any(file.trailer.repaired for file in self._source.contents.files)

    @property
    def unclosed(self) -> bool:
        """Whether its writer had not closed it yet, which only a live open accepts."""
        return any(file.header.is_open for file in self._source.contents.files)

    @property
    def keyval(self) -> bool:
        return self._source.contents.tasks[0].header.keyval

    @property
    def byteorder(self) -> str:
        """What the writer declared for the data in its streams: little or big."""
        return "big" if self._source.contents.tasks[0].header.big_endian_data else "little"

    def close(self) -> None:
        self.streams._close()
        self._source.close()

    def __enter__(self) -> "Container":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
