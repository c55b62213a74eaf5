"""Read the containers of libsion and SIONlib.

    with sionlib.open("heat.sion") as container:
        raw = container.streams[0].read()
        row = container.arrays["temperature"][50, ::2]
"""

import os
from typing import Union

from ._container import Container
from ._errors import DamageError, Error
from ._stream import Stream

__all__ = ["Container", "DamageError", "Error", "Stream", "open"]


def open(path: Union[str, bytes, "os.PathLike[str]"]) -> Container:
    """Open a container for reading, by the name of its first physical file."""
    return Container(os.fsdecode(path))
