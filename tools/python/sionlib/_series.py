"""A folder of checkpoints, in the order in which a restart would try them."""

import errno
import os
import re
import stat
import warnings
from contextlib import suppress
from typing import Optional

from ._container import Container
from ._errors import Error, PassedOverWarning, as_text
from ._names import PathName
from ._search import stamp_at

# The committed files of a checkpoint. All other names are leftovers, or foreign.
FILE_NAME = re.compile(r"step-(\d{10}|[1-9]\d{10,18})\.sion"
                       r"(_(BUDDY|PARITY)_\d{2,9})?(\.(?!0+$)\d{6,9})?", re.ASCII)


class Series:
    """The folder is listed anew for each use, since a running job changes it."""

    def __init__(self, folder: PathName) -> None:
        self.folder = os.path.realpath(os.fsdecode(folder))

    def __repr__(self) -> str:
        return f"sionlib.Series({self.folder!r})"

    @property
    def steps(self) -> list[int]:
        """In the order in which they were written, whatever their numbers."""
        files: dict[int, list[str]] = {}
        for name in sorted(os.listdir(self.folder)):
            if match := FILE_NAME.fullmatch(name):
                files.setdefault(int(match[1]), []).append(os.path.join(self.folder, name))
        found = [(generation, step) for step, paths in files.items()
                 if (generation := _generation(paths)) is not None]
        return [step for _, step in sorted(found)]

    def path(self, step: int) -> str:
        return os.path.join(self.folder, f"step-{step:010}.sion")

    def open(self, step: Optional[int] = None) -> Container:
        """That step, or else the newest that opens, with a warning for each that does not."""
        if step is not None:
            return Container(self.path(step))
        steps = self.steps
        if not steps:
            raise FileNotFoundError(f"{as_text(self.folder)}: there is no checkpoint")
        for step in reversed(steps):
            try:
                return Container(self.path(step))
            except OSError as error:
                if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):
                    raise  # no fault of the checkpoint
                warnings.warn(f"passing over step {step}: {error}", PassedOverWarning, stacklevel=2)
        raise Error(f"{self.folder}: none of its {len(steps)} checkpoints is usable")


def _generation(paths: list[str]) -> Optional[int]:
    """By the first file that tells. If none does, their time stands in. None without any file."""
    times = []
    for path in paths:
        with suppress(OSError):  # it has just been pruned, or the open will tell what is wrong
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                times.append(status.st_mtime_ns)
                if stamp := stamp_at(path, live=True):
                    return stamp.generation or status.st_mtime_ns
    return max(times, default=None)
