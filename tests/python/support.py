"""What the tests share: the corpus, and containers written by the C library."""

import os
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy

import sionlib

CORPUS = Path(__file__).parent.parent / "corpus"
WRITER = Path(os.environ["top_builddir"], "tests/python/writer")


def request(call, task, data, key=0, code=0, shape=(), start=(), count=(), name="",
            attribute=""):
    """One `struct request` of writer.c, and its data."""
    rows = [number for row in (shape, start, count) for number in (*row, *[0] * 8)[:8]]
    return struct.pack("3qQ26q64s64s", ord(call), task, len(data), key, code, len(count), *rows,
                       name.encode(), attribute.encode()) + data


def type_code(dtype):
    if dtype.kind == "V":
        return -dtype.itemsize
    if dtype.kind == "S":
        return 0x501
    if dtype.kind == "b":
        return 0x601
    return 0x100 * ("iufc".index(dtype.kind) + 1) + dtype.itemsize


def box(task, name, shape, start, values):
    return request("a", task, values.tobytes(), 0, type_code(values.dtype), shape, start,
                   values.shape, name)


def share(task, name, values):
    return request("l", task, values.tobytes(), code=type_code(values.dtype), count=values.shape,
                   name=name)


def attribute(task, array, name, values):
    if isinstance(values, str):
        values = numpy.frombuffer(values.encode(), "S1")
    return request("v", task, values.tobytes(), code=type_code(values.dtype), count=values.shape,
                   name=array, attribute=name)


def fill(task, name, values):
    return attribute(task, name, "_FillValue", values)


def member(array, name, dtype, count, offset):
    return request("m", 0, b"", code=type_code(numpy.dtype(dtype)), start=[offset], count=[count],
                   name=array, attribute=name)


def command(path, mode="bw,keyval", files=1, chunk=256, ranks=range(3)):
    return [WRITER, path, mode, *map(str, [files, chunk, *ranks])]


def write(path, requests, *arguments, **named):
    subprocess.run(command(path, *arguments, **named), input=b"".join(requests), check=True,
                   timeout=60)
    return path


def write_step(folder, step, requests):
    """It is written by a run of its own, so the folder gets no record."""
    name = f"step-{step:010}.sion"
    with tempfile.TemporaryDirectory(dir=folder) as run:
        subprocess.run([WRITER, run, "", str(step)], input=b"".join(requests), check=True,
                       timeout=60)
        return Path(run, name).rename(folder / name)


def read_streams(path, live=False):
    with sionlib.open(path, live=live) as container:
        return [stream.read() for stream in container.streams]


def patch(path, at, data):
    with open(path, "r+b") as file:
        file.seek(at)
        file.write(data)
