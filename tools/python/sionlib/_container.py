"""An open container, and its collections of streams and arrays."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ._catalog import Written, find_arrays
from ._errors import Error
from ._files import load_container
from ._stream import Stream
from ._task import Task

if TYPE_CHECKING:
    from ._array import Array


class Streams(Sequence[Stream]):
    """The streams by task. Each keeps its position until it is closed; then a new one is made."""

    def __init__(self, tasks: list[Task]) -> None:
        self._tasks = tasks
        self._made: dict[int, Stream] = {}

    def __len__(self) -> int:
        return len(self._tasks)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[task.number] for task in self._tasks[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no task {index} among the container's {len(self)}")
        task = self._tasks[index]
        if task.number not in self._made or self._made[task.number].closed:
            self._made[task.number] = Stream(task)
        return self._made[task.number]

    def _close(self) -> None:
        for stream in self._made.values():
            stream.close()


class Arrays(Mapping[str, "Array"]):
    """The arrays and lists by name. The streams are searched for them on first use."""

    def __init__(self, path: str, tasks: list[Task], is_part: bool) -> None:
        self._path = path
        self._is_part = is_part
        self._made: dict[str, "Array"] = {}
        self._tasks = tasks

    @cached_property
    def _written(self) -> dict[str, Written]:
        written = find_arrays(self._tasks)
        if written and self._is_part:
            raise Error(f"{self._path}: this file has only a part of each array and list; "
                        "open the container's first")
        return written

    def __len__(self) -> int:
        return len(self._written)

    def __iter__(self) -> Iterator[str]:
        return iter(self._written)

    def __contains__(self, name: object) -> bool:
        return name in self._written

    def __getitem__(self, name: str) -> "Array":
        if name not in self:
            raise KeyError(f"{self._path}: there is no array named {name!r}")
        from ._array import Array  # here, so that nothing else needs NumPy
        if name not in self._made:
            self._made[name] = Array(self._path, name, self._written[name])
        return self._made[name]


class Container:
    """`byteorder` is what the writer declared for the data in its streams: "little" or "big".

    `repaired` is true if a repair has closed the container, so that streams may lack their ends.
    """

    def __init__(self, path: str) -> None:
        with ExitStack() as cleanup:
            tasks, self.repaired = load_container(path, cleanup)
            self._cleanup = cleanup.pop_all()
        # Among the tasks of a whole container are those of its first file.
        self.is_part = all(task.header.is_later for task in tasks)
        streams = Streams(tasks)
        self._cleanup.callback(streams._close)
        self.streams: Sequence[Stream] = streams
        self.arrays: Mapping[str, "Array"] = Arrays(path, tasks, self.is_part)
        self.keyval = tasks[0].header.keyval
        self.byteorder = "big" if tasks[0].header.big_endian_data else "little"

    def close(self) -> None:
        self._cleanup.close()

    def __enter__(self) -> "Container":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
