"""sionlib.Run in one process."""

import fcntl
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_array_equal

import sionlib


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(describe, step=1, **words):
    with sionlib.Run("run", **words) as run:
        run.restore(lambda io: io.restoring or describe(io))
        assert run.step(step, last=True)


def restore(describe):
    """Gives what the function has last returned."""
    results = []
    with sionlib.Run("run") as run:
        run.restore(lambda io: results.append(describe(io)))
        assert run.restored
    return results[-1]


def stored(name):
    with sionlib.Series("run").open() as checkpoint:
        return checkpoint.arrays[name][...]


def steps():
    return sionlib.Series("run").steps


def unaligned():
    return numpy.zeros(24 * 8 + 1, "u1")[1:].view("f8").reshape(4, 6)


LAYOUTS = {
    "packed": lambda: numpy.zeros((4, 6)),
    "window": lambda: numpy.zeros((9, 9))[2:6, 1:7],
    "every other row": lambda: numpy.zeros((8, 6))[::2],
    "strided": lambda: numpy.zeros((4, 12))[:, ::2],
    "reversed": lambda: numpy.zeros((4, 6))[::-1],
    "Fortran": lambda: numpy.zeros((4, 6), order="F"),
    "swapped": lambda: numpy.zeros((4, 6), numpy.dtype("f8").newbyteorder()),
    "unaligned": unaligned,
    "member": lambda: numpy.zeros(4, [("tag", "i8"), ("x", "f8", 6)])["x"],
}
ENTRIES = {
    "field": lambda io, array: io.field("a", array),
    "value": lambda io, array: io.value("a", array),
    "per_rank": lambda io, array: io.per_rank("a", array),
    "column": lambda io, array: (io.rows_by_id("s", range(len(array))), io.column("s", "a", array)),
}


def root_of(array):
    return array if array.base is None else root_of(array.base)


@pytest.mark.parametrize("entry", ENTRIES)
def test_any_layout_is_saved_and_restored_in_place(entry):
    values = numpy.arange(1., 25).reshape(4, 6)
    for step, make in enumerate(LAYOUTS.values()):
        source, target, packed = make(), make(), numpy.zeros((4, 6))
        source[...] = values
        source.flags.writeable = False
        save(lambda io: ENTRIES[entry](io, source), step)
        for array in target, packed:
            restore(lambda io: ENTRIES[entry](io, array))
            assert_array_equal(array, values)
        assert root_of(target).tobytes() == root_of(source).tobytes()


def test_a_broadcast_array_and_a_buffer_are_saved():
    save(lambda io: (io.field("a", numpy.broadcast_to(numpy.arange(3), (2, 3))),
                     io.field("b", bytearray(b"ab")), io.field("c", numpy.array(True))))
    assert [stored(name).tolist() for name in "abc"] == [[[0, 1, 2]] * 2, [97, 98], [True]]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("halo, inside", [(1, numpy.s_[1:-1, 1:-1]), ((0, 2), numpy.s_[:, 2:-2]),
                                          (((1, 0), 2), numpy.s_[1:, 2:-2])])
def test_a_halo_is_neither_saved_nor_filled(halo, inside, order):
    u, v = numpy.arange(30).reshape(5, 6).copy(order), numpy.full((5, 6), -1, order=order)
    save(lambda io: io.field("u", u, halo=halo))
    restore(lambda io: io.field("u", v, halo=halo))
    assert_array_equal(stored("u"), u[inside])
    assert_array_equal(v[inside], u[inside])
    assert (v == -1).sum() == v.size - v[inside].size


def test_fields_are_filled_at_a_wait_and_not_before():
    save(lambda io: [io.field("u", numpy.arange(i, i + 2), 4, i) for i in (0, 2)])
    u = numpy.full(4, -1)[::-1]

    def state(io):
        io.field("u", u)
        assert (u == -1).all() and io.wait() and u.tolist() == [0, 1, 2, 3]
        u[0] = 9
    restore(state)
    assert u[0] == 9


