"""The boxes, attributes and members of a container's arrays.

An attribute is one record: u32 version, u32 flags, i32 type, i64 count and i64 offset, always
little-endian, then the array's name and its own, each with a NUL, then the values.
"""

import struct
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple, Optional

from ._entries import Descriptions, find_entries
from ._errors import Error
from ._task import Task
from ._types import (IS_BIG_ENDIAN, MAX_NAME, MAX_RECORD, TEXT, TYPES, VERSION, as_name,
                     byteorder, type_name)

if TYPE_CHECKING:
    from ._boxes import Boxes

ATTRIBUTE_HEAD = struct.Struct("<IIiqq")
IS_MEMBER = 1
TEXT_TYPE = "S1"
MAX_VALUES = 16 << 20


class Attribute(NamedTuple):
    type: str
    length: int  # in elements
    byteorder: Literal["<", ">"]
    offset: int  # of a member
    values: bytes  # a member has none
    task: Task


class Catalog:
    """By the name of the array. The container's own attributes are under the empty name."""

    def __init__(self, tasks: list[Task]) -> None:
        by_rank = sorted(tasks, key=lambda task: task.label)
        ranks_are_tasks = all(task.label == rank for rank, task in enumerate(by_rank))
        self.tasks = by_rank if ranks_are_tasks else tasks  # in the order in which they count
        self.attributes: dict[str, dict[str, Attribute]] = {}
        self.members: dict[str, dict[str, Attribute]] = {}
        self._boxes: Optional["Boxes"] = None
        self._shares: dict[str, slice] = {}
        self._undecoded = Descriptions()
        failure = None
        try:
            for task in self.tasks if tasks[0].header.keyval else []:
                find_entries(task, self._undecoded, partial(_add_attribute, self, task))
        except Error as error:
            failure = error  # a description before it may be the first damage
        self.is_empty = not (self._undecoded.at or self.attributes or self.members)
        with suppress(ImportError):  # attributes can do without NumPy
            self._decode()
        if failure:
            raise failure

    def _decode(self) -> None:
        if self._undecoded.at:
            from ._boxes import decode_boxes
            self._boxes, self._shares = decode_boxes(self.tasks, self._undecoded)
            self._undecoded = Descriptions()

    @property
    def names(self) -> Collection[str]:
        """Of the arrays, in byte order."""
        self._decode()
        return self._shares

    def boxes_of(self, name: str) -> "Boxes":
        """In the order in which they count."""
        self._decode()
        assert self._boxes
        return self._boxes.take(self._shares[name])


def _add_attribute(catalog: Catalog, task: Task, raw: bytes, at: int) -> None:
    def require(condition: object, cause: str) -> None:
        if not condition:
            raise task.damage("attribute", at, cause)

    require(len(raw) >= ATTRIBUTE_HEAD.size, f"it has {len(raw)} bytes")
    version, flags, code, count, offset = ATTRIBUTE_HEAD.unpack_from(raw)
    if version != VERSION or flags & ~(IS_MEMBER | IS_BIG_ENDIAN):
        raise task.part.error(f"attributes of version {version} with flags {flags} "
                              "need a newer sionlib")
    require(code in TYPES or code == TEXT or -MAX_RECORD <= code < 0, f"the type is {code}")
    *names, values = raw[ATTRIBUTE_HEAD.size:].split(b"\0", 2)
    require(len(names) == 2 and names[1] and max(map(len, names)) <= MAX_NAME,
            "it has no proper name")
    dtype = TEXT_TYPE if code == TEXT else type_name(code)
    size = count * int(dtype[1:])
    if flags & IS_MEMBER:
        require(names[0] and not values and 0 <= offset < offset + size < 2**31,
                "it is an impossible member")
    else:
        require(len(values) == size <= MAX_VALUES, "its values are of another size")

    array, name = map(as_name, names)
    known = (catalog.members if flags & IS_MEMBER else catalog.attributes).setdefault(array, {})
    if name not in known or known[name].task is task:  # the lowest task's last counts
        known[name] = Attribute(dtype, count, byteorder(flags), offset, values, task)
