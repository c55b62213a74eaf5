"""The descriptors that all open containers of the process share.

A reader keeps a reference to its descriptor for the length of a read, and the last reference closes
it. So there is no lock to wait for, or to inherit through a fork.
"""

import os
import resource
from collections import OrderedDict
from contextlib import suppress
from typing import Optional

MOST_KEPT = 1024


class Descriptor:
    def __init__(self, number: int) -> None:
        self.number = number
        self._close = os.close  # the module may be gone when the interpreter ends

    def __del__(self) -> None:
        self._close(self.number)


def limit() -> int:
    """Leaves the program at least half of what it may open."""
    allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return MOST_KEPT if allowed == resource.RLIM_INFINITY else min(MOST_KEPT, allowed // 2)


class Pool:
    """Gives up the least recently used first, and favoured ones only when no others are left."""

    def __init__(self) -> None:
        self._others: OrderedDict[object, Descriptor] = OrderedDict()
        self._favoured: OrderedDict[object, Descriptor] = OrderedDict()

    def keep(self, key: object, descriptor: Descriptor, is_favoured: bool) -> None:
        (self._favoured if is_favoured else self._others)[key] = descriptor
        most = limit()
        while len(self._others) + len(self._favoured) > most:
            with suppress(KeyError):  # another thread has emptied it
                (self._others or self._favoured).popitem(last=False)

    def get(self, key: object) -> Optional[Descriptor]:
        for kept in self._favoured, self._others:
            try:
                kept.move_to_end(key)
                return kept[key]
            except KeyError:
                continue
        return None

    def drop(self, key: object) -> None:
        self._favoured.pop(key, None)
        self._others.pop(key, None)


POOL = Pool()
