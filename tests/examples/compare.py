"""compare.py EXAMPLE WHOLE RESTARTED...: the whole run is sound, and the others equal it."""

import sys

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import sionlib

STEPS = 40


def load(run, array):
    with sionlib.Series(run).open(STEPS) as checkpoint:
        return checkpoint.arrays[array][...]


def solve_heat():
    """The same plate in one piece, so that a wrong halo or box shows."""
    y, x = numpy.mgrid[:101, :151]
    hot = (abs(numpy.hypot(x - 55, y - 50) - 28) < 5) | (numpy.hypot(x - 115, y - 35) < 10)
    plate = 100.0 * hot
    for _ in range(STEPS):
        halo = numpy.pad(plate, 1)
        around = halo[:-2, 1:-1] + halo[2:, 1:-1] + halo[1:-1, :-2] + halo[1:-1, 2:]
        plate += 0.2 * (around - 4 * plate)
    return plate


def heat(whole, restarted):
    plate = load(whole, "temperature")
    assert_allclose(plate, solve_heat(), atol=1e-10)
    for run in restarted:
        assert load(run, "temperature").tobytes() == plate.tobytes(), run


def atoms(whole, restarted):
    def load_atoms(run):
        return numpy.sort(load(run, "atoms"), order="id")

    state = load_atoms(whole)
    assert_array_equal(state["id"], range(216))
    with sionlib.Series(whole).open(STEPS) as checkpoint:
        assert len({stream.size for stream in checkpoint.streams[1:]}) > 1, "the shares are equal"
    for run in restarted:
        assert load_atoms(run).tobytes() == state.tobytes(), run


{"heat": heat, "atoms": atoms}[sys.argv[1]](sys.argv[2], sys.argv[3:])
