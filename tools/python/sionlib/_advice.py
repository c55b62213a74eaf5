"""What to tell someone whose container has lost a file."""

from collections.abc import Iterator
from typing import Optional

from ._names import BUDDY, PARITY, Names, instances
from ._search import carries, find, stamp_at
from ._trailer import Stamp

FIRST_FILES = 4  # where the stamp is sought if file 0 is the lost one


def advise(names: Names, stamp: Stamp, files: int, lost: int) -> str:
    """The end of a message. It is empty unless some redundancy has survived."""
    def exists(number: int, scheme: int, layer: int) -> bool:
        paths = instances(names.homes(number, scheme, layer))
        return find(paths, lambda part: carries(part, stamp.identity)) is not None

    # Copies that were written before the stamp told of them show only by being there.
    layers = range(min(max(stamp.layers, 1), files - 1) if stamp.identity else 0)
    if stamp.scheme in (0, BUDDY) and any(exists(lost, BUDDY, layer) for layer in layers):
        return "; it has a buddy copy, from which sionrepair can rebuild it"
    if stamp.scheme == PARITY and any(exists(number, PARITY, layer)
                                      for number in range(files) for layer in layers):
        return "; it has parity files, from which sionrepair can rebuild it if enough survive"
    return ""


def advise_on_first(names: Names) -> str:
    def stamps() -> Iterator[Optional[Stamp]]:
        for number in range(FIRST_FILES):
            for scheme in BUDDY, PARITY, 0:
                yield stamp_at(names.homes(number, scheme)[0])

    own = stamp_at(names.first, live=True)
    if own and not stamp_at(names.first):
        return ""  # it is being written, so any redundancy is that of an earlier container
    stamp = next((stamp for stamp in stamps() if stamp and stamp.identity), Stamp())
    return advise(names, stamp, FIRST_FILES, 0)
