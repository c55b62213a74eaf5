"""A task's stream as a Python file object."""

import io
import operator
import os
import threading
from typing import Any, Optional

from ._errors import as_text
from ._source import Source
from ._task import Record, Task


class Stream(io.BufferedIOBase):
    """A seekable, read-only binary file. `rank` is the global rank that its writer stored."""

    def __init__(self, source: Source, number: int, position: int = 0) -> None:
        self._source = source
        self._number = number
        self._position = position
        self._by_key: Optional[dict[int, list[Record]]] = None
        self._locks: dict[int, threading.Lock] = {}

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return Stream, (self._source, self._number, self._position)

    def __repr__(self) -> str:
        return f"<sionlib.Stream {self._number} of {self.size} bytes>"

    @property
    def _task(self) -> Task:
        return self._source.contents.tasks[self._number]

    @property
    def _lock(self) -> threading.Lock:
        """Guards the position. Each process has its own, as a fork may copy one that is held."""
        return self._locks.setdefault(os.getpid(), threading.Lock())

    @property
    def rank(self) -> int:
        return self._task.label

    @property
    def size(self) -> int:
        return self._task.size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._check_open()
        with self._lock:
            origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self.size}
            if whence not in origins:
                raise ValueError(f"invalid whence {whence}")
            position = origins[whence] + operator.index(offset)
            if position < 0:
                raise ValueError(f"negative seek position {position}")
            self._position = position
        return position

    def read(self, size: Optional[int] = -1) -> bytes:
        with self._lock:
            data = self._ahead(size)
            self._position += len(data)
        return data

    def read1(self, size: int = -1) -> bytes:
        return self.read(io.DEFAULT_BUFFER_SIZE if size < 0 else size)

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        with self._lock:
            size = self._available(len(target))
            self._task.read_into(target[:size], self._position)
            self._position += size
        return size

    def peek(self, size: int = 0) -> bytes:
        """Some of the next bytes. Without this, readline would ask for them one by one."""
        with self._lock:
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

    @property
    def _records(self) -> dict[int, list[Record]]:
        if self._by_key is None:
            by_key: dict[int, list[Record]] = {}
            for record in self._task.records():
                by_key.setdefault(record.key, []).append(record)
            self._by_key = by_key
        return self._by_key

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError(f"{as_text(self._source.origin.path)}: the stream is closed")
        self._source.check_open()

    def _available(self, wanted: Optional[int]) -> int:
        self._check_open()
        left = max(0, self.size - self._position)
        return left if wanted is None or wanted < 0 else min(wanted, left)

    def _ahead(self, size: Optional[int]) -> bytes:
        return bytes(self._task.read(self._position, self._available(size)))
