"""Finding the C library, and the prototypes of its calls. ctypes releases the GIL in each call."""

import ctypes
import operator
import os
import re
import shutil
import subprocess
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p
from functools import lru_cache
from typing import Any, SupportsIndex

from ._errors import DamageError, Error
from ._types import MAX_DIMS

CAUSE_DAMAGED = 4


class Box(ctypes.Structure):
    """sion_box."""

    _fields_ = [("ndims", c_int), *((name, c_int64 * MAX_DIMS) for name in (
        "shape", "start", "count", "memory_shape", "memory_start"))]


Describe = ctypes.CFUNCTYPE(None, c_int, c_void_p)
Owner = ctypes.CFUNCTYPE(None, c_int64, c_void_p, POINTER(c_int), c_void_p)

ENTRY = c_int, c_int, c_char_p, c_int, c_int64, c_void_p
PROTOTYPES: dict[str, tuple[Any, ...]] = {  # the result, then the arguments
    "sion_last_error": (c_char_p,),
    "sion_last_cause": (c_int,),
    "sion_series_open": (c_int, c_char_p, c_char_p),
    "sion_series_restore": (c_int, c_int, Describe, c_void_p, POINTER(c_int64)),
    "sion_series_step": (c_int, c_int, c_int64, c_int),
    "sion_series_close": (c_int, c_int),
    "sion_field": (c_int, c_int, c_char_p, c_int, POINTER(Box), c_void_p),
    "sion_value": ENTRY,
    "sion_expect": ENTRY,
    "sion_per_rank": ENTRY,
    "sion_wait": (c_int, c_int),
    "sion_restoring": (c_int, c_int),
    "sion_has": (c_int, c_int, c_char_p),
    "sion_abandon": (c_int, c_int, c_char_p),
    "sion_reject": (c_int, c_int, c_char_p),
    "sion_rows_by_id": (c_int, c_int, c_char_p, c_int64, c_int64, c_void_p),
    "sion_rows_by_owner": (c_int64, c_int, c_char_p, c_int64, c_char_p, c_int, c_int, Owner,
                           c_void_p),
    "sion_column": (c_int, c_int, c_char_p, c_char_p, c_int, c_int, c_void_p, c_size_t),
    "sion_ragged_offsets": (c_int64, c_int, c_char_p, c_char_p, c_void_p),
    "sion_ragged_column": (c_int, c_int, c_char_p, c_char_p, c_int, c_void_p, c_void_p),
    "sion_record_member": (c_int, c_int, c_char_p, c_char_p, c_int, c_int, c_size_t),
    "sion_attr_count": (c_int, c_int, c_char_p),
    "sion_attr_name": (c_char_p, c_int, c_char_p, c_int, POINTER(c_int)),
    "sion_attr_read": (c_int64, c_int, c_char_p, c_char_p, c_int, c_int64, c_void_p),
    "sion_array_inquire": (c_int, c_int, c_char_p, POINTER(c_int), c_void_p, c_void_p),
    "sion_box_count": (c_int64, c_int, c_char_p),
    "sion_box_inquire": (c_int, c_int, c_char_p, c_int64, POINTER(Box), POINTER(c_int)),
}


def c_text(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"a name is a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{text!r} has a NUL")
    return text.encode(errors="surrogateescape")


def c_number(number: SupportsIndex, bits: int = 64) -> int:
    """ctypes would drop the bits that do not fit."""
    result = operator.index(number)
    if result.bit_length() >= bits:
        raise OverflowError(f"{result} does not fit {bits} bits")
    return result


def last_error() -> Error:
    kind = DamageError if library().sion_last_cause() == CAUSE_DAMAGED else Error
    return kind(os.fsdecode(library().sion_last_error()))


@lru_cache(maxsize=None)
def _folder() -> str:
    program = shutil.which("sionconfig")
    if not program:
        raise Error("sionlib.Run needs the C library libsion, but its program sionconfig is not in "
                    "PATH; install libsion, and add its bin folder to PATH")
    answer = subprocess.run([program, "--libs"], stdin=subprocess.DEVNULL, capture_output=True)
    found = re.search(rb"-L(.+?) -l", answer.stdout)
    if answer.returncode or not found:
        raise Error(f"{program} --libs does not name the folder of libsion: "
                    + os.fsdecode(answer.stderr or answer.stdout).strip())
    return os.fsdecode(found[1])


def _load(name: str, advice: str) -> ctypes.CDLL:
    path = os.path.join(_folder(), name)
    if not os.path.exists(path):
        raise Error(f"sionconfig names the folder {_folder()}, which has no {name}; {advice}")
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        raise Error(f"{path} cannot be loaded: {error}") from None


@lru_cache(maxsize=None)
def library() -> ctypes.CDLL:
    advice = "sionlib.Run needs the shared libraries of libsion 1.2 or later"
    loaded = _load("libsion-ser.so.1", advice)
    for name, (result, *arguments) in PROTOTYPES.items():
        if not hasattr(loaded, name):
            raise Error(f"the libsion in {_folder()} has no {name}; {advice}")
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def _mpi_of(user: ctypes.CDLL) -> str:
    """The file of the MPI library that `user` was linked with. This calls nothing in it."""
    info = (c_char_p * 4)()  # Dl_info, which starts with the file's name
    function = getattr(user, "PMPI_Comm_dup", None)
    if function and ctypes.CDLL(None).dladdr(function, info):
        return os.path.realpath(os.fsdecode(info[0] or b""))
    return "an unknown MPI"


def prepare_open(folder: bytes, words: bytes, comm: Any) -> tuple[Any, tuple[Any, ...]]:
    """Checks all that can fail on one rank alone, and gives the open and its arguments."""
    serial = library()
    if comm is None:
        return serial.sion_series_open, (folder, words)

    from mpi4py import MPI
    parallel = _load("libsion-mpi.so.1", "build libsion with MPI, or give None for comm")
    ours, theirs = _mpi_of(parallel), _mpi_of(ctypes.CDLL(MPI.__file__))
    if ours != theirs:
        raise Error(f"the libsion in {_folder()} was built for {ours}, but mpi4py uses {theirs}; "
                    "build both with the same MPI")
    # MPI_Comm is an int in MPICH, and a pointer in Open MPI.
    handle = c_int if MPI._sizeof(comm) == ctypes.sizeof(c_int) else c_void_p
    return parallel.sion_series_open_mpi, (folder, words, handle(MPI._handleof(comm)))
