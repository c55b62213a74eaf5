"""One physical file, and the only code that reads."""

import errno
import os
import stat
from collections.abc import Callable
from typing import Optional

from ._descriptors import POOL, Descriptor, Pool
from ._errors import CHANGED, DamageError, Error


def _open(path: str) -> Descriptor:
    try:
        # Without the flag, a named pipe would keep us waiting before we could refuse it.
        return Descriptor(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except BlockingIOError:  # a file server holds a lease, and has now been asked to give it up
        return Descriptor(os.open(path, os.O_RDONLY))


class Part:
    """It has a descriptor of its own until it is shared."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._key = object()  # the pool must not keep the part alive
        self._reopen: Callable[[], Optional[Part]] = lambda: None
        self._is_intact: Callable[[Part], bool] = lambda _: True
        self._is_favoured = False
        descriptor = _open(path)
        status = os.fstat(descriptor.number)
        if stat.S_ISDIR(status.st_mode):
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
        if not stat.S_ISREG(status.st_mode):
            raise self.damage("not a container: it is not a regular file")
        self._own: Optional[Descriptor] = descriptor
        self.size = status.st_size
        # Without the device, whose number differs between the nodes that mount it.
        self.version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        self._last_write = status.st_size, status.st_mtime_ns
        self._is_rewritten = False

    def share(self, reopen: Callable[[], Optional["Part"]], is_intact: Callable[["Part"], bool],
              is_favoured: bool) -> None:
        """Leaves the descriptor to the pool. `reopen` finds the same file again, or None.
        `is_intact` tells whether a file that has been written to still holds its container."""
        self._reopen, self._is_intact, self._is_favoured = reopen, is_intact, is_favoured
        POOL.keep(self._key, self.descriptor(), is_favoured)
        self._own = None

    def descriptor(self) -> Descriptor:
        descriptor = self._own or POOL.get(self._key)
        if not descriptor:
            again = self._reopen()
            if not again:
                raise self.error(CHANGED)
            descriptor = again.descriptor()
            POOL.keep(self._key, descriptor, self._is_favoured)
        return descriptor

    def release(self, pool: Pool = POOL) -> None:  # bound here to outlast the module
        pool.drop(self._key)

    __del__ = release

    def reaches(self, size: int) -> bool:
        """Whether a file that may be growing has that many bytes by now."""
        if size > self.size:
            descriptor = self.descriptor()
            self.size = os.fstat(descriptor.number).st_size
        return size <= self.size

    def is_rewritten(self) -> bool:
        """Whether another writer has used this very file, to replace or extend its container."""
        descriptor = self.descriptor()
        status = os.fstat(descriptor.number)
        if (last_write := (status.st_size, status.st_mtime_ns)) != self._last_write:
            self.size = status.st_size
            self._is_rewritten = not self._is_intact(self)
            self._last_write = last_write
        return self._is_rewritten

    def error(self, cause: str) -> Error:
        return Error(f"{self.path}: {cause}")

    def damage(self, cause: str) -> DamageError:
        return DamageError(f"{self.path}: {cause}")

    def _check_range(self, at: int, size: int, what: str) -> None:
        if not 0 <= at <= at + size <= self.size:
            raise self.damage(f"truncated or damaged: its {what} is not within its "
                              f"{self.size} bytes")

    def load(self, at: int, size: int, what: str) -> bytearray:
        """Read a range that the file itself has named, and that may therefore be nonsense."""
        self._check_range(at, size, what)
        data = bytearray(size)
        self.read_into(memoryview(data), at)
        return data

    def load_into(self, target: memoryview, at: int, what: str) -> None:
        self._check_range(at, len(target), what)
        self.read_into(target, at)

    def read_into(self, target: memoryview, at: int) -> None:
        descriptor = self.descriptor()
        while target:
            size = os.preadv(descriptor.number, [target], at)
            if not size:
                raise self.damage(f"truncated: the file ends at or before byte {at}")
            target, at = target[size:], at + size
