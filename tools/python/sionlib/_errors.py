"""The package's exceptions. Each message starts with the name of the file."""


class Error(OSError):
    """A container cannot give what was asked of it."""


class DamageError(Error):
    """A file is truncated, fails a checksum, contradicts itself or is no container at all."""
