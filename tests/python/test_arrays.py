"""Arrays and lists that the C library wrote, against NumPy's own indexing."""

import itertools
import math
import os
import random
import struct

import numpy
import pytest

import sionlib
from sionlib._selection import overlap
from support import box, fill, patch, request, share, write, write_step

DESCRIPTION, DATA, ATTRIBUTE = 0xFFFF53494F4E0001, 0xFFFF53494F4E0002, 0xFFFF53494F4E0003
TYPES = "i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16 V3".split()


def same(found, expected):
    return (type(found), found.dtype, found.shape, found.tobytes()) == (
        type(expected), expected.dtype, expected.shape, expected.tobytes())


def read(path, index=...):
    with sionlib.open(path) as container:
        return container.arrays["a"][index]


def random_boxes(rng, whole):
    cuts = [sorted({0, size, rng.randint(0, size), rng.randint(0, size)}) for size in whole.shape]
    for sides in itertools.product(*(zip(edges, edges[1:]) for edges in cuts)):
        yield box(rng.randrange(3), "a", whole.shape, [side[0] for side in sides],
                  whole[tuple(slice(*side) for side in sides)])


def random_index(rng, shape):
    def along(size):
        if rng.random() < 0.3:
            return rng.randrange(-size, size)
        ends = [rng.choice([None, rng.randint(-size - 2, size + 2)]) for _ in range(2)]
        return slice(*ends, rng.choice([None, 1, 2, 3, -1, -2, 700, -10**18]))

    items = [along(size) for size in shape]
    first, last = sorted(rng.randint(0, len(items)) for _ in range(2))
    items = rng.choice([items, items[:first], items[:first] + [...] + items[last:]])
    for _ in range(rng.randrange(3)):
        items.insert(rng.randint(0, len(items)), None)
    return items[0] if len(items) == 1 else tuple(items)


@pytest.mark.parametrize("dtype, shape", [
    *zip(TYPES, itertools.cycle([(11,), (7, 9), (4, 5, 6), (3, 1, 2, 5)])),
    ("u2", (2,) * 8), ("f8", (3, 40, 3000))])
