"""Finding the boxes of arrays among key-value records.

A box is two records: a description, then directly its row-major data. The description is always
little-endian: u32 version, u32 flags, i32 type, i32 ndims, then shape, start and count with an i64
for each dimension, then the name.
"""

import math
import struct
from collections.abc import Iterator
from typing import Literal, NamedTuple, Optional

from ._task import Record, Task

DESCRIPTION_KEY = 0xFFFF53494F4E0001
DATA_KEY = 0xFFFF53494F4E0002
HEAD = struct.Struct("<IIii")
VERSION = 1
IS_LIST, IS_BIG_ENDIAN = 1, 2
MAX_DIMS = 8
MAX_NAME = 1024

# The SION_TYPE_ constants, as NumPy spells them. A negative type is a record of that many bytes.
TYPES = {
    0x101: "i1", 0x102: "i2", 0x104: "i4", 0x108: "i8",
    0x201: "u1", 0x202: "u2", 0x204: "u4", 0x208: "u8",
    0x304: "f4", 0x308: "f8", 0x408: "c8", 0x410: "c16",
}


class Kind(NamedTuple):
    """What all boxes of one name must agree on."""

    type: str
    shape: tuple[int, ...]
    is_list: bool

    def __str__(self) -> str:
        return f"a list of {self.type}" if self.is_list else f"{self.type} in shape {self.shape}"


class Box(NamedTuple):
    kind: Kind
    start: tuple[int, ...]
    extent: tuple[int, ...]
    byteorder: Literal["<", ">"]
    task: Task
    at: int  # of the data


def find_boxes(tasks: list[Task]) -> dict[str, list[Box]]:
    """The names in byte order, and the boxes of each in the order in which they count."""
    if not tasks[0].header.keyval:
        return {}
    by_rank = sorted(tasks, key=lambda task: task.label)
    ranks_are_tasks = all(task.label == rank for rank, task in enumerate(by_rank))
    found: dict[bytes, list[Box]] = {}
    for task in by_rank if ranks_are_tasks else tasks:
        for name, box in _boxes_of(task):
            found.setdefault(name, []).append(box)
    return {name.decode(errors="surrogateescape"): found[name] for name in sorted(found)}


def _boxes_of(task: Task) -> Iterator[tuple[bytes, Box]]:
    records = task.records()
    for record in records:
        if record.key == DESCRIPTION_KEY:
            yield _decode(task, record, next(records, None))


def _decode(task: Task, description: Record, data: Optional[Record]) -> tuple[bytes, Box]:
    def require(condition: object, cause: str) -> None:
        if not condition:
            raise task.damage("array description", description.at, cause)

    require(HEAD.size <= description.size <= HEAD.size + 24 * MAX_DIMS + MAX_NAME,
            f"it has {description.size} bytes")
    raw = bytes(task.read(description.at, description.size))
    version, flags, code, ndims = HEAD.unpack_from(raw)
    if version != VERSION or flags & ~(IS_LIST | IS_BIG_ENDIAN):
        raise task.part.error(f"arrays of version {version} with flags {flags} "
                              "need a newer sionlib")
    require(code in TYPES or -2**31 < code < 0, f"the type is {code}")
    require(1 <= ndims <= (1 if flags & IS_LIST else MAX_DIMS), f"it has {ndims} dimensions")
    name = raw[HEAD.size + 24 * ndims:]
    require(1 <= len(name) <= MAX_NAME and 0 not in name, "it has no proper name")

    shape, start, extent = (struct.unpack_from(f"<{ndims}q", raw, HEAD.size + 8 * ndims * row)
                            for row in range(3))
    kind = Kind(TYPES.get(code, f"V{-code}"), shape, bool(flags & IS_LIST))
    if kind.is_list:
        require(shape == start == (0,), "a list has a shape or a start")
    else:
        require(all(0 <= first <= first + count <= size
                    for first, count, size in zip(start, extent, shape)),
                "the box is not within the array")

    itemsize = int(kind.type[1:])
    require(math.prod(filter(None, shape)) * itemsize < 2**63, "the array has 2^63 bytes or more")
    size = math.prod(extent) * itemsize
    require(data and (data.key, data.size) == (DATA_KEY, size),
            f"its {size} bytes of data do not follow")
    assert data
    return name, Box(kind, start, extent, ">" if flags & IS_BIG_ENDIAN else "<", task, data.at)
