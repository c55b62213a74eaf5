"""The engine for xarray. It needs the entry point, so xarray.sh runs this after an installation."""

import pickle

import dask.array
import numpy
import pytest
import xarray

import sionlib
from sionlib._assembly import Assembly
from support import attribute, box, fill, member, share, write

FIELD = numpy.arange(24.0).reshape(4, 6)


def named(name, shape, dimensions=None):
    requests = [box(0, name, shape, [0] * len(shape), numpy.ones(shape))]
    return requests + ([attribute(0, name, "dimensions", dimensions)] if dimensions else [])


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "c.sion", [
        *(box(task, "u", [4, 6], [2 * task, 0], FIELD[2 * task:][:2]) for task in range(2)),
        attribute(0, "u", "dimensions", "y x"), attribute(0, "u", "units", "K"),
        attribute(0, "", "time", numpy.array([1.5])),
        box(2, "level", [3], [1], numpy.ones(1)), fill(2, "level", numpy.array([-1.0])),
        share(0, "atoms", numpy.arange(4).view("V16")), member("atoms", "id", "i8", 1, 8),
        fill(0, "atoms", numpy.zeros(1, "V16"))], files=2)


@pytest.mark.parametrize("chunks", [None, {}, {"x": 4}])
def test_only_what_is_computed_is_read(path, monkeypatch, chunks):
    reads, read = [], Assembly.read
    monkeypatch.setattr(Assembly, "read", lambda *given: reads.append(given) or read(*given))
    with xarray.open_dataset(path, engine="sion", chunks=chunks) as data:
        assert (data.u.dims, data.u.attrs) == (("y", "x"), {"units": "K"})
        assert data.attrs == {"time": 1.5} and not reads
        assert data.u[1, 2] == 8 and (data.u[::-1, [4, 1]] == FIELD[::-1, [4, 1]]).all()
        assert list(data.level.values) == [-1, 1, -1]
        assert list(data.atoms.values["id"]) == [1, 3]
    assert pickle.loads(pickle.dumps(data)).u.sum() == FIELD.sum()


def test_numbers_are_masked_only_on_request(tmp_path):
    ids = numpy.array([2**60 + 3, 0])
    path = write(tmp_path / "c.sion", [box(0, "ids", [3], [0], ids), fill(0, "ids", ids[1:])])
    assert xarray.open_dataset(path).ids.values.tolist() == [2**60 + 3, 0, 0]
    assert list(xarray.open_dataset(path, mask_and_scale=True).ids.isnull()) == [False, True, True]


@pytest.mark.parametrize("units, kind", [("seconds", "m"), ("seconds since 2000-01-01", "M")])
def test_times_are_decoded_only_on_request(tmp_path, units, kind):
    times = numpy.array([1e-12, 1.5])
    path = write(tmp_path / "c.sion", [box(0, "t", [2], [0], times),
                                       attribute(0, "t", "units", units)])
    stored = xarray.open_dataset(path).t
    assert stored.values.tolist() == times.tolist() and stored.attrs == {"units": units}
    decoded = xarray.open_dataset(path, decode_times=True, decode_timedelta=True).t
    assert decoded.dtype.kind == kind


def test_large_arrays_have_several_chunks(path, monkeypatch):
    monkeypatch.setattr("sionlib._xarray.CHUNK_BYTES", 100)
    data = xarray.open_dataset(path, chunks={}, drop_variables="atoms")
    assert data.u.chunks == ((2, 2), (6,)) and "atoms" not in data and data.level[0] == -1


def test_dask_computes_in_other_processes(path):
    with sionlib.open(path) as container:
        total = dask.array.from_array(container.arrays["u"], chunks=2, fancy=False).sum()
        mean = xarray.open_dataset(path, engine="sion", chunks={"y": 1}).u.mean()
        assert dask.compute(total, mean, scheduler="processes", num_workers=1) == (276, 11.5)


def test_axes_get_names_that_do_not_clash(tmp_path):
    arrays = {"a": ([2, 3], "y x", ("y", "a_x")), "b": ([5, 4], "y x", ("b_y", "x")),
              "c": ([2, 2], "y y", ("y", "c_y")), "d": ([2, 2], "y", ("d_dim_0_", "d_dim_1")),
              "d_dim_0": ([7], None, ("d_dim_0_dim_0",)), "e": ([2], "a", ("e_a",)),
              "x": ([4], None, ("x",))}
    path = write(tmp_path / "c", [request for name, (shape, wish, _) in arrays.items()
                                  for request in named(name, shape, wish)])
    data = xarray.open_dataset(path, engine="sion")
    assert {name: data[name].dims for name in arrays} == {n: it[2] for n, it in arrays.items()}
    assert list(data.coords) == ["x"]
