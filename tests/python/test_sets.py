"""Truth values, and sets of rows."""

import pickle

import numpy
import pytest

import sionlib
from support import attribute, member, share, write
from test_arrays import read, same


def column(name, width, *shares):
    return [attribute(0, name, "width", numpy.array([width])),
            *(share(task, name, numpy.array(values)) for task, values in enumerate(shares))]


IDS = column("a/b/id", 1, [7, -2], [2**62 + 1])
POINTS = IDS + column("a/b/x", 2, [7., 7.5, -2, -2.5], [9, 9.5]) + column(
    "a/b/links", 0, [70, 71], [90]) + [share(0, "a/b/links/lengths", numpy.array([2, 0, 1]))]


def test_truth_values_are_bool_in_arrays_attributes_and_members(tmp_path):
    flags = numpy.array([True, False])
    path = write(tmp_path / "c", [share(0, "a", flags), attribute(0, "", "done", flags[:1]),
                                  share(0, "r", flags.view("V2")), member("r", "on", "?", 2, 0)])
    assert same(read(path), flags)
    with sionlib.open(path) as container:
        assert container.attrs["done"] is numpy.True_
        assert same(container.arrays["r"]["on"], flags[None])


def test_a_set_gives_its_columns_by_rows(tmp_path):
    with sionlib.open(write(tmp_path / "c", POINTS + [share(0, "a/c", numpy.ones(2))])) as c:
        assert list(c.sets) == ["a/b"]
        points = pickle.loads(pickle.dumps(c.sets["a/b"]))
        assert list(points) == ["id", "links", "x"] and points.rows == 3
        assert points["x"].tolist() == [[7, 7.5], [-2, -2.5], [9, 9.5]]
        assert [part.tolist() for part in points["links"]] == [[0, 2, 2, 3], [70, 71, 90]]
        with pytest.raises(KeyError, match="no column 'y'"):
            points["y"]


def test_rows_are_matched_by_id(tmp_path):
    with sionlib.open(write(tmp_path / "c", POINTS)) as c:
        points = c.sets["a/b"].by_id()
        assert points["x"][:, 0].tolist() == [-2, 7, 9]
        some = points.by_id(numpy.array([2**62 + 1, 7, 7], "u8"))
        assert some.rows == 3 and some["x"][:, 0].tolist() == [9, 7, 7]
        assert [part.tolist() for part in some["links"]] == [[0, 1, 3, 5], [90, 70, 71, 70, 71]]
        assert points.by_id([])["links"].offsets.tolist() == [0]
        for absent in 2**62, 2**62 + 2:
            with pytest.raises(KeyError, match=f"no row with the id {absent}"):
                points.by_id([7, absent])


@pytest.mark.parametrize("requests, cause", [
    (column("a/b/x", 1, [1.]), "has no ids"),
    (column("a/b/id", 1, [4], [4]), "the id 4 twice"),
    (IDS + column("a/b/x", 2, [1.]), "has 1 elements, not 6"),
    (IDS + column("a/b/x", 0, [1.]), "lacks its list 'x/lengths'"),
    (IDS + column("a/b/x", 0, [1.]) + [share(0, "a/b/x/lengths", numpy.array([2, -1, 0]))],
     "impossible lengths")])
def test_rows_that_cannot_be_matched_are_refused(tmp_path, requests, cause):
    with sionlib.open(write(tmp_path / "c", requests)) as c:
        with pytest.raises(sionlib.Error, match=cause):
            c.sets["a/b"].by_id()["x"]
