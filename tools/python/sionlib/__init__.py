"""Read the containers of libsion and SIONlib.

    with sionlib.open("heat.sion") as container:
        raw = container.streams[0].read()
        row = container.arrays["temperature"][50, ::2]
"""

import os
import warnings

from ._container import Container
from ._errors import DamageError, Error, PartWarning, PassedOverWarning, as_text
from ._names import PathName
from ._series import Series
from ._stream import Stream

__all__ = ["Container", "DamageError", "Error", "PartWarning", "PassedOverWarning", "Series",
           "Stream", "open"]


def open(path: PathName, *, live: bool = False) -> Container:
    """Open a container for reading, by the name of its first physical file.

    With `live`, it gives what a running or dead writer has flushed."""
    name = os.fsdecode(path)
    container = Container(name, live)
    if container.is_part:
        try:
            warnings.warn(f"{as_text(name)}: this is only one of a container's physical files; "
                          "open the first for the whole", PartWarning, stacklevel=2)
        except PartWarning:  # the program has made it an error
            container.close()
            raise
    return container
