"""Loading the physical files of a closed container, and finding its tasks in them."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from ._advice import advise, advise_on_first
from ._errors import DamageError, Error
from ._index import Chunks, Header, Place, decode_chunks, decode_mapping
from ._names import PENDING, Names, instances
from ._part import Part
from ._search import carries, find, finder, is_intact, stamp_at
from ._task import Task
from ._trailer import Trailer, decode_trailer

FAVOURED_FILES = 128  # of each container, so that a large one cannot take all descriptors
ATTEMPTS = 100  # of an open, each after another commit has overtaken the one before


class File(NamedTuple):
    part: Part
    header: Header
    slots: list[Chunks]
    trailer: Trailer

    @property
    def identity(self) -> int:
        return self.trailer.stamp.identity

    def task(self, number: int, slot: int) -> Task:
        return Task(number, self.part, self.header, slot, self.slots[slot],
                    self.trailer.pieces[slot])


class Loaded(NamedTuple):
    files: list[File]
    tasks: list[Task]


Loader = Callable[[Part], File]


def load_closed(name: str) -> Loaded:
    """Verifies all metadata."""
    attempts = 0
    while True:
        attempts += 1
        names = Names(name)
        head = load_first(names, load_file)
        try:
            return _load_rest(names, head)
        except (Error, FileNotFoundError):
            now = stamp_at(name)
            if attempts == ATTEMPTS or now is None or now.identity == head.identity:
                raise


def load_file(part: Part) -> File:
    return load_tables(part, Header(part))


def load_tables(part: Part, header: Header) -> File:
    slots = decode_chunks(part, header)
    return File(part, header, slots, decode_trailer(part, header, slots))


@contextmanager
def _advising(advice: Callable[[], str]) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        with suppress(OSError):  # a failure to advise must not hide the cause
            error.strerror = f"{error.strerror}{advice()}"
        raise
    except DamageError as error:
        with suppress(OSError):
            error.args = (f"{error.args[0]}{advice()}",)
        raise


def _share(file: File, number: int, live: bool) -> File:
    file.part.share(finder(file.part, file.identity, live),
                    partial(is_intact, file.identity, file.header.is_open), number < FAVOURED_FILES)
    return file


def load_first(names: Names, load: Loader, live: bool = False) -> File:
    def advice() -> str:
        if os.path.exists(names.first + PENDING) and not os.path.exists(names.first):
            return (" (there is only a replacement that has not been committed, "
                    f"with {PENDING} after the name)")
        return advise_on_first(names)

    with _advising(advice):
        return _share(load(Part(names.first)), 0, live)


def load_later(names: Names, head: File, number: int, load: Loader,
               check: Callable[[File, File, int], None], live: bool = False) -> File:
    with _advising(lambda: advise(names, head.trailer.stamp, head.header.files, number)):
        homes = names.homes(number)
        # Without an identity, nothing shows that a pending file is the container's.
        paths = instances(homes) if head.identity else homes
        # If none is the right one, loading the one at home tells what is wrong with it.
        file = load(find(paths, lambda part: carries(part, head.identity, live)) or Part(homes[0]))
        check(file, head, number)
    return _share(file, number, live)


def _load_rest(names: Names, head: File) -> Loaded:
    if head.header.files == 1 or head.header.is_later:
        return alone(head)
    mapping = decode_mapping(head.part, head.header)
    later = [load_later(names, head, number, load_file, check_belongs)
             for number in range(1, head.header.files)]
    return joined([head, *later], *mapping)


def alone(file: File) -> Loaded:
    return Loaded([file], [file.task(slot, slot) for slot in range(file.header.slots)])


def joined(files: list[File], places: list[Place], slot_counts: list[int]) -> Loaded:
    for file, slots in zip(files, slot_counts):
        if file.header.slots != slots:
            raise file.part.damage(f"the file has {file.header.slots} tasks, "
                                   f"but the mapping gives it {slots}")
    return Loaded(files, [files[place.file].task(task, place.slot)
                          for task, place in enumerate(places)])


def _family(file: File) -> tuple[object, ...]:
    return file.header.prefix, file.header.files, file.header.keyval


def check_belongs(file: File, head: File, number: int, any_identity: bool = False) -> None:
    if _family(file) != _family(head) or not (any_identity or file.identity == head.identity):
        raise file.part.damage("the file belongs to another container")
    if file.header.number != number:
        raise file.part.damage(f"this is file {file.header.number} of the container, "
                               f"not file {number}")
