"""One physical file, and the only code that makes system calls."""

import io
import os
import stat

from ._errors import DamageError, Error, as_text


def _open(path: str) -> io.FileIO:
    try:
        # Without the flag, a named pipe would keep us waiting before we could refuse it.
        return io.FileIO(path, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))
    except BlockingIOError:  # a file server holds a lease, and has now been asked to give it up
        return io.FileIO(path)


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


class Part:
    """Unless it is kept open, the file is opened for each read, and must not have changed."""

    def __init__(self, path: str, keep_open: bool) -> None:
        self.path = path
        self.closed = False
        self._location = os.path.realpath(path)
        self._file = _open(path)
        self._status = os.fstat(self._file.fileno())
        self.size = self._status.st_size
        if not stat.S_ISREG(self._status.st_mode):
            self.close()
            raise self.damage("not a container: it is not a regular file")
        if not keep_open:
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
        if not self._file.closed:
            self._fill(self._file, target, at)
            return
        with _open(self._location) as file:
            if _version(os.fstat(file.fileno())) != _version(self._status):
                raise self.error("the file has changed since the container was opened")
            self._fill(file, target, at)

    def _fill(self, file: io.FileIO, target: memoryview, at: int) -> None:
        while target:
            size = os.preadv(file.fileno(), [target], at)
            if not size:
                raise self.damage(f"truncated: the file ends at or before byte {at}")
            target, at = target[size:], at + size
