"""What libsion adds to a physical file: an identity and checksums. It is always little-endian:

    magic, u32 version, i64 size | sections: u32 tag, i64 size, bytes | u32 checksum
"""

import struct
from bisect import bisect_right
from typing import NamedTuple, Optional

from crc32c import crc32c

from ._index import FIXED_HEADER, FIXED_HEADER_SIZE, Chunks, Header
from ._part import Part

MAGIC = b"libsion\n"
VERSION = 1
HEAD = struct.Struct("<8sIq")
SECTION_HEAD = struct.Struct("<IQ")
STAMP_FIELDS = struct.Struct("<qqqii")
SHORTEST_STAMP = 16  # it may end after the time of creation
SEAL_FIELDS = struct.Struct("<iqqII")
PIECE_FIELDS = struct.Struct("<qII")
IDENTITY, SEAL, PIECES, REPAIRED = 1, 2, 3, 5
IDENTITY_MASK = (1 << 61) - 1
MAX_PIECE = 256 << 10


class Piece(NamedTuple):
    """A run of a stream, within one chunk, that has a checksum."""

    at: int
    size: int
    crc: int


class Stamp(NamedTuple):
    """What each file says of the container as a whole."""

    identity: int = 0  # 0 if the files have none
    created: int = 0
    generation: int = 0
    scheme: int = 0  # the kind of redundancy
    layers: int = 0  # redundancy files for each physical file


class Trailer(NamedTuple):
    stamp: Stamp
    repaired: bool
    pieces: list[list[Piece]]  # by slot


def decode_trailer(part: Part, header: Header, slots: list[Chunks]) -> Trailer:
    """Also verifies the header and the tables. A file without a trailer gets an empty one."""
    no_pieces: list[list[Piece]] = [[]] * header.slots
    if not _has_trailer(part, header):
        return Trailer(Stamp(), False, no_pieces)
    sections = _load_sections(part, header.flag2)
    _check_seal(part, header, sections[SEAL])
    pieces = _take_pieces(part, slots, sections[PIECES]) if PIECES in sections else no_pieces
    return Trailer(_take_stamp(bytes(sections[IDENTITY])), REPAIRED in sections, pieces)


def closing_fields(part: Part, header: Header) -> tuple[int, int]:
    """The blocks and the offset of the table, which the seal has before the header does."""
    blocks, table_at, *_ = SEAL_FIELDS.unpack_from(_load_sections(part, header.flag2)[SEAL])
    return blocks, table_at


def peek_at_stamp(part: Part, live: bool = False) -> Optional[Stamp]:
    """From two short reads, unverified. None if the file is no container, and unless `live` also
    if it is being written."""
    if part.size < FIXED_HEADER_SIZE:
        return None
    fixed = part.load(0, FIXED_HEADER_SIZE, "header")
    fields = struct.unpack((">" if fixed[4] & 1 else "<") + FIXED_HEADER, fixed)
    version, at = fields[2], fields[8]
    if fixed[:4] != b"sion":
        return None
    if version >= 5 and at < 0:
        return Stamp(at & IDENTITY_MASK) if live else None
    size = HEAD.size + SECTION_HEAD.size + STAMP_FIELDS.size
    if not 0 < at <= part.size - size:
        return Stamp()
    start = part.load(at, size, "trailer")
    tag, length = SECTION_HEAD.unpack_from(start, HEAD.size)
    if not start.startswith(MAGIC) or tag != IDENTITY:
        return Stamp()
    return _take_stamp(bytes(start[HEAD.size + SECTION_HEAD.size:][:length]))


def _take_stamp(section: bytes) -> Stamp:
    stamp = Stamp(*STAMP_FIELDS.unpack_from(section.ljust(STAMP_FIELDS.size, b"\0")))
    return stamp._replace(identity=stamp.identity & IDENTITY_MASK,
                          generation=max(stamp.generation, stamp.created))


def _has_trailer(part: Part, header: Header) -> bool:
    at = header.flag2
    if 0 < at <= part.size - HEAD.size and part.load(at, len(MAGIC), "trailer") == MAGIC:
        return True
    if not at or header.format < 5:  # before format 5 nobody promised that flag2 is 0
        return False
    if at < 0:
        raise part.damage("damaged header, or a close that was cut short, "
                          "which sionrepair completes")
    raise part.damage(f"truncated or damaged: the checksums are not at offset {at}")


def _load_sections(part: Part, at: int) -> dict[int, memoryview]:
    _, version, size = HEAD.unpack(part.load(at, HEAD.size, "trailer"))
    trailer = memoryview(part.load(at, size, "trailer"))
    if size < HEAD.size + 4 or crc32c(trailer[:-4]) != int.from_bytes(trailer[-4:], "little"):
        raise part.damage("damaged trailer: it fails its checksum")
    if version != VERSION:
        raise part.error(f"trailer version {version} needs a newer sionlib")

    sections = {}
    rest = trailer[HEAD.size:-4]
    while len(rest) >= SECTION_HEAD.size:
        tag, length = SECTION_HEAD.unpack_from(rest)
        end = SECTION_HEAD.size + length
        if end > len(rest):
            break
        sections[tag], rest = rest[SECTION_HEAD.size:end], rest[end:]
    if (rest or len(sections.get(IDENTITY, b"")) < SHORTEST_STAMP
            or len(sections.get(SEAL, b"")) < SEAL_FIELDS.size):
        raise part.damage("damaged trailer: a section is missing or cut short")
    return sections


def _check_seal(part: Part, header: Header, seal: memoryview) -> None:
    _, _, size, of_header, of_tables = SEAL_FIELDS.unpack_from(seal)
    if crc32c(header.as_closed(part)) != of_header or size != header.flag2 - header.table_at:
        raise part.damage("damaged header: it fails its checksum; "
                          "if a close was cut short, sionrepair completes it")
    if crc32c(part.load(header.table_at, size, "fill table")) != of_tables:
        raise part.damage("damaged table: it fails its checksum")


def _take_pieces(part: Part, slots: list[Chunks], rest: memoryview) -> list[list[Piece]]:
    result = []
    for slot, chunks in enumerate(slots):
        end = 8 + PIECE_FIELDS.size * int.from_bytes(rest[:8], "little")
        if end > len(rest):
            raise part.damage(f"damaged trailer: slot {slot} lacks its checksums")
        pieces = [Piece(*fields) for fields in PIECE_FIELDS.iter_unpack(rest[8:end])]
        if not pieces_fit(pieces, chunks.bounds):
            raise part.damage(f"damaged trailer: the checksums of slot {slot} miss its data")
        result.append(pieces)
        rest = rest[end:]
    return result


def pieces_fit(pieces: list[Piece], bounds: list[int]) -> bool:
    """Whether they are in order, of legal sizes, and each within the fill of one chunk."""
    covered_to = 0
    for at, size, _ in pieces:
        if not (covered_to <= at < bounds[-1] and 0 < size <= MAX_PIECE
                and at + size <= bounds[bisect_right(bounds, at)]):
            return False
        covered_to = at + size
    return True
