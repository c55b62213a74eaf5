"""From the bytes of a physical file to its header, fill table and mapping.

No number is trusted: every size is checked against the file's before anything of that size is made.
"""

import struct
from itertools import accumulate
from typing import NamedTuple

from ._part import Part

FIXED_HEADER = "8x7i2q1024s"
FIXED_HEADER_SIZE = 1076
CLOSING_SIZE = 12  # the header's last two fields, which close writes
KEYVAL_INLINE = 51
MAX_TASKS = 1 << 26
MAX_OFFSET = 1 << 62
MARK_RELABELLED, MARK_APPENDING = 1 << 62, 1 << 61  # bits of flag2 in an open file


class Place(NamedTuple):
    file: int
    slot: int


class Row(NamedTuple):
    """The room that a slot has in its file."""

    start: int
    stride: int
    capacity: int  # of a chunk


class Chunks(NamedTuple):
    """Where a stream lies in its file."""

    start: int
    stride: int
    bounds: list[int]  # chunk i holds the stream's bytes from bounds[i] up to bounds[i + 1]


def _round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


class Header:
    def __init__(self, part: Part) -> None:
        if part.load(0, min(part.size, 4), "magic") != b"sion":
            raise part.damage('not a container: it does not start with "sion"')
        fixed = part.load(0, FIXED_HEADER_SIZE, "header")
        self.order = ">" if fixed[4] & 1 else "<"
        self.big_endian_data = bool(fixed[5] & 1)
        fields = struct.unpack(self.order + FIXED_HEADER, fixed)
        self.format: int = fields[2]
        self.fsblksize: int = fields[3]
        self.slots: int = fields[4]
        self.files: int = fields[5]
        self.number: int = fields[6]
        self.keyval: bool = self.format >= 5 and fields[7] >> 32 == KEYVAL_INLINE
        self.flag2: int = fields[8]
        self.prefix: bytes = fields[9].partition(b"\0")[0]
        self._check(part)
        self.is_later = self.files > 1 and self.number > 0

        self.size = FIXED_HEADER_SIZE + 16 * self.slots + CLOSING_SIZE
        rows = part.load(FIXED_HEADER_SIZE, 16 * self.slots, f"header of {self.slots} tasks")
        numbers = struct.unpack(f"{self.order}{2 * self.slots}q", rows)
        self.labels: tuple[int, ...] = numbers[:self.slots]
        self.chunk_sizes: tuple[int, ...] = numbers[self.slots:]

        closing = bytearray(CLOSING_SIZE)  # an unclosed file may end before these
        if part.size >= self.size:
            closing = part.load(self.size - CLOSING_SIZE, CLOSING_SIZE, "header")
        self.blocks, self.table_at = map(int, struct.unpack(self.order + "iq", closing))
        self.is_open = not self.table_at and self.flag2 <= 0

    @property
    def table_end(self) -> int:
        return self.table_at + 8 * (self.blocks + 1) * self.slots

    def as_closed(self, part: Part) -> bytearray:
        """Its bytes, with the closing fields as they are here."""
        return (part.load(0, self.size - CLOSING_SIZE, "header")
                + struct.pack(self.order + "iq", self.blocks, self.table_at))

    def check_closed(self, part: Part) -> None:
        if not self.table_at:
            raise part.damage("the file was never closed; if its writer is dead, "
                              "run sionrepair on it; live=True reads what it has flushed")
        if self.blocks < 1 or self.table_at < self.size:
            raise part.damage(f"damaged header: {self.blocks} blocks, "
                              f"with their table at {self.table_at}")

    def _check(self, part: Part) -> None:
        if not 3 <= self.format <= 5:
            raise part.error(f"file format {self.format} is not supported, only 3 to 5")
        if self.fsblksize < 1:
            raise part.damage(f"damaged header: the block size is {self.fsblksize}")
        if not 1 <= self.slots <= MAX_TASKS:
            raise part.damage(f"damaged header: the number of tasks is {self.slots}")
        # The serial writer numbers its only file 1.
        if not (1 <= self.files <= MAX_TASKS and 0 <= self.number < max(self.files, 2)):
            raise part.damage(f"damaged header: it calls itself file {self.number} of {self.files}")


def decode_rows(part: Part, header: Header) -> list[Row]:
    unit = header.fsblksize if header.format == 3 else 1
    capacities = [_round_up(size, unit) for size in header.chunk_sizes]
    starts = list(accumulate(capacities, initial=_round_up(header.size, header.fsblksize)))
    if min(header.chunk_sizes) < 0 or starts[-1] > MAX_OFFSET:
        raise part.damage("damaged header: a chunk size is impossible")
    return [Row(start, starts[-1] - starts[0], size) for start, size in zip(starts, capacities)]


def decode_chunks(part: Part, header: Header) -> list[Chunks]:
    """The chunks of each slot of a closed file."""
    header.check_closed(part)
    rows = decode_rows(part, header)
    raw = part.load(header.table_at, header.table_end - header.table_at, "fill table")
    table = struct.unpack(f"{header.order}{len(raw) // 8}q", raw)

    def fits(start: int, fill: int) -> bool:
        clear_of_table = start + fill <= header.table_at or start >= header.table_end
        return start <= MAX_OFFSET and (not fill or (start + fill <= part.size and clear_of_table))

    def chunks_of(slot: int) -> Chunks:
        start, stride, capacity = rows[slot]
        count, *fills = table[slot::header.slots]
        if not 1 <= count <= header.blocks:
            raise part.damage(f"damaged table: slot {slot} has {count} of {header.blocks} chunks")
        del fills[count:]
        if fills[-1] == -1:  # how SIONlib's mapped writer leaves an empty last chunk
            fills[-1] = 0
        for chunk, fill in enumerate(fills):
            if not (0 <= fill <= capacity and fits(start + chunk * stride, fill)):
                raise part.damage(f"damaged table: chunk {chunk} of slot {slot} "
                                  f"cannot hold {fill} bytes")
        return Chunks(start, stride, list(accumulate(fills, initial=0)))

    return [chunks_of(slot) for slot in range(header.slots)]


def decode_mapping(part: Part, header: Header) -> tuple[list[Place], list[int]]:
    """The place of each task, and the number of slots that each file must have."""
    tasks, = struct.unpack(header.order + "i", part.load(header.table_end, 4, "mapping"))
    if not header.files <= tasks <= MAX_TASKS:
        raise part.damage(f"damaged mapping: {tasks} tasks in {header.files} files")
    raw = part.load(header.table_end + 4, 8 * tasks, "mapping")
    places = [Place(*pair) for pair in struct.iter_unpack(header.order + "2i", raw)]

    taken: dict[int, list[int]] = {}
    for file, slot in sorted(places):
        taken.setdefault(file, []).append(slot)
    # A file's slots are consecutive. They need not start at 0: a buddy copy has placeholders.
    if list(taken) != list(range(header.files)) or any(
            slots[0] < 0 or slots != list(range(slots[0], slots[0] + len(slots)))
            for slots in taken.values()):
        raise part.damage("damaged mapping: it does not give each task a slot")
    return places, [slots[-1] + 1 for slots in taken.values()]
