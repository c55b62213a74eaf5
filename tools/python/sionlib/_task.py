"""One task's bytes and records, read by offset.

No byte of a piece is delivered before the whole piece has matched its checksum once. A writer
without `atomic` uses the same file again, and from then on only a new match vouches for a byte.
"""

import struct
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from crc32c import crc32c

from ._errors import CHANGED, DamageError
from ._index import Chunks, Header
from ._part import Part
from ._trailer import MAX_PIECE, Piece

RECORD_HEAD_SIZE = 16
RECORD_HEADS = {order: struct.Struct(order + "QQ") for order in "<>"}
MAX_GAP = 4096  # reading through less than a page is cheaper than skipping it
LEAST_AHEAD = 512  # holds a usual description and the heads around it


class Record(NamedTuple):
    key: int
    at: int  # of the value
    size: int


def _next_wish(wish: int, gap: int) -> int:
    """Reading ahead grows while it pays, and starts small again after a jump."""
    return min(2 * wish, MAX_PIECE) if gap < MAX_GAP else LEAST_AHEAD


class Task:
    def __init__(self, number: int, part: Part, header: Header, slot: int, chunks: Chunks,
                 pieces: list[Piece]) -> None:
        self.number = number
        self.part = part
        self.header = header
        self.label = header.labels[slot]
        self.size = chunks.bounds[-1]
        self.last_piece_size = pieces[-1].size if pieces else 0
        self._chunks = chunks
        self._pieces = pieces
        self._piece_ends = [piece.at + piece.size for piece in pieces]
        self._verified = bytearray(len(pieces))
        self._head = RECORD_HEADS[header.order]

    def damage(self, what: str, at: int, cause: str) -> DamageError:
        return self.part.damage(f"damaged {what} at byte {at} of task {self.number}: {cause}")

    def read(self, at: int, size: int) -> bytearray:
        data = bytearray(size)
        self.read_into(memoryview(data), at)
        return data

    def read_into(self, target: memoryview, at: int) -> None:
        """The range must lie within the stream."""
        # The file is looked at afterwards, since a writer may begin at any moment.
        try:
            self._read_all(target, at, only_verified=False)
        except DamageError:
            if not self.part.is_rewritten():
                raise
        else:
            if not self.part.is_rewritten():
                return
        try:
            self._read_all(target, at, only_verified=True)  # an append leaves the old bytes
        except DamageError:
            raise self.part.error(CHANGED) from None

    def _read_all(self, target: memoryview, at: int, only_verified: bool) -> None:
        while target:
            size = self._read_some(target, at, only_verified)
            target, at = target[size:], at + size

    def _read_some(self, target: memoryview, at: int, only_verified: bool) -> int:
        """Stops at the next edge of a chunk or piece."""
        start, stride, bounds = self._chunks
        chunk = bisect_right(bounds, at) - 1
        origin = start + chunk * stride - bounds[chunk]
        end = min(at + len(target), bounds[chunk + 1])

        index = bisect_right(self._piece_ends, at)
        if index < len(self._pieces):
            piece = self._pieces[index]
            end = min(end, piece.at if at < piece.at else piece.at + piece.size)
            if at >= piece.at and (only_verified or not self._verified[index]):
                if end - at == piece.size:
                    self._load_verified(target[:piece.size], piece, origin)
                else:
                    whole = memoryview(bytearray(piece.size))
                    self._load_verified(whole, piece, origin)
                    target[:end - at] = whole[at - piece.at:end - piece.at]
                self._verified[index] = True
                return end - at
        if only_verified:
            raise self.part.error(CHANGED)
        self.part.read_into(target[:end - at], origin + at)
        return end - at

    def _load_verified(self, target: memoryview, piece: Piece, origin: int) -> None:
        try:
            self.part.load_into(target, origin + piece.at, "data")
            if crc32c(target) != piece.crc:
                raise self.damage("data", piece.at, f"{piece.size} bytes fail their checksum")
        except BaseException:
            target[:] = bytes(piece.size)  # it may be the program's own buffer
            raise

    def read_head(self, at: int) -> tuple[int, int]:
        """The key and the size of the record that starts there."""
        key, size = self._head.unpack(self.read(at, RECORD_HEAD_SIZE))
        return key, size

    def _overrun(self, at: int) -> DamageError:
        return self.damage("key-value record", at, "it does not end within the stream")

    def record_at(self, at: int) -> Record:
        key, size, room = 0, 0, self.size - at - RECORD_HEAD_SIZE
        if room >= 0:
            key, size = self.read_head(at)
        if size > room:
            raise self._overrun(at)
        return Record(key, at + RECORD_HEAD_SIZE, size)

    def read_ahead(self, at: int, size: int, wish: int) -> bytes:
        """So many bytes and what follows, but of no piece that they do not need: it may be damaged.

        A piece that has to be loaded for its checksum is given to its end."""
        least = at + size
        end = at + max(size, wish)
        index = bisect_right(self._piece_ends, least - 1)
        if index < len(self._pieces):
            start, piece_end = self._pieces[index].at, self._piece_ends[index]
            if start >= least:
                end = min(end, start)
            else:
                end = min(end, piece_end) if self._verified[index] else piece_end
        return bytes(self.read(at, min(end, self.size) - at))

    def windows(self, offsets: Sequence[int], sizes: Sequence[int],
                ends: Sequence[int]) -> Iterator[tuple[slice, bytes]]:
        """Reads short ranges within the stream, whose offsets ascend. `ends` has the highest end up
        to each. Gives some ranges at a time, and bytes from the first on that hold them."""
        done, end, wish = 0, 0, LEAST_AHEAD
        while done < len(offsets):
            at = offsets[done]
            wish = _next_wish(wish, abs(at - end))
            window = self.read_ahead(at, sizes[done], wish)
            first, end = done, at + len(window)
            done = bisect_right(ends, end, first + 1)
            yield slice(first, done), window

    def records(self, wanted: Container[int] = (),
                most: int = 0, base: int = 0) -> Iterator[tuple[int, int, int, bytes]]:
        """The fields of each Record from the offset `base` on, and the value if its key is wanted.

        A value may be cut after `most` bytes."""
        if not self.header.keyval:
            raise self.part.error("the container has plain streams, not keys and values")
        unpack, wish = self._head.unpack_from, LEAST_AHEAD
        while base < self.size:
            if (room := self.size - base) < RECORD_HEAD_SIZE:
                raise self._overrun(base)
            window = self.read_ahead(base, RECORD_HEAD_SIZE, wish)
            end, length = 0, len(window)
            while (start := end + RECORD_HEAD_SIZE) <= length:
                key, size = unpack(window, end)
                if (end := start + size) <= length:
                    yield key, base + start, size, window[start:end] if key in wanted else b""
                elif end <= room:
                    value = self.read(base + start, min(size, most)) if key in wanted else b""
                    yield key, base + start, size, bytes(value)
                else:
                    raise self._overrun(base + start - RECORD_HEAD_SIZE)
            wish = _next_wish(wish, end - length)
            base += end