@pytest.mark.parametrize("entry", ["value", "per_rank"])
def test_values_come_back_as_the_objects_that_they_were(entry):
    pairs = [(True, False), (-2**63, 0), (2**64 - 1, 0), (0.1, 0), (1j, 0.), ("Jülich", ""),
             ("", "x"), (b"\0a\0", b""), (numpy.float32(.1), numpy.float32(0)),
             (numpy.True_, numpy.False_), ([1, 2, 3], []), ([], [1.]), ((.5, 2.), (0.,)),
             ([True], []), ([2**63 + 1, 1], [0, 0])]

    def state(io, side):
        return [getattr(io, entry)(f"v{i}", pair[side]) for i, pair in enumerate(pairs)]
    save(lambda io: state(io, 0))
    assert repr(restore(lambda io: state(io, 1))) == repr([pair[0] for pair in pairs])


def test_one_message_lists_all_mismatches_and_nothing_is_filled():
    save(lambda io: (io.field("u", numpy.ones(4)), io.field("v", numpy.ones(4)),
                     io.expect("dt", 0.1), io.expect("scheme", "rk4"), io.value("t", 0.5)))
    v = numpy.zeros(4, ">f8")

    def state(io):
        io.field("u", numpy.zeros(5)), io.field("v", v)
        io.expect("dt", 0.25), io.expect("scheme", "euler")
        assert io.value("t", numpy.float32(3)) == 3 and io.value("new", "x") == "x"
        assert io.has("t") and not io.has("new") and io.rows_by_owner("s", 2) == 2
        io.column("s", "x", numpy.zeros(7))
        io.ragged_column("s", "r", numpy.zeros(1, int), numpy.zeros(0))
        assert io.wait(), "this follows from the mismatches"
    with pytest.raises(sionlib.Error, match=r'\[4\], not \[5\].*0.1, not 0.25.*"rk4", not "euler".*'
                       r"value t has the type.*no value new.*no set s"):
        restore(state)
    assert not v.any()


@pytest.mark.parametrize("entry", ENTRIES)
def test_records_are_matched_by_the_names_of_their_members(entry):
    pair = [("k", "i2"), ("on", "?")]
    old = numpy.zeros(3, numpy.dtype([("tag", "S3"), ("x", ">f4", 2), ("gone", "i1"),
                                      ("in", pair), ("two", pair, 2)], align=True))
    new = numpy.zeros(3, [("two", pair, 2), ("in", pair), ("x", "f8", 2), ("tag", "S3")])
    old["tag"], old["x"], old["in"]["on"], old["two"]["k"] = b"ab", [1.5, 2], True, [4, 5]
    save(lambda io: ENTRIES[entry](io, old))
    restore(lambda io: ENTRIES[entry](io, new))
    for name in new.dtype.names:
        assert_array_equal(new[name], old[name])


def test_a_view_of_some_members_leaves_the_others_alone():
    old, new = numpy.ones(2, "i8,i8,i8"), numpy.zeros(2, "i8,i8,i8")
    new["f1"] = 7
    save(lambda io: io.field("a", old[["f0", "f2"]]))
    restore(lambda io: io.field("a", new[["f0", "f2"]]))
    assert new.tolist() == [(1, 7, 1)] * 2


def test_rows_by_id_are_restored_with_their_ghosts():
    def state(io, ids, owned, x, offsets, links):
        io.rows_by_id("s", ids, owned)
        io.column("s", "x", x)
        return io.ragged_column("s", "links", offsets, links)
    save(lambda io: state(io, [5, 9, 5], 2, numpy.array([50, 90, 0]),
                          numpy.array([0, 1, 3, 3]), numpy.arange(6, dtype=">i2")[::2]))
    x = numpy.zeros(3, int)
    offsets, links = restore(lambda io: state(io, numpy.array([9, 5, 9], "u2"), 1, x,
                                              numpy.zeros(0, "i4"), numpy.zeros(0, ">i4")))
    assert x.tolist() == [90, 50, 90] and links.tolist() == [2, 4, 0, 2, 4]
    assert offsets.tolist() == [0, 2, 3, 5] and (offsets.dtype, links.dtype) == ("i4", ">i4")


FOUR = numpy.zeros(4)


