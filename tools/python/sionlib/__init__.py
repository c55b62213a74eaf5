"""Checkpoints with libsion (see Run), and a reader for its containers and those of SIONlib.

    with sionlib.open("heat.sion") as container:
        raw = container.streams[0].read()
        row = container.arrays["temperature"][50, ::2]
"""

import os
import warnings
from importlib import import_module
from typing import TYPE_CHECKING

from ._container import Container
from ._errors import DamageError, Error, PartWarning, PassedOverWarning, as_text
from ._names import PathName
from ._series import Series
from ._stream import Stream

if TYPE_CHECKING:
    from ._run import Run as Run  # noqa: F401
    from ._state import State as State  # noqa: F401
else:
    def __getattr__(name):
        """These need NumPy, so they are imported at their first use, and are not in __all__."""
        if name not in ("Run", "State"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("._run", __name__), name)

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
