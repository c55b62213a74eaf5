"""Finding the physical files of a container, and its tasks in them."""

from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from ._errors import Error
from ._index import Chunks, Header, decode_chunks, decode_mapping
from ._part import Part
from ._task import Task
from ._trailer import Trailer, decode_trailer

PENDING = ".sion-new"
KEPT_OPEN = 128  # a container may have more files than a process has descriptors


class File(NamedTuple):
    part: Part
    header: Header
    slots: list[Chunks]
    trailer: Trailer

    def task(self, number: int, slot: int) -> Task:
        return Task(number, self.part, self.header, slot, self.slots[slot],
                    self.trailer.pieces[slot])


def load_tasks(path: str, cleanup: ExitStack) -> list[Task]:
    """Verifies all metadata. `cleanup` is given the files to close."""
    head = _load(path, 0, cleanup)
    if head.header.files == 1 or head.header.is_later:
        return [head.task(slot, slot) for slot in range(head.header.slots)]

    places, slot_counts = decode_mapping(head.part, head.header)
    files = []
    for number, slots in enumerate(slot_counts):
        file = _load_sibling(head, number, cleanup) if number else head
        _check_belongs(file, head, number, slots)
        files.append(file)
    return [files[place.file].task(task, place.slot) for task, place in enumerate(places)]


def _load(path: str, number: int, cleanup: ExitStack) -> File:
    part = cleanup.enter_context(closing(Part(path, keep_open=number < KEPT_OPEN)))
    header = Header(part)
    slots = decode_chunks(part, header)
    return File(part, header, slots, decode_trailer(part, header, slots))


def _load_sibling(head: File, number: int, cleanup: ExitStack) -> File:
    path = f"{head.part.path}.{number:06}"
    # An atomic close that was cut short after its commit has left the right file under this name.
    if head.trailer.identity:
        with suppress(Error, FileNotFoundError), ExitStack() as attempt:
            pending = _load(path + PENDING, number, attempt)
            if pending.trailer.identity == head.trailer.identity:
                cleanup.push(attempt.pop_all())
                return pending
    return _load(path, number, cleanup)


def _family(file: File) -> tuple[object, ...]:
    return file.trailer.identity, file.header.prefix, file.header.files, file.header.keyval


def _check_belongs(file: File, head: File, number: int, slots: int) -> None:
    part, header = file.part, file.header
    if _family(file) != _family(head):
        raise part.damage("the file belongs to another container")
    if header.number != number:
        raise part.damage(f"this is file {header.number} of the container, not file {number}")
    if header.slots != slots:
        raise part.damage(f"the file has {header.slots} tasks, but the mapping gives it {slots}")
