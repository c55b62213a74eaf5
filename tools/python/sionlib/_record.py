"""The record of a run, as far as it tells which steps count. doc/format.md has its lines."""

import os
import re
from typing import NamedTuple, Optional

from crc32c import crc32c

from ._errors import DamageError, Error
from ._part import Part

NAME = ".sion-run"
VERSION = 1
FIRST_LINE = re.compile(rb"libsion run (\d{1,18})\n")
SEALED = re.compile(rb"(.*\n)checksum ([0-9a-fA-F]{8})\n", re.DOTALL)
ASIDE = re.compile(rb"^aside (-?\d{1,19}) to (-?\d{1,19}) in \d+$", re.MULTILINE)


class Record(NamedTuple):
    aside: list[range]

    def counts(self, step: int) -> bool:
        return not any(step in steps for steps in self.aside)


def read_record(folder: str) -> Optional[Record]:
    """None if the folder has none."""
    try:
        part = Part(os.path.join(folder, NAME))
    except FileNotFoundError:
        return None
    text = bytes(part.load(0, part.size, "text"))
    first, sealed = FIRST_LINE.match(text), SEALED.fullmatch(text)
    if not first or not sealed or crc32c(sealed[1]) != int(sealed[2], 16):
        raise DamageError(f"{part.path}: the record is damaged")
    if int(first[1]) != VERSION:
        raise Error(f"{part.path}: a record of format {int(first[1])} needs a newer sionlib")
    return Record([range(int(low), int(high) + 1) for low, high in ASIDE.findall(text)])
