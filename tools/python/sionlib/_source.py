"""What a container, its streams and its arrays read from, and how that travels in a pickle.

A pickle holds a path and a fingerprint, but no tables. The files are loaded on first use and not by
the unpickling, where an exception would kill a worker of `multiprocessing` and hang its pool.
"""

import hashlib
import os
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Optional

from ._catalog import Catalog
from ._errors import CHANGED, Error, as_text
from ._files import Loaded, load_closed
from ._live import load_live, load_newest
from ._names import PENDING

if TYPE_CHECKING:
    from ._assembly import Assembly

REMEMBERED = 16  # containers whose tables a process keeps for further pickles


class Origin(NamedTuple):
    path: str  # absolute
    fingerprint: bytes
    sizes: Optional[tuple[int, ...]]  # of the streams, if the open was live and they may grow


class Contents:
    """All that is known of a container. Threads that race to learn more only repeat the work."""

    def __init__(self, path: str, loaded: Loaded) -> None:
        self.path = path
        self.files, self.tasks = loaded
        self.is_part = self.files[0].header.is_later
        self.assemblies: dict[str, "Assembly"] = {}
        self._catalog: Optional[Catalog] = None
        marks = [(file.identity or file.part.version, file.header.number) for file in self.files]
        self.fingerprint = hashlib.sha256(repr(marks).encode()).digest()[:16]

    @property
    def has_catalog(self) -> bool:
        return self._catalog is not None

    @property
    def catalog(self) -> Catalog:
        if self._catalog is None:
            catalog = Catalog(self.tasks)
            if self.is_part and not catalog.is_empty:
                raise Error(f"{self.path}: this file has only a part of each array and list; "
                            "open the container's first")
            self._catalog = catalog
        return self._catalog

    def release(self) -> None:
        """Gives up the descriptors. A further read seeks its file again."""
        for file in self.files:
            file.part.release()


def _reload(path: str, origin: Origin) -> Contents:
    contents = Contents(path, load_closed(path) if origin.sizes is None else load_live(path))
    sizes = list(zip(contents.tasks, origin.sizes or ()))
    if contents.fingerprint != origin.fingerprint or any(task.size < size for task, size in sizes):
        raise Error(f"{path}: {CHANGED}")
    for task, size in sizes:
        task.size = size
    return contents


@lru_cache(REMEMBERED)
def _restore(origin: Origin) -> Contents:
    if origin.path.endswith(PENDING):
        with suppress(Error, FileNotFoundError):  # it may have been committed since
            return _reload(origin.path, origin)
    return _reload(origin.path.removesuffix(PENDING), origin)


class Source:
    def __init__(self, origin: Origin, contents: Optional[Contents] = None) -> None:
        self.origin = origin
        self._contents = contents
        self._closed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.origin,)

    @property
    def contents(self) -> Contents:
        if self._contents is None:
            self.check_open()
            contents = _restore(self.origin)
            contents.release()  # they may be remembered from before a replacement
            contents.files[0].part.descriptor()
            self._contents = contents
        return self._contents

    @property
    def catalog(self) -> Catalog:
        if not self.contents.has_catalog:
            self.check_open()
        return self.contents.catalog

    def check_open(self) -> None:
        if self._closed:
            raise ValueError(f"{as_text(self.origin.path)}: the container is closed")

    def release(self) -> None:
        if self._contents:
            self._contents.release()

    def close(self) -> None:
        self._closed = True
        self.release()

    def __del__(self) -> None:
        self.release()


def open_source(name: str, live: bool) -> Source:
    name, loaded = load_newest(name) if live else (name, load_closed(name))
    contents = Contents(name, loaded)
    folder, base = os.path.split(name)
    sizes = tuple(task.size for task in contents.tasks) if live else None
    path = os.path.join(os.path.realpath(folder), base)
    return Source(Origin(path, contents.fingerprint, sizes), contents)
