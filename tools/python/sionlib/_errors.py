"""The package's exceptions. Each message starts with the name of the file."""

CHANGED = "the file has changed or been replaced since the container was opened"


def as_text(message: str) -> str:
    """A name may hold anything, but must not command the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in message)


class Error(OSError):
    """A container cannot give what was asked of it."""

    def __str__(self) -> str:
        return as_text(super().__str__())


class DamageError(Error):
    """A file is truncated, fails a checksum, contradicts itself or is no container at all."""


class PassedOverWarning(UserWarning):
    """A checkpoint of a series is damaged or does not count, so an earlier one is tried."""


class PartWarning(UserWarning):
    """A later physical file was opened, without the rest of its container."""