@pytest.mark.parametrize("mistake, kind, cause", [
    (lambda io: io.field("a", [1, 2]), TypeError, "not list"),
    (lambda io: io.field("a", numpy.zeros(2, "f2")), TypeError, "no type for float16"),
    (lambda io: io.field("a", numpy.zeros(2, "i4,O")), TypeError, "no type for"),
    (lambda io: io.value("a", 2**70), TypeError, "no type for"),
    (lambda io: io.value("a", [2**63, -1]), OverflowError, "neither"),
    (lambda io: io.value("a", [[1], [2]]), TypeError, "nested list"),
    (lambda io: io.value("a", None), TypeError, "NoneType"),
    (lambda io: io.field("a\0b", FOUR), ValueError, "NUL"),
    (lambda io: io.field("a", FOUR, shape=(4, 1)), ValueError, "has 2 numbers"),
    (lambda io: io.field("a", FOUR, shape=2**64 + 4), OverflowError, "does not fit"),
    (lambda io: io.field("a", FOUR, halo=3), ValueError, "halo"),
    (lambda io: io.field("a", FOUR, halo=-1), ValueError, "halo"),
    (lambda io: io.field("a", FOUR, 5), sionlib.Error, "array a"),
    (lambda io: io.rows_by_id("s", [0.5]), TypeError, "integers"),
    (lambda io: io.rows_by_id("s", [1], 2), sionlib.Error, "own 2"),
    (lambda io: io.column("s", "x", FOUR), sionlib.Error, "set s has not been named"),
    (lambda io: (io.rows_by_owner("s", 5), io.column("s", "x", FOUR)), ValueError, "4 rows"),
    (lambda io: (io.rows_by_owner("s", 1), io.ragged_column("s", "x", [0, 5], FOUR)), ValueError,
     "end at 5"),
    (lambda io: (io.rows_by_owner("s", 2), io.ragged_column("s", "x", [0, 4], FOUR)), ValueError,
     "for 1 rows"),
    (lambda io: io.rows_by_owner("s", FOUR, "x"), TypeError, "both"),
    (lambda io: sys.exit("stop"), SystemExit, "stop")])
def test_a_mistake_raises_and_commits_nothing(mistake, kind, cause):
    with pytest.raises(kind, match=cause):
        save(lambda io: (io.value("t", 1), mistake(io)))
    assert not steps()


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_restore_refuses_a_read_only_array(entry):
    save(lambda io: ENTRIES[entry](io, FOUR))
    with pytest.raises(ValueError, match="read-only"):
        restore(lambda io: ENTRIES[entry](io, numpy.frombuffer(bytes(32))))


@pytest.mark.parametrize("owner, kind, cause", [
    (lambda x: [0], ValueError, "1 ranks for 4 rows"), (lambda x: x, TypeError, "integers"),
    (lambda x: [2**32] * 4, sionlib.Error, "gives the rank")])
def test_a_wrong_owner_fails_the_restore(owner, kind, cause):
    save(lambda io: (io.rows_by_owner("s", 4), io.column("s", "x", FOUR)))
    with pytest.raises(kind, match=cause):
        restore(lambda io: io.rows_by_owner("s", FOUR, "x", owner))


def test_damage_and_a_rejection_fall_back_whatever_the_function_makes_of_them():
    for step in 1, 2, 3:
        save(lambda io: io.field("u", numpy.full(999, step)), step, keep=3)
    newest = Path(sionlib.Series("run").path(3))
    newest.write_bytes(newest.read_bytes().replace(numpy.full(9, 3).tobytes(), bytes(72), 1))

    def state(io):
        u = numpy.zeros(1998, int)[::2]
        io.field("u", u), io.wait()
        if 2 / int(u[0]) == 1:
            io.reject("it is even")
        return u
    assert (restore(state) == 1).all()


def test_words_are_keywords(tmp_path):
    with sionlib.Run(tmp_path / "old", steps=2, keep="all", background=True, quiet=False,
                     every=timedelta(hours=1), local=None,
                     signal=[signal.SIGUSR1, "USR2"]) as run:
        assert run.restore(lambda io: io.value("t", 0)) == 0 and not run.restored
        assert not any(run.step(step) for step in range(1, 8))
        signal.raise_signal(signal.SIGUSR1)
        assert run.step(9)
    assert sionlib.Series("old").steps == [2, 4, 6, 9]
    with sionlib.Run("new", from_=Path("old"), restart=4) as run:
        assert run.restore(lambda io: None) == 4
    for words, cause in ({"kep": 1}, "kep"), ({"every": 30}, "every"), ({"local": "a,b"}, "comma"):
        with pytest.raises((sionlib.Error, ValueError), match=cause):
            sionlib.Run("new", **words)


