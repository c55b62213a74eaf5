"""A folder of checkpoints, read by the rules of a restart. doc/format.md has them."""

import errno
import os
import re
import warnings
from typing import NamedTuple, Optional

from ._container import Container
from ._errors import DamageError, Error, PassedOverWarning, as_text
from ._files import ATTEMPTS, load_file
from ._index import Header
from ._names import PathName
from ._part import Part
from ._record import read_record

# The committed files of a checkpoint. All other names are leftovers, or foreign.
CONTAINER_NAME = re.compile(r"step-(\d{10}|[1-9]\d{10,18})\.sion", re.ASCII)
FILE_NAME = re.compile(CONTAINER_NAME.pattern + r"(_(BUDDY|PARITY)_\d{2,9})?(\.(?!0+$)\d{6,9})?",
                       re.ASCII)
LIKE_A_STEP = re.compile(r"step\D*\d", re.ASCII | re.IGNORECASE)
COMPRESSED = ".gz", ".bz2", ".xz", ".zst", ".lz4", ".Z", ".zip", ".tar", ".tgz", ".7z"
LAST_STEP = (1 << 63) - 1
ARCHIVED_ABOVE = 1 << 20  # bytes, of a file that has at most one block on the disk


class Listing(NamedTuple):
    files: dict[int, list[str]]  # of the steps that count
    lookalikes: list[str]
    remarks: list[str]  # on how it was decided which steps count


class Series:
    """The folder is listed anew for each use, since a running job changes it."""

    def __init__(self, folder: PathName) -> None:
        self.folder = os.path.realpath(os.fsdecode(folder))

    def __repr__(self) -> str:
        return f"sionlib.Series({self.folder!r})"

    @property
    def steps(self) -> list[int]:
        """Those that count, in ascending order."""
        return sorted(_list(self.folder).files)

    def path(self, step: int) -> str:
        return os.path.join(self.folder, f"step-{step:010}.sion")

    def open(self, step: Optional[int] = None) -> Container:
        """That step, or else the one that a restart would take."""
        if step is not None:
            return Container(self.path(step))
        listing = _list(self.folder)
        for _ in range(ATTEMPTS):
            container, passed_over = self._open_highest(listing)
            if container and not passed_over:
                break
            # What looked like damage may have been a running job, which prunes and sets aside.
            before, listing = listing, _list(self.folder)
            if listing == before:
                break
            if container:
                container.close()
        else:
            raise Error(f"{self.folder}: its checkpoints go faster than they can be opened")
        for remark in listing.remarks + passed_over:
            warnings.warn(as_text(remark), PassedOverWarning, stacklevel=2)
        if not container:
            raise self._why_none(listing)
        return container

    def _open_highest(self, listing: Listing) -> tuple[Optional[Container], list[str]]:
        """Also tells of the damage in each step above it."""
        passed_over: list[str] = []
        for step in sorted(listing.files, reverse=True):
            try:
                return Container(self.path(step)), passed_over
            except (DamageError, FileNotFoundError, IsADirectoryError) as error:
                _refuse_dangling_links(listing.files[step])
                passed_over.append(f"passing over step {step}: {error}")
        return None, passed_over

    def _why_none(self, listing: Listing) -> OSError:
        if listing.files:
            return Error(f"{self.folder}: none of its {len(listing.files)} checkpoints is usable")
        for name in listing.lookalikes:
            if _is_meant_as_checkpoint(self.folder, name):
                return Error(f"{self.folder}: there is no checkpoint, but {name} looks like a "
                             "misnamed or compressed one")
        return FileNotFoundError(f"{as_text(self.folder)}: there is no checkpoint")


def _is_meant_as_checkpoint(folder: str, name: str) -> bool:
    """For a name that only starts like that of a step."""
    if ".sion" in name and name.endswith(COMPRESSED):
        return True
    if CONTAINER_NAME.match(name):
        return False  # a leftover, or a file that was put out of the way with a suffix such as .bak
    try:
        Header(Part(os.path.join(folder, name)))
    except FileNotFoundError:
        pass  # a dangling link
    except DamageError:
        return False
    return True


def _refuse_dangling_links(paths: list[str]) -> None:
    """Their targets may be on a disk that is not mounted, which is no damage."""
    for path in paths:
        if os.path.islink(path) and not os.path.exists(path):
            raise Error(f"{path}: the symbolic link leads nowhere") from None


def _list(folder: str) -> Listing:
    files: dict[int, list[str]] = {}
    lookalikes, remarks = [], []
    with os.scandir(folder) as entries:
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.is_dir(follow_symlinks=False):
                continue
            if (match := FILE_NAME.fullmatch(entry.name)) and int(match[1]) <= LAST_STEP:
                files.setdefault(int(match[1]), []).append(entry.path)
            elif LIKE_A_STEP.match(entry.name):
                lookalikes.append(entry.name)
    try:
        record = read_record(folder)
    except DamageError as error:
        record = None
        remarks.append(f"{error}, so the checkpoint that was written last counts")
    if record:
        left = [step for step in files if not record.counts(step)]
    elif left := _left_behind(files):
        remarks.append(f"{folder}: passing over {len(left)} step(s) from {left[0]} to {left[-1]}, "
                       "since a lower one was written later")
    for step in left:
        del files[step]
    return Listing(files, lookalikes, remarks)


def _left_behind(files: dict[int, list[str]]) -> list[int]:
    """The steps above the one that was written last, up to the highest that has a generation."""
    dated = [(generation, step) for step, paths in files.items()
             if (generation := _generation(paths))]
    if not dated:
        return []
    (_, last_written), highest = max(dated), max(step for _, step in dated)
    return [step for step in sorted(files) if last_written < step <= highest]


def _generation(paths: list[str]) -> int:
    """By the first file whose index is sound and has a stamp, or else 0."""
    for path in paths:
        try:
            status = os.stat(path)
            if status.st_size > ARCHIVED_ABOVE and status.st_blocks <= 1:
                continue
            if generation := load_file(Part(path)).trailer.stamp.generation:
                return generation
        except OSError as error:
            # A file that is neither absent nor unsound might have the highest generation.
            if error.errno not in (None, errno.ENOENT):
                raise
    return 0
