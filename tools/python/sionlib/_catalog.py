"""Decoding the boxes, attributes and members of a container's arrays.

A box is two records: a description, then directly its row-major data. The description is always
little-endian: u32 version, u32 flags, i32 type, i32 ndims, then shape, start and count with an i64
for each dimension, then the name. A compressed box has a table in place of the data; see _frames.

An attribute is one record: u32 version, u32 flags, i32 type, i64 count and i64 offset, also
little-endian, then the array's name and its own, each with a NUL, then the values.
"""

import math
import struct
from typing import Literal, NamedTuple

from ._entries import Entry, entries
from ._frames import table_size
from ._task import Task

HEAD = struct.Struct("<IIii")
ATTRIBUTE_HEAD = struct.Struct("<IIiqq")
VERSION = 1
IS_LIST, IS_BIG_ENDIAN, IS_COMPRESSED = 1, 2, 4
IS_MEMBER = 1  # in place of IS_LIST, for an attribute
TEXT, TEXT_TYPE = 0x501, "S1"
MAX_DIMS = 8
MAX_NAME = 1024
MAX_VALUES = 16 << 20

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
    offset: int  # of a member
    values: bytes  # a member has none
    task: Task


class Catalog(NamedTuple):
    """Each is by the name of the array. The container's own attributes are under the empty name."""

    boxes: dict[str, list[Box]]  # in the order in which they count
    attributes: dict[str, dict[str, Attribute]]
    members: dict[str, dict[str, Attribute]]


def _text(name: bytes) -> str:
    return name.decode(errors="surrogateescape")


def read_catalog(tasks: list[Task]) -> Catalog:
    """The names of the arrays come in byte order."""
    catalog = Catalog({}, {}, {})
    if not tasks[0].header.keyval:
        return catalog
    by_rank = sorted(tasks, key=lambda task: task.label)
    ranks_are_tasks = all(task.label == rank for rank, task in enumerate(by_rank))
    boxes: dict[bytes, list[Box]] = {}
    for task in by_rank if ranks_are_tasks else tasks:
        for entry in entries(task):
            if entry.is_attribute:
                _add_attribute(catalog, task, entry)
            else:
                name, box = _decode_box(task, entry)
                boxes.setdefault(name, []).append(box)
    return catalog._replace(boxes={_text(name): boxes[name] for name in sorted(boxes)})


def _add_attribute(catalog: Catalog, task: Task, entry: Entry) -> None:
    def require(condition: object, cause: str) -> None:
        if not condition:
            raise task.damage("attribute", entry.at, cause)

    raw = entry.body
    require(len(raw) >= ATTRIBUTE_HEAD.size, f"it has {len(raw)} bytes")
    version, flags, code, count, offset = ATTRIBUTE_HEAD.unpack_from(raw)
    if version != VERSION or flags & ~(IS_MEMBER | IS_BIG_ENDIAN):
        raise task.part.error(f"attributes of version {version} with flags {flags} "
                              "need a newer sionlib")
    require(code in TYPES or code == TEXT or -2**31 < code < 0, f"the type is {code}")
    *names, values = raw[ATTRIBUTE_HEAD.size:].split(b"\0", 2)
    require(len(names) == 2 and names[1] and max(map(len, names)) <= MAX_NAME,
            "it has no proper name")
    dtype = TEXT_TYPE if code == TEXT else TYPES.get(code, f"V{-code}")
    size = count * int(dtype[1:])
    if flags & IS_MEMBER:
        require(names[0] and not values and 0 <= offset < offset + size < 2**31,
                "it is an impossible member")
    else:
        require(len(values) == size <= MAX_VALUES, "its values are of another size")

    array, name = map(_text, names)
    known = (catalog.members if flags & IS_MEMBER else catalog.attributes).setdefault(array, {})
    if name not in known or known[name].task is task:  # the lowest task's last counts
        known[name] = Attribute(dtype, count, ">" if flags & IS_BIG_ENDIAN else "<", offset, values,
                                task)


def _decode_box(task: Task, entry: Entry) -> tuple[bytes, Box]:
    def require(condition: object, cause: str) -> None:
        if not condition:
            raise task.damage("array description", entry.at, cause)

    raw = entry.body
    require(HEAD.size <= len(raw) <= HEAD.size + 24 * MAX_DIMS + MAX_NAME,
            f"it has {len(raw)} bytes")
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
    require(size in entry.sizes, f"its {size} bytes of data do not follow")
    return name, Box(kind, start, extent, ">" if flags & IS_BIG_ENDIAN else "<", task, entry.at,
                     is_compressed)
