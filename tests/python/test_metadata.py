"""Attributes, members, boxes and summaries."""

import struct
import sys

import numpy
import pytest

import sionlib
from sionlib._task import Task
from support import attribute, box, fill, member, request, share, write, write_step
from test_arrays import read, same

ONE = [share(0, "a", numpy.ones(1))]


def test_attributes_are_text_scalars_or_arrays(tmp_path):
    path = write(tmp_path / "c", ONE + [
        attribute(1, "", "title", "loses"), attribute(0, "", "title", "Jülich\0"),
        attribute(2, "", "empty", ""), attribute(0, "a", "dt", numpy.array([0.5], "f4")),
        attribute(0, "a", "origin", numpy.arange(3))])
    with sionlib.open(path) as container:
        assert container.attrs == {"empty": "", "title": "Jülich"}
        attrs = container.arrays["a"].attrs
        assert same(attrs["dt"], numpy.float32(0.5)) and same(attrs["origin"], numpy.arange(3))


def test_text_needs_no_numpy(tmp_path, monkeypatch):
    path = write(tmp_path / "c", ONE + [attribute(0, "", "title", "heat")])
    monkeypatch.setitem(sys.modules, "numpy", None)
    monkeypatch.delitem(sys.modules, "sionlib._boxes", raising=False)
    with sionlib.open(path) as container:
        assert container.attrs == {"title": "heat"}


def test_members_make_a_structured_type_that_keeps_every_byte(tmp_path):
    records = numpy.frombuffer(bytes(range(1, 129)), "V32")
    path = write(tmp_path / "c", [share(0, "a", records), member("a", "x", "f4", 3, 12),
                                  member("a", "id", "i8", 1, 0), member("a", "tag", "S1", 2, 24)])
    found = read(path)
    assert found.dtype == numpy.dtype({"names": ["id", "x", "tag"], "offsets": [0, 12, 24],
                                       "formats": ["i8", "3f4", "S2"], "itemsize": 32})
    assert same(found.view("V32"), records) and read(path, 1)["tag"] == b"9:"
    assert same(read(path, "x"), found["x"])


@pytest.mark.parametrize("offset", [4, 12])
def test_unfit_members_leave_the_records_opaque(tmp_path, offset):
    path = write(tmp_path / "c", [share(0, "a", numpy.zeros(1, "V16")),
                                  member("a", "x", "f8", 1, 0), member("a", "y", "f8", 1, offset)])
    with pytest.warns(UserWarning, match="opaque"):
        assert read(path).dtype == "V16"


def test_a_sparse_level_lists_its_boxes(tmp_path):
    path = write(tmp_path / "c", [
        box(task, "a", [2**20] * 2, [10 * task, 5], numpy.full((task, 3), task))
        for task in (2, 1, 0)] + [fill(0, "a", numpy.array([-1]))])
    with sionlib.open(path) as container:
        level = container.arrays["a"]
        assert level.is_sparse and level.boxes == ((1, (10, 5), (1, 3)), (2, (20, 5), (2, 3)))
        assert [level[it.slices].sum() for it in level.boxes] == [3, 12]


def test_a_summary_spares_the_walk(tmp_path, monkeypatch):
    path = write_step(tmp_path, 0, [attribute(0, "a", "units", "m")]
                      + [box(0, "a", [20], [i], numpy.array([i])) for i in range(20)])
    monkeypatch.delattr(Task, "records")
    with sionlib.open(path) as container:
        assert list(container.arrays["a"]) == list(range(20))
        assert container.arrays["a"].attrs == {"units": "m"}


@pytest.mark.parametrize("at, extra, cause", [(9, b"", "not follow"), (-1, b"", "not follow"),
                                              (0, b"x", "cut short")])
def test_no_summary_is_trusted(tmp_path, at, extra, cause):
    body = struct.pack("<IIii3q", 1, 1, 0x308, 1, 0, 0, 1) + b"a"
    summary = struct.pack("<iIqI", 0, 0, at, len(body)) + body + extra
    path = write(tmp_path / "c", [
        request("k", 0, summary, 0xFFFF53494F4E0004),
        request("k", 0, struct.pack("<qq", 16 + len(summary), 0), 0xFFFF53494F4E0005)],
        "bw,keyval,nochecksum")
    with pytest.raises(sionlib.DamageError, match=cause):
        read(path)
