"""Compressed boxes: those of the C library, and forged ones whose checksums are right."""

import os
import random
import struct
import sys

import numpy
import pytest

import sionlib
from sionlib import _frames
from support import CORPUS, box, request, share, write
from test_arrays import DATA, DESCRIPTION, random_boxes, random_index, read, same

SAMPLE = CORPUS.parent / "samples/compressed-1.sion"
GRID = numpy.arange(1, 300 * 300 + 1, dtype="i4").reshape(300, 300)
RUN = _frames.MAX_RUN

needs_writer = pytest.mark.skipif(os.environ["built_blosc"] != "yes", reason="built without Blosc")
needs_codec = pytest.mark.skipif(not _frames._decompressor("lz4"), reason="no blosc or numcodecs")


@pytest.fixture
def without(monkeypatch):
    """Hides modules for the length of a test."""
    def hide(*modules):
        for module in modules:
            monkeypatch.setitem(sys.modules, module, None)
        _frames._decompressor.cache_clear()

    yield hide
    _frames._decompressor.cache_clear()


@pytest.mark.parametrize("package, other", [("blosc", "numcodecs"), ("numcodecs", "blosc")])
def test_either_package_reads_the_sample(without, package, other):
    pytest.importorskip(package)
    without(other, other + ".blosc")
    with sionlib.open(SAMPLE) as container:
        assert same(container.arrays["lz4"][...], GRID)
        assert same(container.arrays["zstd"][...], GRID)


def test_without_a_package_only_frames_are_refused(without):
    without("blosc", "numcodecs", "numcodecs.blosc")
    with sionlib.open(SAMPLE) as container:
        assert container.arrays["plain"][3, 3] == 16
        assert container.arrays["lz4"].shape == GRID.shape
        with pytest.raises(sionlib.Error, match="compressed-1.sion.*blosc or numcodecs"):
            container.arrays["lz4"][0, 0]


def test_a_package_that_lacks_the_codec_finds_no_damage(without, monkeypatch):
    monkeypatch.setattr(pytest.importorskip("blosc"), "compressor_list", lambda: ["lz4"])
    without("numcodecs", "numcodecs.blosc")
    with sionlib.open(SAMPLE) as container:
        assert same(container.arrays["lz4"][...], GRID)
        with pytest.raises(sionlib.Error, match="compressed with zstd") as raised:
            container.arrays["zstd"][0, 0]
        assert not isinstance(raised.value, sionlib.DamageError)


@needs_writer
@needs_codec
@pytest.mark.parametrize("words, dtype, shape", [
    ("compress=lz4", "f8", (3, 40, 3000)), ("compress=zstd", "V3", (700, 900)),
    ("compress=lz4,endianness=big", "u2", (900000,)), ("compress=zstd", "V300", (50, 100))])
def test_slices_are_those_of_numpy(tmp_path, words, dtype, shape):
    rng = random.Random(dtype)
    size = int(numpy.prod(shape)) * numpy.dtype(dtype).itemsize
    # The last third does not shrink.
    whole = numpy.frombuffer((rng.randbytes(1009) * (size // 1009))[:size - size // 3]
                             + rng.randbytes(size // 3), dtype).reshape(shape)
    path = write(tmp_path / "c", random_boxes(rng, whole), "bw,keyval," + words, chunk=100000)
    with sionlib.open(path) as container:
        array = container.arrays["a"]
        for index in [..., *(random_index(rng, shape) for _ in range(20))]:
            assert same(array[index], whole[index]), index


@needs_writer
@needs_codec
@pytest.mark.parametrize("index, runs", [
    ((5, 7), [5]), (numpy.s_[::8], [0, 8]), (numpy.s_[1:7:2, 3], [1, 3, 5]),
    (numpy.s_[:, ::999], range(16)), (..., range(16))])
def test_only_the_runs_of_a_slice_are_expanded_and_once(tmp_path, monkeypatch, index, runs):
    whole = numpy.arange(2 * RUN, dtype="i8").reshape(16, -1)
    path = write(tmp_path / "c", [box(0, "a", whole.shape, [0, 0], whole)],
                 "bw,keyval,compress=lz4", chunk=1 << 20)
    expanded, expand = [], _frames.Frames._expand
    monkeypatch.setattr(_frames.Frames, "_expand",
                        lambda self, number: expanded.append(number) or expand(self, number))
    assert same(read(path, index), whole[index])
    assert expanded == list(runs)


@needs_writer
@needs_codec
def test_a_list_joins_compressed_and_plain_shares(tmp_path):
    whole = numpy.arange(100003)
    shares = [share(task, "a", part) for task, part in enumerate(numpy.split(whole, [3, 3]))]
    assert same(read(write(tmp_path / "c", shares, "bw,keyval,compress=zstd", chunk=4096)), whole)


def forged(value, errors=(0, 0), size=1000):
    """A list of bytes in one run."""
    description = struct.pack("<IIii3q", 1, 5, 0x201, 1, 0, 0, size) + b"a"
    end = 32 + len(description)
    table = struct.pack("<QQ", end + 16 + len(value) + errors[0], end + errors[1])
    return [request("k", 0, data, key) for key, data in
            [(1, bytes(99)), (_frames.FRAME_KEY, value), (DESCRIPTION, description), (DATA, table)]]


@pytest.mark.parametrize("errors", [(1, 0), (0, 1), (1, 1), (-1, -1), (2**63, 0), (0, 2**63)])
def test_a_table_that_misses_the_record_is_refused(tmp_path, errors):
    assert not read(write(tmp_path / "c", forged(bytes(1000)))).any()
    with pytest.raises(sionlib.DamageError, match="part 0 is unsound"):
        read(write(tmp_path / "c", forged(bytes(1000), errors)))


@pytest.mark.parametrize("at", [4, 8, 12, 16])
@pytest.mark.parametrize("claim", [0, 1001, 2**31 - 1, 2**32 - 1])
def test_a_frame_with_a_wrong_size_or_offset_is_refused(tmp_path, at, claim):
    frame = bytearray(pytest.importorskip("blosc").compress(bytes(1000), 1, cname="lz4"))
    assert not read(write(tmp_path / "c", forged(frame))).any()
    struct.pack_into("<I", frame, at, claim)
    with pytest.raises(sionlib.DamageError, match="part 0 is unsound"):
        read(write(tmp_path / "c", forged(frame)))


@pytest.mark.parametrize("length, size", [(0, 1000), (5, 1000), (1001, 1000), (5, -1), (5, 2**62)])
def test_a_run_or_a_box_of_an_impossible_length_is_refused(tmp_path, length, size):
    with pytest.raises(sionlib.DamageError):
        read(write(tmp_path / "c", forged(bytes(length), size=size)))
