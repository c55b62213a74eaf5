"""Read the containers of libsion and SIONlib.

    with sionlib.open("heat.sion") as container:
        raw = container.streams[0].read()
        row = container.arrays["temperature"][50, ::2]
"""

import os
import warnings
from typing import Union

from ._container import Container
from ._errors import DamageError, Error, PartWarning, as_text
from ._stream import Stream

__all__ = ["Container", "DamageError", "Error", "PartWarning", "Stream", "open"]


def open(path: Union[str, bytes, "os.PathLike[str]"]) -> Container:
    """Open a container for reading, by the name of its first physical file."""
    name = os.fsdecode(path)
    container = Container(name)
    if container.is_part:
        try:
            warnings.warn(f"{as_text(name)}: this is only one of a container's physical files; "
                          "open the first for the whole", PartWarning, stacklevel=2)
        except PartWarning:  # the program has made it an error
            container.close()
            raise
    return container
