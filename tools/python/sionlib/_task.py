"""One task's bytes and records, read by offset.

No byte of a piece is delivered before the whole piece has matched its checksum once. A writer
without `atomic` uses the same file again, and from then on only a new match vouches for a byte.
"""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from crc32c import crc32c

from ._errors import CHANGED, DamageError
from ._index import Chunks, Header
from ._part import Part
from ._trailer import Piece

RECORD_HEAD_SIZE = 16


class Record(NamedTuple):
    key: int
    at: int  # of the value
    size: int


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
                whole = self._load_verified(piece, origin)
                self._verified[index] = True
                target[:end - at] = whole[at - piece.at:end - piece.at]
                return end - at
        if only_verified:
            raise self.part.error(CHANGED)
        self.part.read_into(target[:end - at], origin + at)
        return end - at

    def _load_verified(self, piece: Piece, origin: int) -> memoryview:
        data = self.part.load(origin + piece.at, piece.size, "data")
        if crc32c(data) != piece.crc:
            raise self.damage("data", piece.at, f"{piece.size} bytes fail their checksum")
        return memoryview(data)

    def read_head(self, at: int) -> tuple[int, int]:
        """The key and the size of the record that starts there."""
        key, size = struct.unpack(self.header.order + "QQ", self.read(at, RECORD_HEAD_SIZE))
        return key, size

    def record_at(self, at: int) -> Record:
        key, size, room = 0, 0, self.size - at - RECORD_HEAD_SIZE
        if room >= 0:
            key, size = self.read_head(at)
        if size > room:
            raise self.damage("key-value record", at, "it does not end within the stream")
        return Record(key, at + RECORD_HEAD_SIZE, size)

    def records(self) -> Iterator[Record]:
        if not self.header.keyval:
            raise self.part.error("the container has plain streams, not keys and values")
        at = 0
        while at < self.size:
            record = self.record_at(at)
            yield record
            at = record.at + record.size
