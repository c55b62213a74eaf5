"""One physical file, and the only code that reads."""

import io
import os
import stat
from collections.abc import Callable
from contextlib import closing
from typing import Optional

from ._errors import DamageError, Error, as_text


def _open(path: str) -> io.FileIO:
    try:
        # Without the flag, a named pipe would keep us waiting before we could refuse it.
        return io.FileIO(path, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))
    except BlockingIOError:  # a file server holds a lease, and has now been asked to give it up
        return io.FileIO(path)


class Part:
    """It stays open until it is closed, or set aside."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.closed = False
        self._reopen: Optional[Callable[[], Optional[Part]]] = None
        self._file = _open(path)
        status = os.fstat(self._file.fileno())
        self.size = status.st_size
        self.version = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
        if not stat.S_ISREG(status.st_mode):
            self.close()
            raise self.damage("not a container: it is not a regular file")

    def set_aside(self, reopen: Callable[[], Optional["Part"]]) -> None:
        """Give up the descriptor. For each read, `reopen` finds the same file again, or None."""
        self._reopen = reopen
        self._file.close()

    def close(self) -> None:
        self.closed = True
        self._file.close()

    def error(self, cause: str) -> Error:
        return Error(f"{self.path}: {cause}")

    def damage(self, cause: str) -> DamageError:
        return DamageError(f"{self.path}: {cause}")

    def load(self, at: int, size: int, what: str) -> bytearray:
        """Read a range that the file itself has named, and that may therefore be nonsense."""
        if not 0 <= at <= at + size <= self.size:
            raise self.damage(f"truncated or damaged: its {what} is not within its "
                              f"{self.size} bytes")
        data = bytearray(size)
        self.read_into(memoryview(data), at)
        return data

    def read_into(self, target: memoryview, at: int) -> None:
        if self.closed:
            raise ValueError(f"{as_text(self.path)}: the container is closed")
        if not self._reopen:
            self._fill(self._file, target, at)
            return
        again = self._reopen()
        if not again:
            raise self.error("the file has changed since the container was opened")
        with closing(again):
            self._fill(again._file, target, at)

    def _fill(self, file: io.FileIO, target: memoryview, at: int) -> None:
        while target:
            size = os.preadv(file.fileno(), [target], at)
            if not size:
                raise self.damage(f"truncated: the file ends at or before byte {at}")
            target, at = target[size:], at + size
