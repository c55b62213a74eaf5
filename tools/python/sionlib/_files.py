"""Finding the physical files of a container, and its tasks in them.

A name proves nothing: the file under it may be left over from an earlier container, or belong to
one that has just replaced ours. What ties files together is the identity that they store.
"""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple, Optional

from ._errors import DamageError, Error
from ._index import Chunks, Header, decode_chunks, decode_mapping
from ._names import PENDING, Names, instances
from ._part import Part
from ._task import Task
from ._trailer import BUDDY, Stamp, Trailer, decode_trailer, peek_at_stamp

KEPT_OPEN = 128  # a container may have more files than a process has descriptors
PLACE_IN_CONTAINER = 36  # the bytes of a header up to its number of slots and its file number
ATTEMPTS = 100  # of an open, each after another commit has overtaken the one before


class File(NamedTuple):
    part: Part
    header: Header
    slots: list[Chunks]
    trailer: Trailer

    def task(self, number: int, slot: int) -> Task:
        return Task(number, self.part, self.header, slot, self.slots[slot],
                    self.trailer.pieces[slot])


class Contents(NamedTuple):
    tasks: list[Task]
    repaired: bool


def load_container(name: str, cleanup: ExitStack) -> Contents:
    """Verifies all metadata. `cleanup` is given the files to close."""
    attempts = 0
    while True:
        attempts += 1
        with ExitStack() as attempt:
            names = Names(name)
            head = _load(_open_first(names), attempt)
            try:
                contents = _load_rest(names, head, attempt)
            except (Error, FileNotFoundError):
                if attempts < ATTEMPTS and _was_overtaken(name, head):
                    continue
                raise
            cleanup.push(attempt.pop_all())
            return contents


def _was_overtaken(name: str, head: File) -> bool:
    with suppress(Error, FileNotFoundError), closing(Part(name)) as part:
        now = peek_at_stamp(part)
        return now is not None and now.identity != head.trailer.stamp.identity
    return False


def _open_first(names: Names) -> Part:
    try:
        return Part(names.first)
    except FileNotFoundError as error:
        if os.path.exists(names.first + PENDING):
            error.strerror = (f"{error.strerror} (there is only a replacement that has not been "
                              f"committed, with {PENDING} after the name)")
        raise


def _load(part: Part, cleanup: ExitStack) -> File:
    cleanup.callback(part.close)
    header = Header(part)
    slots = decode_chunks(part, header)
    return File(part, header, slots, decode_trailer(part, header, slots))


def _load_rest(names: Names, head: File, cleanup: ExitStack) -> Contents:
    if head.header.files == 1 or head.header.is_later:
        return Contents([head.task(slot, slot) for slot in range(head.header.slots)],
                        head.trailer.repaired)

    places, slot_counts = decode_mapping(head.part, head.header)
    _check_belongs(head, head, 0, slot_counts[0])
    files = [head]
    for number, slots in enumerate(slot_counts[1:], 1):
        try:
            files.append(_load_later(names.homes(number), head, number, slots, cleanup))
        except FileNotFoundError as error:
            error.strerror = f"{error.strerror}{_advice(names, head, number)}"
            raise
        except DamageError as error:
            error.args = (f"{error.args[0]}{_advice(names, head, number)}",)
            raise
    return Contents([files[place.file].task(task, place.slot) for task, place in enumerate(places)],
                    any(file.trailer.repaired for file in files))


def _load_later(homes: list[str], head: File, number: int, slots: int, cleanup: ExitStack) -> File:
    stamp = head.trailer.stamp
    # Without an identity, nothing shows that a pending file is the container's.
    paths = instances(homes) if stamp.identity else homes
    # If none is the right one, loading the one at home tells what is wrong with it.
    file = _load(_find(paths, lambda part: _carries(part, stamp)) or Part(homes[0]), cleanup)
    _check_belongs(file, head, number, slots)
    if number >= KEPT_OPEN:
        _set_aside(file, paths)
    return file


def _carries(part: Part, stamp: Stamp) -> bool:
    found = peek_at_stamp(part)
    return found is not None and found.identity == stamp.identity


def _find(paths: list[str], is_meant: Callable[[Part], bool]) -> Optional[Part]:
    for path in paths:
        with suppress(Error, FileNotFoundError, IsADirectoryError), ExitStack() as attempt:
            part = attempt.enter_context(closing(Part(path)))
            if is_meant(part):
                attempt.pop_all()
                return part
    return None


def _set_aside(file: File, paths: list[str]) -> None:
    """Until it is next read, a commit may rename the file, and a repair may rebuild it."""
    stamp, version = file.trailer.stamp, file.part.version
    start = file.part.load(0, PLACE_IN_CONTAINER, "header")
    anchored = [os.path.realpath(path) for path in paths]

    def is_same(part: Part) -> bool:
        if not stamp.identity:
            return part.version == version
        return _carries(part, stamp) and part.load(0, len(start), "header") == start

    file.part.set_aside(lambda: _find(anchored, is_same))


def _advice(names: Names, head: File, number: int) -> str:
    stamp = head.trailer.stamp
    if not stamp.identity or stamp.scheme not in (0, BUDDY):
        return ""
    # Copies that were written before the stamp told of them show only by being there.
    for layer in range(min(max(stamp.layers, 1), head.header.files - 1)):
        copy = _find(instances(names.homes(number, layer)), lambda part: _carries(part, stamp))
        if copy:
            copy.close()
            return "; it has a buddy copy, from which sionrepair can rebuild it"
    return ""


def _family(file: File) -> tuple[object, ...]:
    return file.trailer.stamp.identity, file.header.prefix, file.header.files, file.header.keyval


def _check_belongs(file: File, head: File, number: int, slots: int) -> None:
    part, header = file.part, file.header
    if _family(file) != _family(head):
        raise part.damage("the file belongs to another container")
    if header.number != number:
        raise part.damage(f"this is file {header.number} of the container, not file {number}")
    if header.slots != slots:
        raise part.damage(f"the file has {header.slots} tasks, but the mapping gives it {slots}")
