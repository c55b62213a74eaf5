"""Telling files by their identity.

A name proves nothing: the file under it may be left over from an earlier container, or belong to
one that has just replaced ours. What ties files together is the identity that they store.
"""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Optional

from ._errors import Error
from ._names import PENDING
from ._part import Part
from ._trailer import Stamp, peek_at_stamp

PLACE_IN_CONTAINER = 36  # the bytes of a header up to its number of slots and its file number
NO_SUCH_FILE = errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG


@contextmanager
def _unless_absent_or_unsound() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not isinstance(error, Error) and error.errno not in NO_SUCH_FILE:
            raise


def stamp_at(path: str, live: bool = False) -> Optional[Stamp]:
    with _unless_absent_or_unsound():
        return peek_at_stamp(Part(path), live)
    return None


def carries(part: Part, identity: int, live: bool = False) -> bool:
    found = peek_at_stamp(part, live)
    return found is not None and found.identity == identity


def is_intact(identity: int, was_open: bool, part: Part) -> bool:
    """Of a file that has been written to since. A close without checksums leaves no identity."""
    with _unless_absent_or_unsound():
        found = peek_at_stamp(part, live=True)
        if found and identity:
            return found.identity == identity or (was_open and not found.identity)
    return False


def find(paths: list[str], is_meant: Callable[[Part], bool]) -> Optional[Part]:
    for path in paths:
        with _unless_absent_or_unsound():
            part = Part(path)
            if is_meant(part):
                return part
    return None


def finder(part: Part, identity: int, live: bool) -> Callable[[], Optional[Part]]:
    """Makes a search for the same file, which a commit may rename and a repair may rebuild."""
    path, version = os.path.realpath(part.path), part.version
    paths = [path, path.removesuffix(PENDING)] if identity else [path]
    start = part.load(0, PLACE_IN_CONTAINER, "header")

    def is_same(found: Part) -> bool:
        if not identity:
            return found.version == version
        return carries(found, identity, live) and found.load(0, len(start), "header") == start

    return lambda: find(paths, is_same)