def test_slices_are_those_of_numpy(tmp_path, dtype, shape):
    rng = random.Random(f"{dtype}{shape}")
    size = math.prod(shape) * numpy.dtype(dtype).itemsize
    whole = numpy.frombuffer(rng.randbytes(size), dtype).reshape(shape)
    path = write(tmp_path / "c", random_boxes(rng, whole), files=2, chunk=size // 5 + 1)
    with sionlib.open(path) as container:
        array = container.arrays["a"]
        assert (array.shape, array.dtype, len(array)) == (shape, whole.dtype, len(whole))
        for index in (random_index(rng, shape) for _ in range(100)):
            assert same(array[index], whole[index]), index
        assert same(numpy.asarray(array), whole)


@pytest.mark.parametrize("index", [4, -5, (0, 0), (..., ...), 1.0, "x", True, [0], numpy.arange(2)])
def test_bad_indices_are_refused(tmp_path, index):
    with pytest.raises(IndexError):
        read(write(tmp_path / "c", [share(0, "a", numpy.arange(4))]), index)


@pytest.mark.parametrize("ranks, order", [([0, 1, 2], [0, 1, 2]), ([2, 0, 1], [1, 2, 0]),
                                          ([9, 0, 1], [0, 1, 2])])
def test_task_order_joins_lists_and_settles_overlaps(tmp_path, ranks, order):
    requests = []
    for task, nth in itertools.product(range(3), range(2)):
        values = numpy.array([10 * task + nth])
        requests += [share(task, "list", values), share(task, "list", values[:0]),
                     request("k", task, b"other", 5), box(task, "box", [1], [0], values)]
    with sionlib.open(write(tmp_path / "c", requests, ranks=ranks)) as container:
        assert list(container.arrays) == ["box", "list"]
        assert list(container.arrays["list"]) == [10 * t + nth for t in order for nth in range(2)]
        assert container.arrays["box"][0] == 10 * order[-1] + 1


def test_calls_that_were_stored_together_are_boxes_each(tmp_path):
    whole, edges = numpy.arange(5000), [0, 1, 4, 1000, 2000, 4500, 4501, 5000]
    parts = list(map(slice, edges, edges[1:]))
    path = write(tmp_path / "c", [share(part.start > 1000, "a", whole[part]) for part in parts])
    assert path.read_bytes().count(struct.pack("=Q", DESCRIPTION)) == 3
    with sionlib.open(path) as container:
        assert same(container.arrays["a"][...], whole)
        assert [(box.task, *box.slices) for box in container.arrays["a"].boxes] == [
            (part.start > 1000, part) for part in parts]


def test_only_what_is_asked_is_read(tmp_path, monkeypatch):
    whole = numpy.arange(2.0**21).reshape(256, -1)
    requests = [box(0, "a", whole.shape, [0, 0], whole)]
    sizes = []
    preadv = os.preadv
    monkeypatch.setattr(os, "preadv", lambda *given: sizes.append(preadv(*given)) or sizes[-1])
    for mode, index, limit in [("", numpy.s_[::128], 1 << 20), (",nochecksum", (..., 5), 8192)]:
        path = write(tmp_path / "c", requests, "bw,keyval" + mode, chunk=1 << 25)
        sizes.clear()
        assert same(read(path, index), whole[index])
        assert 0 < sum(sizes) < limit


def test_what_nobody_wrote_is_an_error(tmp_path):
    twice = [box(task, "a", [2**30, 2**20], [0, 0], numpy.ones((2, 2))) for task in range(2)]
    path = write(tmp_path / "c", twice)
    assert read(path, numpy.s_[:2, :2]).sum() == 4
    assert read(path, numpy.s_[5:5]).shape == (0, 2**20)
    for index in numpy.s_[:2, :3], numpy.s_[2, 0], ...:
        with pytest.raises(sionlib.Error, match="nobody wrote"):
            read(path, index)


@pytest.mark.parametrize("dtype", TYPES)
def test_gaps_read_as_the_last_fill_value_of_the_lowest_task(tmp_path, dtype):
    values = numpy.frombuffer(bytes(range(5 * numpy.dtype(dtype).itemsize)), dtype)
    requests = [fill(task, "a", values[nth:nth + 1]) for nth, task in enumerate([2, 2, 0])]
    path = write(tmp_path / "c", requests + [box(1, "a", [2**40], [2**39], values[3:])],
                 ranks=[2, 0, 1])
    assert same(read(path, numpy.s_[2**39 - 1:2**39 + 3]), values[[1, 3, 4, 1]])


@pytest.mark.parametrize("value", [numpy.zeros(1, "f4"), numpy.zeros(2)])
def test_an_unfit_fill_value_spoils_only_the_gaps(tmp_path, value):
    path = write(tmp_path / "c", [box(0, "a", [2], [0], numpy.ones(1)), fill(0, "a", value)])
    assert read(path, 0) == 1
    with pytest.raises(sionlib.Error, match="not one element of its type"):
        read(path)


def with_attribute(version=1, flags=0, code=0x102, count=1, rest=b"a\0_FillValue\0\1\2", cut=None):
    record = struct.pack("<IIiqq", version, flags, code, count, 0) + rest
    return [request("k", 0, record[:cut], ATTRIBUTE), box(0, "a", [2], [0], numpy.ones(1, "i2"))]


def test_a_big_endian_fill_value_is_converted(tmp_path):
    assert list(read(write(tmp_path / "c", with_attribute(flags=2)))) == [1, 0x102]


@pytest.mark.parametrize("change, cause", [
    (dict(version=2), "newer"), (dict(cut=10), "10 bytes"), (dict(code=0x303), "type"),
    (dict(count=2), "another size"), (dict(rest=b"a\0b"), "name"),
    (dict(flags=1, rest=b"a\0_FillValue\0"), "nobody wrote")])
def test_no_attribute_is_trusted(tmp_path, change, cause):
    with pytest.raises(sionlib.Error, match=cause):
        read(write(tmp_path / "c", with_attribute(**change)))


def test_a_box_without_elements_has_no_say(tmp_path):
    idle = [box(0, "a", [7, 7], [0, 0], numpy.zeros((0, 3), "i1")), share(2, "a", numpy.zeros(0))]
    assert same(read(write(tmp_path / "c", idle + [box(1, "a", [2], [0], numpy.ones(2))])),
                numpy.ones(2))
    assert same(read(write(tmp_path / "c", idle), numpy.s_[:0]), numpy.zeros((0, 7), "i1"))


@pytest.mark.parametrize("other", [
    box(1, "a", [2], [0], numpy.zeros(1, "f4")), box(1, "a", [3], [0], numpy.zeros(1)),
    share(1, "a", numpy.zeros(2))], ids=["type", "shape", "list"])
def test_disagreement_spoils_only_that_name(tmp_path, other):
    requests = [box(0, name, [2], [0], numpy.ones(2)) for name in "ab"] + [other]
    with sionlib.open(write(tmp_path / "c", requests)) as container:
        assert "a" in container.arrays and container.arrays["b"][1] == 1
        with pytest.raises(sionlib.Error, match="'a' is .* to task 0, but .* to task 1"):
            container.arrays["a"]
        with pytest.raises(KeyError, match="no array named 'c'"):
            container.arrays["c"]


def forged(version=1, flags=0, code=0x408, ndims=1, rows=(2, 0, 2), name=b"a", data=bytes(16),
           data_key=DATA, cut=None):
    description = struct.pack(f"<IIii{len(rows)}q", version, flags, code, ndims, *rows) + name
    records = [request("k", 0, description[:cut], DESCRIPTION)]
    return records + ([request("k", 0, data, data_key)] if data_key else [])


def test_big_endian_data_is_converted(tmp_path):
    values = numpy.array([1 + 2j, 3 - 4j], "c8")
    path = write(tmp_path / "c", forged(flags=2, data=values.astype(">c8").tobytes()))
    assert same(read(path), values)
    shares = [forged(flags=flags, rows=(0, 0, 2), data=values.astype(order + "c8").tobytes())
              for flags, order in [(3, ">")] * 20 + [(1, "<")] * 20]
    assert same(read(write(tmp_path / "c", sum(shares, []))), numpy.tile(values, 40))


@pytest.mark.parametrize("change, cause", [
    (dict(version=2), "newer"), (dict(cut=10), "10 bytes"), (dict(code=0x303), "type"),
    (dict(code=-2**31), "type"), (dict(ndims=0), "dimensions"), (dict(ndims=9), "dimensions"),
    (dict(ndims=2), "name"), (dict(name=b"a\0"), "name"), (dict(name=b"a" * 1025), "name"),
    (dict(rows=(2, 1, 2)), "not within"), (dict(rows=(2, -1, 2)), "not within"),
    (dict(flags=1, rows=(3, 0, 2)), "a list has"), (dict(flags=1, rows=(0, 0, -2)), "a list has"),
    (dict(data=bytes(8)), "not follow"), (dict(data_key=7), "not follow"),
    (dict(data_key=None), "not follow"), (dict(rows=(2**60, 0, 2)), "bytes or more")])
def test_no_description_is_trusted(tmp_path, change, cause):
    with pytest.raises(sionlib.Error, match=cause):
        read(write(tmp_path / "c", forged(**change)))


@pytest.mark.parametrize("summary", [False, True])
def test_many_shuffled_boxes_of_several_arrays_are_found(tmp_path, summary):
    rng = random.Random(1)
    wholes = {"a": numpy.arange(3600).reshape(60, 60), "other": numpy.arange(2000.0)}
    requests = [box(0, "a", (60, 60), (y, x), wholes["a"][y:y + 1, x:x + 3])
                for y in range(60) for x in range(0, 60, 3)]
    requests += [box(0, "other", [2000], [x], wholes["other"][x:x + 2]) for x in range(0, 2000, 2)]
    rng.shuffle(requests)
    path = write_step(tmp_path, 0, requests) if summary else write(tmp_path / "c", requests,
                                                                   chunk=5000)
    with sionlib.open(path) as container:
        for name, whole in wholes.items():
            for index in (random_index(rng, whole.shape) for _ in range(40)):
                assert same(container.arrays[name][index], whole[index]), index


@pytest.mark.parametrize("chunk", [5000, 10**7])
def test_runs_of_equal_boxes_end_at_any_other_record(tmp_path, chunk):
    rng, whole, requests, start = random.Random(chunk), numpy.arange(60000.0), [], 0
    while start < len(whole):
        size, count = rng.choice([1, 2, 9]), rng.choice([1, 64, 65, 66, 67, 3000])
        for start in range(start, min(start + size * count, len(whole)), size):
            requests.append(box(0, "a", whole.shape, [start], whole[start:start + size]))
        start += size
        requests.append(rng.choice([request("k", 0, b"own", 7), box(0, "bb", [1], [0], whole[:1])]))
    with sionlib.open(write(tmp_path / "c", requests, chunk=chunk)) as container:
        assert same(container.arrays["a"][...], whole)


@pytest.mark.parametrize("dtype", ["u1", "c16", "V3"])
def test_of_many_overlapping_boxes_the_last_counts(tmp_path, dtype):
    rng = random.Random(dtype)
    shape = 9, 20, 40

    def values(extent):
        size = math.prod(extent) * numpy.dtype(dtype).itemsize
        return numpy.frombuffer(rng.randbytes(size), dtype).reshape(extent)

    gap, requests = values([1]), []
    whole, written = numpy.full(shape, gap[0]), numpy.zeros(shape, bool)
    for number in range(600):
        extent = [rng.randint(1, min(size, 30 if number % 50 == 0 else 5)) for size in shape]
        start = [rng.randint(0, size - count) for size, count in zip(shape, extent)]
        where = tuple(slice(first, first + count) for first, count in zip(start, extent))
        whole[where], written[where] = values(extent), True
        requests.append(box(number // 200, "a", shape, start, whole[where]))
    sparse = write(tmp_path / "sparse", requests + [fill(0, "a", gap)], chunk=3000)
    holed = write(tmp_path / "holed", requests, "bw,keyval,nochecksum")
    for index in [..., numpy.s_[3:6, 6:14, 10:30], *(random_index(rng, shape) for _ in range(40))]:
        assert same(read(sparse, index), whole[index]), index
        if written[index].all():
            assert same(read(holed, index), whole[index]), index
        else:
            with pytest.raises(sionlib.Error, match="nobody wrote"):
                read(holed, index)


def test_the_first_damage_in_the_stream_is_named(tmp_path):
    faults = [(forged(data=bytes(8)), "not follow"), (forged(version=2), "newer"),
              (with_attribute(count=2), "another size"), (forged(ndims=9), "dimensions")]
    for (first, cause), (second, _) in itertools.permutations(faults, 2):
        with pytest.raises(sionlib.Error, match=cause):
            read(write(tmp_path / "c", forged() + first + second))


def test_a_damaged_piece_within_a_box_does_not_hide_the_others(tmp_path):
    path = write(tmp_path / "c", [share(0, "b", numpy.full(1000, ord("b"), "u1")),
                                  share(0, "a", numpy.ones(1))])
    patch(path, path.read_bytes().index(b"b" * 256), b"?")
    assert read(path, 0) == 1


def test_a_selection_looks_only_at_the_boxes_near_it(tmp_path, monkeypatch):
    whole = numpy.arange(600).reshape(2, 300)
    path = write(tmp_path / "c", [box(i % 3, "a", whole.shape, (0, i), whole[:, i:i + 1])
                                  for i in range(300)], chunk=1 << 16)
    looks = []
    monkeypatch.setattr("sionlib._assembly.overlap",
                        lambda *sides: looks.append(sides) or overlap(*sides))
    with sionlib.open(path) as container:
        for i in range(300):
            assert (container.arrays["a"][:, i] == whole[:, i]).all()
    assert len(looks) == whole.ndim * 300
