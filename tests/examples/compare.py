"""compare.py EXAMPLE WHOLE RESTARTED...: the whole run is sound, and the others equal it."""

import sys

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import sionlib

STEPS = 40
ATOM = numpy.dtype([("id", "i8"), ("position", "3f8"), ("velocity", "3f8"), ("force", "3f8")])


def load(run, array):
    """The final state, and the history's values."""
    with sionlib.open(f"{run}.sion") as checkpoint, sionlib.open(f"{run}-history.sion") as log:
        assert checkpoint.arrays["step"][0] == STEPS, run
        assert checkpoint.arrays["history_length"][0] == log.streams[0].size, run
        history = numpy.loadtxt(log.streams[0])
        assert_array_equal(history[:, 0], range(1, STEPS + 1), run)
        return checkpoint.arrays[array][...], history[:, 1:]


def heat(whole, restarted):
    plate, highest = load(whole, "temperature")
    assert all(size % ranks for size in plate.shape for ranks in (3, 4, 7))
    assert 0 < plate.max() == highest[-1, 0] < highest[0, 0]
    for run in restarted:
        other_plate, other_highest = load(run, "temperature")
        assert other_plate.tobytes() == plate.tobytes(), run
        assert_array_equal(other_highest, highest, run)


def atoms(whole, restarted):
    def load_atoms(run):
        records, energies = load(run, "atoms")
        return numpy.sort(records.view(ATOM), order="id"), energies

    state, energies = load_atoms(whole)
    assert_array_equal(state["id"], range(216))
    assert numpy.ptp(energies.sum(axis=1)) < 0.05 * numpy.ptp(energies[:, 0]), "energy is not kept"
    with sionlib.open(f"{whole}.sion") as checkpoint:
        assert len({stream.size for stream in checkpoint.streams[1:]}) > 1, "the shares are equal"
    for run in restarted:
        other_state, other_energies = load_atoms(run)
        assert other_state.tobytes() == state.tobytes(), run
        # These are sums over ranks, so their rounding depends on the number of ranks.
        assert_allclose(other_energies, energies, rtol=1e-12, err_msg=run)


{"heat": heat, "atoms": atoms}[sys.argv[1]](sys.argv[2], sys.argv[3:])
