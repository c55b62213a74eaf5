"""Progress records: what a flush leaves in a file, so that a reader can find a stream's end.

A record lies in the stream's own unused chunks, from a chunk whose number is a power of two. It is
two heads, which are written in turn, and then entries. doc/format.md has the bytes.
"""

import struct
from itertools import accumulate
from typing import NamedTuple, Optional

from crc32c import crc32c

from ._index import MARK_APPENDING, Chunks, Row
from ._part import Part
from ._trailer import PIECE_FIELDS, Piece, pieces_fit

HEAD = struct.Struct("<4sqqIIq16sI")
FILL = struct.Struct("<qq")  # an entry, if its first number is -1; the others are pieces
ALL_STALE, STALE_IF_ZERO = 1, 2


class Progress(NamedTuple):
    sequence: int
    chunks: Chunks
    pieces: list[Piece]


def recover(part: Part, mark: int, row: Row) -> Progress:
    """From the latest sound record. Without one, the stream is empty."""
    latest = Progress(0, Chunks(row.start, row.stride, [0, 0]), [])
    base = 1
    while row.capacity and part.reaches(row.start + base * row.stride):
        for which in range(2):
            latest = _decode(part, mark, row, base, which, latest.sequence) or latest
        base *= 2
    return latest


def _load(part: Part, row: Row, base: int, offset: int, size: int) -> Optional[bytes]:
    """None if the file does not reach that far."""
    def locate(offset: int) -> int:
        chunk, within = divmod(offset, row.capacity)
        return row.start + (base + chunk) * row.stride + within

    if size < 0 or (size and not part.reaches(locate(offset + size - 1) + 1)):
        return None
    data = bytearray()
    while len(data) < size:
        at = offset + len(data)
        step = min(size - len(data), row.capacity - at % row.capacity)
        data += part.load(locate(at), step, "progress record")
    return bytes(data)


def _decode(part: Part, mark: int, row: Row, base: int, which: int,
            after: int) -> Optional[Progress]:
    head = _load(part, row, base, which * HEAD.size, HEAD.size)
    if not head:
        return None
    magic, sequence, count, of_entries, staleness, last_fill, last_piece, crc = HEAD.unpack(head)
    ties = struct.pack("<3q", mark, row.start, base)  # so that no leftover passes for a head
    if magic != b"prog" or crc32c(ties + head[:-4]) != crc or sequence <= after:
        return None
    entries = _load(part, row, base, 2 * HEAD.size, count * FILL.size)
    if entries is None or crc32c(entries) != of_entries:
        return None

    fills = [fill for kind, fill in FILL.iter_unpack(entries) if kind == -1] + [last_fill]
    pieces = [Piece(*fields) for fields in PIECE_FIELDS.iter_unpack(entries) if fields[0] != -1]
    if (last := Piece(*PIECE_FIELDS.unpack(last_piece))).size:
        pieces.append(last)
    bounds = list(accumulate(fills, initial=0))
    if not (len(fills) <= base and all(0 <= fill <= row.capacity for fill in fills)
            and pieces_fit(pieces, bounds)):
        return None

    # The program could have changed the bytes of a stale piece, so its checksum means nothing.
    if staleness == ALL_STALE and not mark & MARK_APPENDING:
        pieces = []
    elif staleness == STALE_IF_ZERO:
        pieces = [piece for piece in pieces if piece.crc]
    return Progress(sequence, Chunks(row.start, row.stride, bounds), pieces)
