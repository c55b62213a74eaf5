"""What the tests share: the corpus, and containers written by the C library."""

import os
import struct
import subprocess
from pathlib import Path

import sionlib

CORPUS = Path(__file__).parent.parent / "corpus"
WRITER = Path(os.environ["top_builddir"], "tests/python/writer")


def request(call, task, data, key=0, code=0, shape=(), start=(), count=(), name=""):
    """One `struct request` of writer.c, and its data."""
    rows = [number for row in (shape, start, count) for number in (*row, *[0] * 8)[:8]]
    return struct.pack("3qQ26q64s", ord(call), task, len(data), key, code, len(count), *rows,
                       name.encode()) + data


def type_code(dtype):
    if dtype.kind == "V":
        return -dtype.itemsize
    return 0x100 * ("iufc".index(dtype.kind) + 1) + dtype.itemsize


def box(task, name, shape, start, values):
    return request("a", task, values.tobytes(), 0, type_code(values.dtype), shape, start,
                   values.shape, name)


def share(task, name, values):
    return request("l", task, values.tobytes(), code=type_code(values.dtype), count=values.shape,
                   name=name)


def fill(task, name, values):
    return request("v", task, values.tobytes(), code=type_code(values.dtype), count=values.shape,
                   name=name)


def write(path, requests, mode="bw,keyval", files=1, chunk=256, ranks=range(3)):
    subprocess.run([WRITER, path, mode, *map(str, [files, chunk, *ranks])],
                   input=b"".join(requests), check=True, timeout=60)
    return path


def read_streams(path):
    with sionlib.open(path) as container:
        return [stream.read() for stream in container.streams]


def patch(path, at, data):
    with open(path, "r+b") as file:
        file.seek(at)
        file.write(data)
