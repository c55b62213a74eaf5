"""The bytes of a compressed box, of which only the runs that are asked for are expanded.

Each run is a record before the box's description: a Blosc frame, or the bytes as they are if they
did not shrink. A table of little-endian u64 gives the distance back from itself to each of these
records, and to the end of the last.
"""

import struct
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, Optional

from ._errors import DamageError
from ._task import RECORD_HEAD_SIZE, Task

FRAME_KEY = 0xFFFF53494F4E0006
MAX_RUN = 256 << 10
FRAME_HEAD = struct.Struct("<4xIII")  # the sizes of the run, of Blosc's blocks, and of the frame
CODECS = "blosclz", "lz4", "snappy", "zlib", "zstd"  # by the top three bits of a frame's third byte

Size = Any  # a number, or an array with one for each box


def run_size(itemsize: Size) -> Size:
    return MAX_RUN - MAX_RUN % itemsize * (itemsize < 256)


def table_size(itemsize: Size, size: Size) -> Size:
    return 8 * (-(-size // run_size(itemsize)) + 1)


@cache
def _decompressor(codec: str) -> Optional[Callable[[bytes], bytes]]:
    """That of the first package which is installed, and whose Blosc was built with the codec."""
    for name, lister in ("blosc", "compressor_list"), ("numcodecs.blosc", "list_compressors"):
        with suppress(ImportError):
            module = import_module(name)
            if codec in getattr(module, lister)():
                decompress: Callable[[bytes], bytes] = module.decompress
                return decompress
    return None


class Frames:
    """Keeps the last run, so that reads in ascending order expand each run once."""

    def __init__(self, task: Task, table: int, itemsize: int, size: int) -> None:
        self._task = task
        self._table = table
        self._size = size
        self._run_size = run_size(itemsize)
        self._number, self._run = -1, b""

    def read_into(self, target: memoryview, at: int) -> None:
        """The range must lie within the box."""
        while target:
            number, offset = divmod(at, self._run_size)
            if number != self._number:
                self._number, self._run = number, self._expand(number)
            part = memoryview(self._run)[offset:offset + len(target)]
            target[:len(part)] = part
            target, at = target[len(part):], at + len(part)

    def _damage(self, number: int) -> DamageError:
        return self._task.damage("array", self._table, f"its compressed part {number} is unsound")

    def _load(self, number: int, most: int) -> bytes:
        """The table and the record's head must agree."""
        task = self._task
        start, end = struct.unpack("<QQ", task.read(self._table + 8 * number, 16))
        at, size = self._table - start, start - end - RECORD_HEAD_SIZE
        if at < 0 or not 0 < size <= most or task.read_head(at) != (FRAME_KEY, size):
            raise self._damage(number)
        return bytes(task.read(at + RECORD_HEAD_SIZE, size))

    def _expand(self, number: int) -> bytes:
        size = min(self._run_size, self._size - number * self._run_size)
        frame = self._load(number, size)
        if len(frame) == size:
            return frame
        # Blosc allocates and reads by these numbers.
        expanded, block, length = FRAME_HEAD.unpack_from(frame.ljust(FRAME_HEAD.size))
        if expanded != size or not 0 < block <= size or length != len(frame):
            raise self._damage(number)
        if frame[2] >> 5 >= len(CODECS):
            raise self._damage(number)
        codec = CODECS[frame[2] >> 5]
        decompress = _decompressor(codec)
        if not decompress:
            raise self._task.part.error(f"arrays compressed with {codec} need the package blosc or "
                                        "numcodecs, built with that codec")
        try:
            run = decompress(frame)
        except MemoryError:
            raise
        except Exception as error:  # the two packages have no narrower class in common
            raise self._damage(number) from error
        if len(run) != size:
            raise self._damage(number)
        return run
