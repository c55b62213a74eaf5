"""Prints the processor time that Python takes to open a file and to read from it.

Usage: reader.py FILE KIND

KIND is planes, points, or what bench/many has written. A FILE that ends in .h5 is read with h5py.
"""

import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy


def choose(kind: str, shape: tuple[int, ...], fractions: list[list[float]]) -> list[Any]:
    if kind == "points":
        return [tuple(point) for point in (numpy.array(fractions) * shape).astype(int).tolist()]
    planes = [(*[slice(None)] * axis, size // 2) for axis, size in enumerate(shape)]
    return planes if kind == "planes" else planes[:1]


def main(path: str, kind: str) -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools/python"))
    is_hdf5 = path.endswith(".h5")
    open_file = import_module("h5py").File if is_hdf5 else import_module("sionlib").open
    fractions = numpy.random.default_rng(0).random((1000, 3)).tolist()
    start = time.process_time()
    with open_file(path) as file:
        if kind == "keys":
            file.streams[0].values(0)
        else:
            array = (file if is_hdf5 else file.arrays)["a"]
            for index in choose(kind, array.shape, fractions):
                array[index]
    print(time.process_time() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
