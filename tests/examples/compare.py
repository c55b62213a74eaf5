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


def by_id(run, rows, column):
    """A column of a set, as a list of its rows in the order of their ids."""
    ids = load(run, f"{rows}/id")
    elements = load(run, f"{rows}/{column}")
    if column == "conductances":
        parts = numpy.split(elements, numpy.cumsum(load(run, f"{rows}/{column}/lengths"))[:-1])
    else:
        parts = elements.reshape(len(ids), -1)
    return [parts[row] for row in numpy.argsort(ids)]


def compare_sets(whole, restarted, rows, columns):
    for column in columns:
        expected = [row.tobytes() for row in by_id(whole, rows, column)]
        for run in restarted:
            assert [row.tobytes() for row in by_id(run, rows, column)] == expected, (run, column)


def forces_between(positions):
    """Of all pairs, so that a missing ghost shows."""
    apart = positions[:, None] - positions
    apart -= 10 * numpy.rint(apart / 10)
    distance2 = (apart**2).sum(axis=2)
    distance2[(distance2 == 0) | (distance2 >= 2.5**2)] = numpy.inf
    strength = 24 * distance2**-4 * (2 * distance2**-3 - 1)
    return (strength[..., None] * apart).sum(axis=1)


def atoms(whole, restarted):
    assert_array_equal(numpy.sort(load(whole, "atoms/id")), range(216))
    positions = numpy.array(by_id(whole, "atoms", "position"))
    assert_allclose(by_id(whole, "atoms", "force"), forces_between(positions), atol=1e-9)
    slabs = (load(whole, "atoms/position")[::3] / 10 * 4).astype(int)
    assert_array_equal(slabs, numpy.sort(slabs), "a rank holds atoms of another's slab")
    compare_sets(whole, restarted, "atoms", ["id", "position", "velocity", "force"])


def mesh(whole, restarted):
    temperatures = load(whole, "nodes/temperature")
    assert_allclose(temperatures.sum(), 100 * 10 * 30, err_msg="heat is lost")
    assert len(set(temperatures)) > 500, "the heat has not spread"
    assert len({len(row) for row in by_id(whole, "nodes", "conductances")}) > 4
    compare_sets(whole, restarted, "nodes", ["id", "temperature", "conductances"])


{"heat": heat, "atoms": atoms, "mesh": mesh}[sys.argv[1]](sys.argv[2], sys.argv[3:])
