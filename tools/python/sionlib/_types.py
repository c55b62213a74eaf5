"""What the descriptions of boxes have in common with attributes."""

from typing import Literal

VERSION = 1
IS_BIG_ENDIAN = 2
MAX_DIMS = 8
MAX_NAME = 1024
MAX_RECORD = 2**31 - 1

# The SION_TYPE_ constants, as NumPy spells them. A negative type is a record of that many bytes.
TYPES = {
    0x101: "i1", 0x102: "i2", 0x104: "i4", 0x108: "i8",
    0x201: "u1", 0x202: "u2", 0x204: "u4", 0x208: "u8",
    0x304: "f4", 0x308: "f8", 0x408: "c8", 0x410: "c16", 0x601: "b1",
}
TEXT = 0x501


def type_name(code: int) -> str:
    return TYPES.get(code, f"V{-code}")


def byteorder(flags: int) -> Literal["<", ">"]:
    return ">" if flags & IS_BIG_ENDIAN else "<"


def as_name(name: bytes) -> str:
    return name.decode(errors="surrogateescape")
