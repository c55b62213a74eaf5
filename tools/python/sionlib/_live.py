"""Loading a container that may not be closed, as a repair would leave it, without writing."""

import os
import time
from contextlib import suppress

from ._errors import DamageError
from ._files import (File, Loaded, alone, check_belongs, joined, load_first, load_later,
                     load_tables)
from ._index import (MARK_APPENDING, MARK_RELABELLED, Header, Place, Row, decode_mapping,
                     decode_rows)
from ._names import PENDING, Names, follow
from ._part import Part
from ._progress import Progress, recover
from ._trailer import IDENTITY_MASK, Stamp, Trailer, closing_fields

# A writer's open and its close pass through states that cannot be read, but quickly.
PAUSES = 0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.05
MOST_LOOKS = 16  # to find a progress record that is on the move


def choose_name(name: str) -> str:
    """A writer with `atomic` works on pending files. They count unless something came later."""
    home = follow(name)
    with suppress(OSError):  # the open will tell what is wrong with the name
        pending = os.stat(home + PENDING)
        if pending.st_size and (not os.path.exists(home)
                                or pending.st_mtime_ns >= os.stat(home).st_mtime_ns):
            return home + PENDING
    return name


def load_newest(name: str) -> tuple[str, Loaded]:
    """Also gives the name under which the files were found."""
    for pause in PAUSES:
        with suppress(DamageError, FileNotFoundError):
            return (chosen := choose_name(name)), load_live(chosen)
        time.sleep(pause)
    return (chosen := choose_name(name)), load_live(chosen)


def load_live(name: str) -> Loaded:
    names = Names(name)
    head = load_first(names, _examine, live=True)
    if head.header.is_later:
        raise head.part.error("this is a later file; open the container's first")
    if head.header.files == 1:
        return alone(head)
    files = [head] + [load_later(names, head, number, _examine, _check_belongs, live=True)
                      for number in range(1, head.header.files)]
    if head.header.is_open:
        return joined(files, _make_mapping(files), [file.header.slots for file in files])
    return joined(files, *decode_mapping(head.part, head.header))


def _examine(part: Part) -> File:
    header = Header(part)
    if header.is_open:
        return _recover_streams(part, header)
    with suppress(DamageError):
        return load_tables(part, header)
    # It may have been caught between the two writes with which a close changes the header.
    if header.flag2 < 0:
        header.flag2 = 0
    elif header.flag2:
        header.blocks, header.table_at = closing_fields(part, header)
    return load_tables(part, header)


def _recover_streams(part: Part, header: Header) -> File:
    found = [_recover_stream(part, header.flag2, row) for row in decode_rows(part, header)]
    # A close erases the progress records, so they count only if the file is still open afterwards.
    now = Header(part)
    if not now.is_open or now.flag2 != header.flag2:
        raise part.damage("the file was closed or replaced while it was being read")
    trailer = Trailer(Stamp(header.flag2 & IDENTITY_MASK), False, [it.pieces for it in found])
    return File(part, header, [it.chunks for it in found], trailer)


def _recover_stream(part: Part, mark: int, row: Row) -> Progress:
    """A running writer may replace the record while we look for it. We then find the one before,
    or none. So a look counts only if it bears out the last."""
    earlier = 0
    for look in range(MOST_LOOKS):
        progress = recover(part, mark, row)
        length = progress.chunks.bounds[-1]
        if look and (length >= earlier if earlier else not length):
            return progress
        earlier = length or earlier
    raise part.damage("the file changes too fast to be read")


def _check_belongs(file: File, head: File, number: int) -> None:
    """A file that is closed without a trailer has no identity. One that an append has not reached
    yet has its old one."""
    excused = file.header.is_open != head.header.is_open and any(
        not it.identity or (it.header.is_open and it.header.flag2 & MARK_APPENDING)
        for it in (file, head))
    check_belongs(file, head, number, any_identity=excused)


def _make_mapping(files: list[File]) -> list[Place]:
    """A parallel writer's global ranks are the task numbers. A serial one fills file after file."""
    places = [Place(number, slot) for number, file in enumerate(files)
              for slot in range(file.header.slots)]
    if files[0].header.flag2 & MARK_RELABELLED:
        return places
    by_rank: dict[int, Place] = {}
    for place in places:
        file = files[place.file]
        rank = file.header.labels[place.slot]
        if rank in by_rank or not 0 <= rank < len(places):
            raise file.part.damage(f"damaged header: global rank {rank} is out of place")
        by_rank[rank] = place
    return [by_rank[rank] for rank in range(len(places))]