def test_calls_out_of_order_are_refused():
    kept = []
    with sionlib.Run("run") as run:
        with pytest.raises(sionlib.Error, match="restore must come before"):
            run.step(1)
        for inner in run.close, lambda: run.step(1):
            run.restore(lambda io: (kept.append(io), inner()))
            with pytest.raises(sionlib.Error, match="a describing function"):
                run.step(1, last=True)
        with pytest.raises(sionlib.Error, match="until the describing function returns"):
            kept[0].value("t", 1)
    run.close()
    with pytest.raises(sionlib.Error, match="closed"):
        run.step(2)
    with pytest.raises(TypeError, match="communicator"):
        sionlib.Run("run", "keep=3")


def test_a_forgotten_run_gives_up_its_folder():
    run = sionlib.Run("run")
    run.restore(lambda io: io.value("t", 1))
    run.step(1, last=True)
    del run
    save(lambda io: io.value("t", 2), 2)
    assert steps() == [1, 2]


def test_the_close_raises_a_late_failure_even_after_an_earlier_one():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with sionlib.Run("run", background=True, steps=1) as run:
        run.restore(lambda io: io.field("u", numpy.ones(1 << 18)))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
        try:
            run.step(1)
            with pytest.raises(sionlib.Error, match="too large"):
                run.step(2)
            run.step(3)
            with pytest.raises(sionlib.Error, match="too large"):
                run.close()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def interrupt_at(event):
    """The kernel sends the signal when the library does this in the run's folder."""
    previous = signal.signal(signal.SIGIO, signal.default_int_handler)
    folder = os.open("run", os.O_RDONLY)
    try:
        fcntl.fcntl(folder, fcntl.F_NOTIFY, event)
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        os.close(folder)
        signal.signal(signal.SIGIO, previous)


def test_an_interrupt_in_the_library_is_not_lost(capfd):
    save(lambda io: io.value("t", 1))
    with sionlib.Run("run") as run:
        with interrupt_at(fcntl.DN_ACCESS):
            run.restore(lambda io: io.value("t", 0))
        run.restore(lambda io: io.value("t", 0))
        with interrupt_at(fcntl.DN_CREATE):
            run.step(2, last=True)
    assert steps() == [1] and capfd.readouterr().err.count("KeyboardInterrupt") == 2


def test_other_threads_run_while_the_library_waits():
    """The second job waits in the library for the first's heartbeat, and is then refused."""
    first = sionlib.Run("run")
    first.restore(print), first.step(1)
    second = sionlib.Run("run")
    second.restore(print)
    seen, done = [], threading.Event()

    def watch():
        while not done.wait(0.001):
            seen.append(second._is_in_library)
    thread, interval = threading.Thread(target=watch), sys.getswitchinterval()
    sys.setswitchinterval(100)  # so the thread runs only if the GIL is given up
    thread.start()
    with first, second, pytest.raises(sionlib.Error):
        try:
            second.step(1, last=True)
        finally:
            done.set()
            sys.setswitchinterval(interval)
    thread.join()
    assert any(seen)


@pytest.mark.parametrize("script, cause", [
    (None, "sionconfig is not in PATH"), ("echo broken; exit 1", "does not name .*: broken"),
    ("echo -L/no where -lsion", "folder /no where, which has no libsion-ser")])
def test_a_missing_library_is_named_and_reading_needs_none(script, cause):
    save(lambda io: io.value("t", 5))
    if script:
        Path("sionconfig").write_text(f"#!{shutil.which('sh')}\n{script}\n")
        os.chmod("sionconfig", 0o755)
    program = "import sionlib; print(sionlib.Series('run').open().attrs['t']); sionlib.Run('run')"
    result = subprocess.run([sys.executable, "-c", program], env={**os.environ, "PATH": "."},
                            capture_output=True, text=True)
    assert result.stdout == "5\n"
    with pytest.raises(sionlib.Error, match=cause):
        raise sionlib.Error(result.stderr)


def test_a_summary_with_long_runs_of_equal_entries_is_read():
    names = ["a", "b", "ab", "n" * 31 + "x", "n" * 31 + "y", "n" * 40 + "x", "n" * 40 + "y"]

    def state(io):
        for first, end in (0, 700), (700, 701), (701, 1000):
            for number, name in enumerate(names):
                for i in range(first, end):
                    io.field(name, numpy.array([i + number]), 1000, i)
    save(state)
    with sionlib.Series("run").open() as checkpoint:
        assert list(checkpoint.arrays) == sorted(names)
        for number, name in enumerate(names):
            assert checkpoint.arrays[name][...].tolist() == list(range(number, number + 1000))
