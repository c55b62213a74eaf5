"""A live open gives what a writer has flushed, as a repair would, and changes nothing."""

import itertools
import pickle
import random
import struct
import subprocess
from contextlib import contextmanager

import numpy
import pytest

import sionlib
from support import command, patch, read_streams, request, share, write
from test_fileset import NEW, OLD, repair, sample, write_three


@contextmanager
def running(path, *arguments, **named):
    """Gives the writer, and a function that has it do and flush some requests of one task."""
    with subprocess.Popen(command(path, *arguments, **named), stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as writer:
        def flush(task, *requests):
            writer.stdin.write(b"".join(requests) + request("s", task, b""))
            writer.stdin.flush()
            assert writer.stdout.readline()

        yield writer, flush


@pytest.mark.parametrize("mode, files, ranks", [
    ("bw", 1, [0, 1, 2]), ("bw,atomic", 3, [0, 1, 2]), ("bw,nochecksum", 2, [2, 0, 1]),
    ("ba", 2, [0, 1, 2])])
def test_each_flush_shows_and_a_repair_agrees(tmp_path, mode, files, ranks):
    rng, path = random.Random(mode), tmp_path / "c"
    write(path, [request("w", *item) for item in enumerate(OLD)], "bw", files, chunk=64)
    expected = list(OLD) if mode == "ba" else [b""] * 3
    with running(path, mode, files, 64, ranks) as (writer, flush):
        for _ in range(40):
            task, data = rng.randrange(3), rng.randbytes(rng.randrange(60))
            flush(task, request(rng.choice("wwf"), task, data))
            expected[task] += data
            assert read_streams(path, live=True) == expected
        writer.kill()
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert read_streams(path, live=True) == expected
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}
    if "atomic" not in mode:
        repair(path)
    assert read_streams(path) == (OLD if "atomic" in mode else expected)


def test_what_was_opened_stays_the_same_in_a_pickle_and_after_the_commit(tmp_path):
    with running(tmp_path / "c", "bw,keyval,atomic", 2) as (_, flush):
        flush(2, share(2, "a", numpy.arange(3)))
        with sionlib.open(tmp_path / "c", live=True) as container:
            assert container.unclosed
            pickled = pickle.dumps(container.arrays["a"])
        flush(0, share(0, "a", numpy.arange(5)))
    assert list(pickle.loads(pickled)) == [0, 1, 2]
    with sionlib.open(tmp_path / "c", live=True) as container:
        assert not container.unclosed and len(container.arrays["a"]) == 8


@pytest.mark.parametrize("missed", [0, 1])
def test_a_record_that_moves_during_a_look_is_found(tmp_path, monkeypatch, missed):
    looks, recover = itertools.count(), sionlib._live.recover
    monkeypatch.setattr("sionlib._live.recover", lambda part, mark, row: recover(
        part, 0 if next(looks) == missed else mark, row))  # no record has the mark 0
    with running(tmp_path / "c", "bw", ranks=[0]) as (_, flush):
        flush(0, request("w", 0, b"payload"))
        assert read_streams(tmp_path / "c", live=True) == [b"payload"]


def test_a_writer_that_outruns_every_look_is_read(tmp_path, monkeypatch):
    recover = sionlib._live.recover
    with running(tmp_path / "c", "bw", chunk=64, ranks=[0]) as (_, flush):
        def write_more():
            flush(0, *[request("w", 0, bytes(64))] * 4)

        write_more()
        monkeypatch.setattr("sionlib._live.recover", lambda *given: write_more() or recover(*given))
        assert len(read_streams(tmp_path / "c", live=True)[0]) >= 256


def test_flushed_data_is_verified(tmp_path):
    path = tmp_path / "c"
    with running(path, "bw") as (_, flush):
        flush(0, request("w", 0, b"payload"))
        patch(path, path.read_bytes().index(b"payload"), b"?")
        with pytest.raises(sionlib.DamageError, match="checksum"):
            read_streams(path, live=True)


def test_a_close_that_was_cut_short_is_read(tmp_path):
    path = write_three(tmp_path / "c", NEW)
    patch(path, 1076 + 16, struct.pack("=iq", 0, 0))
    with pytest.raises(sionlib.DamageError):
        read_streams(path)
    assert read_streams(path, live=True) == NEW


def test_the_records_of_the_released_version_are_read(tmp_path):
    path = sample("unclosed", tmp_path)
    flushed = read_streams(path, live=True)
    repair(path)
    assert any(flushed) and flushed == read_streams(path)
