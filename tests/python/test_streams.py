"""Sound containers: the corpus, and streams as file objects."""

import csv
import hashlib
import io
import os
import random
import resource

import pytest

import sionlib
from support import CORPUS, read_streams, request, write

with open(CORPUS / "manifest.tsv") as table:
    MANIFEST = list(csv.DictReader(table, delimiter="\t"))


@pytest.mark.parametrize("name", sorted({row["container"] for row in MANIFEST}))
def test_the_corpus_reads_as_sionlib_reads_it(name):
    found = {}
    with sionlib.open(CORPUS / name) as container:
        for task, stream in enumerate(container.streams):
            found[str(task), "-"] = stream.read()
            for key in stream.keys() if container.keyval else ():
                found[str(task), str(key)] = b"".join(stream.values(key))
    assert {where: hashlib.sha256(data).hexdigest() for where, data in found.items()} == {
        (row["task"], row["key"]): row["sha256"] for row in MANIFEST if row["container"] == name}


@pytest.mark.filterwarnings("ignore::sionlib.PartWarning")
def test_a_later_file_opens_alone():
    assert read_streams(CORPUS / "multi-3.sion.000002") == read_streams(CORPUS / "multi-3.sion")[4:]


@pytest.mark.parametrize("name, order", [("basic", "little"), ("user-big-endian", "big")])
def test_the_declared_byte_order_is_told(name, order):
    with sionlib.open(CORPUS / f"{name}.sion") as container:
        assert container.byteorder == order


@pytest.mark.parametrize("mode", ["bw", "bw,nochecksum"])
def test_a_stream_behaves_as_a_file(tmp_path, mode):
    rng = random.Random(1)
    writes = [rng.randbytes(rng.randrange(200)) for _ in range(60)]
    path = write(tmp_path / "c", [request(rng.choice("wwf"), 1, data) for data in writes], mode)

    def fill(file, size):
        buffer = bytearray(size)
        return file.readinto(buffer), buffer

    actions = [lambda file, n: file.read(n), lambda file, n: file.readline(), fill,
               lambda file, n: file.seek(n * 12), lambda file, n: file.seek(n, io.SEEK_CUR),
               lambda file, n: file.seek(-n, io.SEEK_END), lambda file, n: file.read()]
    for _ in range(20):
        model = io.BytesIO(b"".join(writes))
        with sionlib.open(path) as container:
            stream = container.streams[1]
            for action in rng.choices(actions, k=50):
                number = rng.randrange(600)
                assert action(stream, number) == action(model, number)
                assert stream.tell() == model.tell()


def test_text_can_be_read_through_a_wrapper(tmp_path):
    with sionlib.open(write(tmp_path / "c", [request("w", 0, b"one\ntwo\n")], "bw")) as container:
        with io.TextIOWrapper(container.streams[0], "ascii") as text:
            assert list(text) == ["one\n", "two\n"]
        assert container.streams[0].read(3) == b"one"


def test_values_keep_their_records_apart(tmp_path):
    records = [(9, b"a" * 700), (2, b""), (9, b"b"), (2, b"")]
    path = write(tmp_path / "c", [request("k", 0, data, key) for key, data in records],
                 ranks=[7, 5])
    with sionlib.open(path) as container:
        stream = container.streams[0]
        assert (stream.rank, stream.size, stream.keys()) == (7, 701 + 4 * 16, [9, 2])
        assert (stream.values(9), stream.values(2)) == ([b"a" * 700, b"b"], [b"", b""])
        assert stream.tell() == 0
        with pytest.raises(KeyError, match="no key 3"):
            stream.values(3)


def test_misuse_is_refused():
    with sionlib.open(CORPUS / "basic.sion") as container:
        stream = container.streams[0]
        with pytest.raises(IndexError, match="no task 3"):
            container.streams[3]
        with pytest.raises(ValueError, match="negative"):
            stream.seek(-1)
        with pytest.raises(io.UnsupportedOperation):
            stream.write(b"x")
        with pytest.raises(sionlib.Error, match="plain streams"):
            stream.keys()
    for late in stream, container.streams[1]:
        with pytest.raises(ValueError, match="closed"):
            late.read()


def test_more_files_than_descriptors(tmp_path):
    data = [b"%d" % task for task in range(250)]
    path = write(tmp_path / "c", [request("w", *item) for item in enumerate(data)], "bw",
                 files=250, ranks=range(250))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, limits[1]))
    try:
        assert read_streams(path) == data
        with sionlib.open(path) as container:
            os.replace(f"{path}.000248", f"{path}.000249")
            with pytest.raises(sionlib.Error, match="has changed"):
                container.streams[249].read()
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
