"""Finding a stream's descriptions and attributes: in its summary, or else record by record."""

import struct
from collections.abc import Callable
from typing import NamedTuple, Optional

from ._task import RECORD_HEAD_SIZE, Record, Task

DESCRIPTION_KEY, DATA_KEY, ATTRIBUTE_KEY, SUMMARY_KEY, FOOTER_KEY = range(
    0xFFFF53494F4E0001, 0xFFFF53494F4E0006)
CALLS_KEY = 0xFFFF53494F4E0007
ENTRY_HEAD = struct.Struct("<4xIqI")
FOOTER_VALUE = struct.Struct("<QQ")  # the offsets of the footer and of the summary
FOOTER_SIZE = RECORD_HEAD_SIZE + FOOTER_VALUE.size
MAX_BODY = 17 << 20  # more than any description or attribute has
NO_RECORD = 0, 0, 0, b""


class Descriptions(NamedTuple):
    """In columns, since an object for each would take longer than all else that is done to it."""

    bodies: list[bytes]
    at: list[int]  # of a box's data
    room: list[int]  # the bytes that the data may have; negative if there is none
    firsts: list[int]  # by task: the number of its first description
    is_exact: list[bool]  # by task: whether the data must fill its room


AddAttribute = Callable[[bytes, int], None]  # gets the body and its offset


def find_entries(task: Task, found: Descriptions, add_attribute: AddAttribute) -> None:
    summary = _find_summary(task)
    found.firsts.append(len(found.bodies))
    found.is_exact.append(not summary)
    if summary:
        _from_summary(task, summary, found, add_attribute)
    else:
        _from_records(task, found, add_attribute)


def _from_records(task: Task, found: Descriptions, add_attribute: AddAttribute) -> None:
    bodies, offsets, rooms = found[:3]
    records = task.records({DESCRIPTION_KEY, ATTRIBUTE_KEY}, MAX_BODY)
    for key, at, size, body in records:
        if key == DESCRIPTION_KEY:
            key, data_at, size, _ = next(records, NO_RECORD)
            bodies.append(body)
            offsets.append(data_at if key == DATA_KEY else at)
            rooms.append(size if key == DATA_KEY else -1)
        elif key == ATTRIBUTE_KEY:
            add_attribute(body, at)


def _find_summary(task: Task) -> Optional[Record]:
    """There is none at the end of a short stream, or after an append."""
    at = task.size - FOOTER_SIZE
    # A footer has a checksum of its own. Other bytes would cost a whole piece to look at.
    if at < 0 or task.last_piece_size > FOOTER_SIZE or task.read_head(at)[0] != FOOTER_KEY:
        return None
    own, start = FOOTER_VALUE.unpack(task.read(at + RECORD_HEAD_SIZE, FOOTER_VALUE.size))
    if own != at or start >= task.size:
        return None
    summary = task.record_at(start)
    return summary if summary.key == SUMMARY_KEY else None


def _from_summary(task: Task, summary: Record, found: Descriptions,
                  add_attribute: AddAttribute) -> None:
    bodies, offsets, rooms = found[:3]
    raw, end, limit = bytes(task.read(summary.at, summary.size)), 0, summary.at
    unpack, head_size, length = ENTRY_HEAD.unpack_from, ENTRY_HEAD.size, len(raw)
    while (start := end + head_size) <= length:
        is_attribute, at, size = unpack(raw, end)
        if (end := start + size) > length:
            break
        if is_attribute:
            add_attribute(raw[start:end], at)
        else:
            bodies.append(raw[start:end])
            offsets.append(at)
            rooms.append(limit - at if at >= 0 else -1)
    if end != length:
        raise task.damage("summary", summary.at, "an entry is cut short")
