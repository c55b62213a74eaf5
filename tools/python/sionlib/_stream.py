"""A task's stream as a Python file object."""

import io
import operator
from functools import cached_property
from typing import Any, Optional

from ._errors import as_text
from ._task import Record, Task


class Stream(io.BufferedIOBase):
    """A seekable, read-only binary file. `rank` is the global rank that its writer stored."""

    def __init__(self, task: Task) -> None:
        self.rank = task.label
        self.size = task.size
        self._task = task
        self._position = 0

    def __repr__(self) -> str:
        return f"<sionlib.Stream {self._task.number} of {self.size} bytes>"

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._check_open()
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self.size}
        if whence not in origins:
            raise ValueError(f"invalid whence {whence}")
        position = origins[whence] + operator.index(offset)
        if position < 0:
            raise ValueError(f"negative seek position {position}")
        self._position = position
        return position

    def read(self, size: Optional[int] = -1) -> bytes:
        data = self._ahead(size)
        self._position += len(data)
        return data

    def read1(self, size: int = -1) -> bytes:
        return self.read(io.DEFAULT_BUFFER_SIZE if size < 0 else size)

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        size = self._available(len(target))
        self._task.read_into(target[:size], self._position)
        self._position += size
        return size

    def peek(self, size: int = 0) -> bytes:
        """Some of the next bytes. Without this, readline would ask for them one by one."""
        return self._ahead(max(size, 256))

    def keys(self) -> list[int]:
        """The distinct keys, in the order of their first records."""
        self._check_open()
        return list(self._records)

    def values(self, key: int) -> list[bytes]:
        """The value of each record with this key, in written order. The position does not move."""
        self._check_open()
        if key not in self._records:
            raise KeyError(f"{self._task.part.path}: task {self._task.number} has no key {key}")
        return [bytes(self._task.read(record.at, record.size)) for record in self._records[key]]

    @cached_property
    def _records(self) -> dict[int, list[Record]]:
        by_key: dict[int, list[Record]] = {}
        for record in self._task.records():
            by_key.setdefault(record.key, []).append(record)
        return by_key

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError(f"{as_text(self._task.part.path)}: the stream is closed")

    def _available(self, wanted: Optional[int]) -> int:
        self._check_open()
        left = max(0, self.size - self._position)
        return left if wanted is None or wanted < 0 else min(wanted, left)

    def _ahead(self, size: Optional[int]) -> bytes:
        return bytes(self._task.read(self._position, self._available(size)))
