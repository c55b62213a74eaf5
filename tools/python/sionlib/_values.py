"""Attributes as Python values, and the members of a record as a structured type."""

from typing import TYPE_CHECKING, Any, Optional

from ._catalog import TEXT_TYPE, Attribute

if TYPE_CHECKING:
    import numpy


def as_values(attributes: dict[str, Attribute]) -> dict[str, Any]:
    return {name: _value(attribute) for name, attribute in sorted(attributes.items())}


def _value(attribute: Attribute) -> Any:
    if attribute.type == TEXT_TYPE:  # a C program may have counted the NUL
        return attribute.values.rstrip(b"\0").decode(errors="surrogateescape")
    import numpy  # here, so that text needs no NumPy
    stored = numpy.frombuffer(attribute.values, attribute.byteorder + attribute.type)
    values = stored.astype(attribute.type)
    return values[0] if attribute.length == 1 else values


def structure(members: dict[str, Attribute], size: int) -> Optional["numpy.dtype[Any]"]:
    """None if the members overlap, or do not fit a record of that size."""
    import numpy
    ordered = sorted(members.items(), key=lambda item: item[1].offset)
    formats: list[Any] = []
    end = 0
    for _, member in ordered:
        if member.offset < end:
            return None
        end = member.offset + member.length * int(member.type[1:])
        if member.type == TEXT_TYPE:
            formats.append(f"S{member.length}")
        else:
            formats.append((member.byteorder + member.type,
                            (member.length,) if member.length > 1 else ()))
    if end > size:
        return None
    return numpy.dtype({"names": [name for name, _ in ordered], "formats": formats,
                        "offsets": [member.offset for _, member in ordered], "itemsize": size})
