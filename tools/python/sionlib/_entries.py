"""Finding a stream's descriptions and attributes: in its summary, or else record by record."""

import struct
import sys
from array import array
from collections.abc import Callable
from typing import Optional

from ._errors import DamageError
from ._task import MAX_GAP, RECORD_HEAD_SIZE, RECORD_HEADS, Record, Task
from ._trailer import MAX_PIECE

DESCRIPTION_KEY, DATA_KEY, ATTRIBUTE_KEY, SUMMARY_KEY, FOOTER_KEY = range(
    0xFFFF53494F4E0001, 0xFFFF53494F4E0006)
CALLS_KEY = 0xFFFF53494F4E0007
ENTRY_HEAD = struct.Struct("<4xIqI")
FOOTER_VALUE = struct.Struct("<QQ")  # the offsets of the footer and of the summary
FOOTER_SIZE = RECORD_HEAD_SIZE + FOOTER_VALUE.size
MAX_BODY = 17 << 20  # more than any description or attribute has
NO_RECORD = 0, 0, 0, b""
LEAST_RUN = 64  # so many entries of one size make it likely that more follow


class Descriptions:
    """In columns, since an object for each would take longer than all else that is done to it."""

    def __init__(self) -> None:
        self.raw = bytearray()  # holds their bodies
        self.starts, self.lengths = array("q"), array("q")  # of those
        self.at = array("q")  # of a box's data
        self.ends = array("q")  # where the data may end; -1 if there is none
        self.firsts: list[int] = []  # by task: the number of its first description
        self.is_exact: list[bool] = []  # by task: whether the data must end just there


AddAttribute = Callable[[bytes, int], None]  # gets the body and its offset


def find_entries(task: Task, found: Descriptions, add_attribute: AddAttribute) -> None:
    summary = _find_summary(task)
    found.firsts.append(len(found.at))
    found.is_exact.append(not summary)
    if summary:
        _from_summary(task, summary, found, add_attribute)
    else:
        _from_records(task, found, add_attribute)


def _from_records(task: Task, found: Descriptions, add_attribute: AddAttribute) -> None:
    base = 0
    while run := _take_records(task, base, found, add_attribute):
        base = _take_equal_boxes(task, *run, found)


def _take_records(task: Task, base: int, found: Descriptions,
                  add_attribute: AddAttribute) -> Optional[tuple[int, int, int]]:
    """Goes to the end, or stops after many small boxes of one size. Then it gives the offset, and
    the sizes of their description and their data."""
    raw, start, length, place, end = (found.raw, found.starts.append, found.lengths.append,
                                      found.at.append, found.ends.append)
    records = task.records({DESCRIPTION_KEY, ATTRIBUTE_KEY}, MAX_BODY, base)
    run, last_step = 0, 0
    for key, at, size, body in records:
        if key == DESCRIPTION_KEY:
            key, data_at, size, _ = next(records, NO_RECORD)
            start(len(raw))
            length(len(body))
            raw += body
            place(data_at if key == DATA_KEY else at)
            end(data_at + size if key == DATA_KEY else -1)
            step = len(body) + size
            run, last_step = run + 1 if step == last_step else 0, step
            if run >= LEAST_RUN and key == DATA_KEY and body and step <= MAX_GAP:
                return data_at + size, len(body), size
        elif key == ATTRIBUTE_KEY:
            add_attribute(body, at)
    return None


def _take_equal_boxes(task: Task, at: int, size: int, data_size: int, found: Descriptions) -> int:
    """Takes the boxes that follow with just these sizes, a piece at a time. Gives their end."""
    head = RECORD_HEADS[task.header.order].pack
    heads = head(DESCRIPTION_KEY, size), head(DATA_KEY, data_size)
    box = struct.Struct(f"{RECORD_HEAD_SIZE}s{size}s{RECORD_HEAD_SIZE}s{data_size}x")
    while at + box.size <= task.size:
        try:
            window = memoryview(task.read_ahead(at, box.size, MAX_PIECE))
        except DamageError:
            break  # it may lie in another record's data, which need not be read
        firsts, bodies, seconds = zip(*box.iter_unpack(window[:len(window) // box.size * box.size]))
        count = len(bodies)
        if firsts.count(heads[0]) + seconds.count(heads[1]) < 2 * count:
            count = [pair == heads for pair in zip(firsts, seconds)].index(False)
        ends = range(at + box.size, at + (count + 1) * box.size, box.size)
        found.starts.extend(range(len(found.raw), len(found.raw) + count * size, size))
        found.lengths += array("q", [size]) * count
        found.at.extend(range(ends.start - data_size, ends.stop - data_size, box.size))
        found.ends.extend(ends)
        found.raw += b"".join(bodies[:count])
        at += count * box.size
        if count < len(bodies):
            break
    return at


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


def _take_run(raw: bytearray, first: int, size: int, most: int, found: Descriptions) -> int:
    """Takes up to `most` descriptions of this size at once, and gives the offset after them.

    A slice with a step picks one byte of each entry's head."""
    step = ENTRY_HEAD.size + size
    count = min(most, (len(raw) - first) // step)
    head = ENTRY_HEAD.pack(0, 0, size)
    for byte in *range(4, 8), *range(16, 20):
        count -= len(raw[first + byte:first + count * step:step].lstrip(head[byte:byte + 1]))
    end, offsets = first + count * step, bytearray(8 * count)
    for byte in range(8):
        place = byte if sys.byteorder == "little" else 7 - byte
        offsets[place::8] = raw[first + 8 + byte:end:step]
    found.at.frombytes(offsets)
    base = len(found.raw) - len(raw) + ENTRY_HEAD.size
    found.starts.extend(range(base + first, base + end, step))
    found.lengths += array("q", [size]) * count
    return end


def _from_summary(task: Task, summary: Record, found: Descriptions,
                  add_attribute: AddAttribute) -> None:
    raw, end, base = task.read(summary.at, summary.size), 0, len(found.raw)
    unpack, head_size, length = ENTRY_HEAD.unpack_from, ENTRY_HEAD.size, len(raw)
    if base:
        found.raw += raw
    else:
        found.raw = raw  # it spares a copy
    run = last_size = 0
    try:
        while (start := end + head_size) <= length:
            is_attribute, at, size = unpack(raw, end)
            if (end := start + size) > length:
                break
            if is_attribute:
                add_attribute(bytes(raw[start:end]), at)
                continue
            found.starts.append(base + start)
            found.lengths.append(size)
            found.at.append(at)
            run, last_size = run + 1 if size == last_size else 0, size
            if run >= LEAST_RUN:
                before, end = end, _take_run(raw, end, size, 4 * run, found)
                run = (end - before) // (head_size + size)
    finally:
        found.ends += array("q", [summary.at]) * (len(found.at) - len(found.ends))
    if end != length:
        raise task.damage("summary", summary.at, "an entry is cut short")
