"""A task's stream as a Python file object."""

import io
import operator
import os
import threading
from array import array
from typing import Any, Optional

from ._errors import as_text
from ._source import Source
from ._task import Task


class KeyIndex:
    """Chains the records of each key. A list for each would keep the garbage collector busy."""

    def __init__(self, task: Task) -> None:
        self.latest: dict[int, int] = {}  # by key, where its last record is in the chain
        self._chain = array("q")  # for each record: the one before it, its offset and its size
        for key, at, size, _ in task.records():
            before = self.latest.get(key, -1)
            self.latest[key] = len(self._chain)
            self._chain.extend((before, at, size))

    def records(self, key: int) -> list[tuple[int, int]]:
        found, link = [], self.latest[key]
        while link >= 0:
            link, at, size = self._chain[link:link + 3]
            found.append((at, size))
        return found[::-1]


class Stream(io.BufferedIOBase):
    """A seekable, read-only binary file. `rank` is the global rank that its writer stored."""

    def __init__(self, source: Source, number: int, position: int = 0) -> None:
        self._source = source
        self._number = number
        self._position = position
        self._by_key: Optional[KeyIndex] = None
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
        return list(self._index.latest)

    def values(self, key: int) -> list[bytes]:
        """The value of each record with this key, in written order. The position does not move."""
        self._check_open()
        if key not in self._index.latest:
            raise KeyError(f"{self._task.part.path}: task {self._task.number} has no key {key}")
        return [bytes(self._task.read(at, size)) for at, size in self._index.records(key)]

    @property
    def _index(self) -> KeyIndex:
        if self._by_key is None:
            self._by_key = KeyIndex(self._task)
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
