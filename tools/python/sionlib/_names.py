"""What the files of a container are called, and where they may lie. doc/format.md has the rules."""

import os
from typing import Union

PathName = Union[str, bytes, "os.PathLike[str]"]

PENDING = ".sion-new"
BUDDY, PARITY = 1, 2  # the schemes of redundancy
TAGS = {BUDDY: "_BUDDY_", PARITY: "_PARITY_"}
MAX_LINKS = 40  # as in Linux


def follow(path: str) -> str:
    """What the path leads to, if its last part is a symbolic link. That need not exist."""
    for _ in range(MAX_LINKS):
        try:
            followed = os.path.join(os.path.dirname(path), os.readlink(path))
        except OSError:
            break  # if there is more to it than that it is no link, the open will tell
        if not os.path.exists(followed) and os.path.exists(path):
            break  # a link in /dev/fd can lead to a file that has no name
        path = followed
    return path


def _derive(first: str, suffix: str) -> str:
    # The files of a replacement that was never committed can be read under their pending names.
    end = PENDING if first.endswith(PENDING) else ""
    return first.removesuffix(end) + suffix + end


class Names:
    """The paths of one container. The link that its name may be is read once."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.first = follow(name)

    def homes(self, number: int, scheme: int = 0, layer: int = 0) -> list[str]:
        """Where a later or a redundancy file belongs: beside the name, or else beside its target.

        A place that has a file comes before one that has none.
        """
        suffix = f"{TAGS[scheme]}{layer:02}" if scheme else ""
        suffix += f".{number:06}" if number else ""
        homes = [follow(_derive(first, suffix)) for first in dict.fromkeys([self.name, self.first])]
        return sorted(homes, key=lambda home: not os.path.exists(home))


def instances(homes: list[str]) -> list[str]:
    """The paths to try, in order. A writer may rename the pending file between two looks."""
    return [home + end for home in homes for end in ("", PENDING, "")]
