"""Finding a stream's descriptions and attributes: in its summary, or else record by record."""

import struct
from collections.abc import Iterator
from typing import NamedTuple, Optional

from ._task import RECORD_HEAD_SIZE, Record, Task

DESCRIPTION_KEY, DATA_KEY, ATTRIBUTE_KEY, SUMMARY_KEY, FOOTER_KEY = range(
    0xFFFF53494F4E0001, 0xFFFF53494F4E0006)
ENTRY_HEAD = struct.Struct("<4xIqI")
FOOTER_VALUE = struct.Struct("<QQ")  # the offsets of the footer and of the summary
FOOTER_SIZE = RECORD_HEAD_SIZE + FOOTER_VALUE.size
MAX_BODY = 17 << 20  # more than any description or attribute has


class Entry(NamedTuple):
    is_attribute: bool
    body: bytes
    at: int  # of a box's data, or of an attribute's body
    sizes: range  # what a box's data may have


def entries(task: Task) -> Iterator[Entry]:
    summary = _find_summary(task)
    return _from_summary(task, summary) if summary else _from_records(task)


def _from_records(task: Task) -> Iterator[Entry]:
    records = task.records()
    for record in records:
        if record.key not in (DESCRIPTION_KEY, ATTRIBUTE_KEY):
            continue
        body = bytes(task.read(record.at, min(record.size, MAX_BODY)))
        data = next(records, None) if record.key == DESCRIPTION_KEY else None
        if data and data.key == DATA_KEY:
            yield Entry(False, body, data.at, range(data.size, data.size + 1))
        else:
            yield Entry(record.key == ATTRIBUTE_KEY, body, record.at, range(0))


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


def _from_summary(task: Task, summary: Record) -> Iterator[Entry]:
    raw, end = bytes(task.read(summary.at, summary.size)), 0
    while end + ENTRY_HEAD.size <= len(raw):
        is_attribute, at, size = ENTRY_HEAD.unpack_from(raw, end)
        end += ENTRY_HEAD.size + size
        if end <= len(raw):
            yield Entry(bool(is_attribute), raw[end - size:end], at,
                        range(summary.at - at + 1 if at >= 0 else 0))
    if end != len(raw):
        raise task.damage("summary", summary.at, "an entry is cut short")
