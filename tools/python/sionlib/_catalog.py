"""Finding the boxes and fill values of arrays among key-value records.

A box is two records: a description, then directly its row-major data. The description is always
little-endian: u32 version, u32 flags, i32 type, i32 ndims, then shape, start and count with an i64
for each dimension, then the name. A compressed box has a table in place of the data; see _frames.

An attribute is one record: u32 version, u32 flags, i32 type, i64 count and i64 offset, also
little-endian, then the array's name and its own, each with a NUL, then the values.
"""

import math
import struct
from typing import Literal, NamedTuple, Optional

from ._frames import table_size
from ._task import Record, Task

DESCRIPTION_KEY = 0xFFFF53494F4E0001
DATA_KEY = 0xFFFF53494F4E0002
ATTRIBUTE_KEY = 0xFFFF53494F4E0003
HEAD = struct.Struct("<IIii")
ATTRIBUTE_HEAD = struct.Struct("<IIiqq")
VERSION = 1
IS_LIST, IS_BIG_ENDIAN, IS_COMPRESSED = 1, 2, 4
IS_MEMBER = 1  # in place of IS_LIST, for an attribute
TEXT = 0x501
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
    at: int  # of the data, or of its table
    is_compressed: bool


class Attribute(NamedTuple):
    type: str
    length: int  # in elements
    byteorder: Literal["<", ">"]
    task: Task
    at: int  # of the values


class Written(NamedTuple):
    boxes: list[Box]  # in the order in which they count
    fill: Optional[Attribute]


def find_arrays(tasks: list[Task]) -> dict[str, Written]:
    """The names come in byte order."""
    if not tasks[0].header.keyval:
        return {}
    by_rank = sorted(tasks, key=lambda task: task.label)
    ranks_are_tasks = all(task.label == rank for rank, task in enumerate(by_rank))
    boxes: dict[bytes, list[Box]] = {}
    fills: dict[bytes, Attribute] = {}
    for task in by_rank if ranks_are_tasks else tasks:
        records = task.records()
        for record in records:
            if record.key == DESCRIPTION_KEY:
                name, box = _decode(task, record, next(records, None))
                boxes.setdefault(name, []).append(box)
            elif record.key == ATTRIBUTE_KEY and (found := _decode_fill(task, record)):
                name, fill = found
                if name not in fills or fills[name].task is task:  # the lowest task's last counts
                    fills[name] = fill
    return {name.decode(errors="surrogateescape"): Written(boxes[name], fills.get(name))
            for name in sorted(boxes)}


def _decode_fill(task: Task, record: Record) -> Optional[tuple[bytes, Attribute]]:
    """Checks any attribute. If it is a _FillValue, gives it with the name of its array."""
    def require(condition: object, cause: str) -> None:
        if not condition:
            raise task.damage("attribute", record.at, cause)

    require(record.size >= ATTRIBUTE_HEAD.size, f"it has {record.size} bytes")
    raw = bytes(task.read(record.at, min(record.size, ATTRIBUTE_HEAD.size + 2 * (MAX_NAME + 1))))
    version, flags, code, count, _ = ATTRIBUTE_HEAD.unpack_from(raw)
    if version != VERSION or flags & ~(IS_MEMBER | IS_BIG_ENDIAN):
        raise task.part.error(f"attributes of version {version} with flags {flags} "
                              "need a newer sionlib")
    require(code in TYPES or code == TEXT or -2**31 < code < 0, f"the type is {code}")
    *names, _ = raw[ATTRIBUTE_HEAD.size:].split(b"\0", 2)
    require(len(names) == 2 and names[1], "it has no proper name")
    if flags & IS_MEMBER:
        return None

    array, name = names
    dtype = "S1" if code == TEXT else TYPES.get(code, f"V{-code}")
    start = ATTRIBUTE_HEAD.size + len(array) + len(name) + 2
    require(record.size - start == count * int(dtype[1:]), "its values are of another size")
    fill = Attribute(dtype, count, ">" if flags & IS_BIG_ENDIAN else "<", task, record.at + start)
    return (array, fill) if name == b"_FillValue" else None


def _decode(task: Task, description: Record, data: Optional[Record]) -> tuple[bytes, Box]:
    def require(condition: object, cause: str) -> None:
        if not condition:
            raise task.damage("array description", description.at, cause)

    require(HEAD.size <= description.size <= HEAD.size + 24 * MAX_DIMS + MAX_NAME,
            f"it has {description.size} bytes")
    raw = bytes(task.read(description.at, description.size))
    version, flags, code, ndims = HEAD.unpack_from(raw)
    if version != VERSION or flags & ~(IS_LIST | IS_BIG_ENDIAN | IS_COMPRESSED):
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
    if is_compressed := bool(flags & IS_COMPRESSED):
        require(0 <= size < 2**63, f"it has {size} bytes of data")
        size = table_size(itemsize, size)
    require(data and (data.key, data.size) == (DATA_KEY, size),
            f"its {size} bytes of data do not follow")
    assert data
    return name, Box(kind, start, extent, ">" if flags & IS_BIG_ENDIAN else "<", task, data.at,
                     is_compressed)
