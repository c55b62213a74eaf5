"""Damage gives the package's own exception, and never wrong bytes where there are checksums."""

import fcntl
import os
import shutil
import signal
import struct
import threading
from pathlib import Path

import numpy
import pytest
from crc32c import crc32c

import sionlib
from support import CORPUS, patch, read_streams, request, share, write

DATA = [b"A" * 150, b"B" * 20, b"C" * 70]
FLAG2_AT = 44


def write_sample(path, files=1, data=DATA):
    return write(path, [request("w", *item) for item in enumerate(data)], "bw,continuous", files,
                 chunk=64)


def copy_from_corpus(name, folder):
    for file in CORPUS.glob(name + "*"):
        shutil.copyfile(file, folder / file.name)
    return folder / name


def each_flip(path, bit):
    for at, byte in enumerate(path.read_bytes()):
        patch(path, at, bytes([byte ^ bit]))
        yield at
        patch(path, at, bytes([byte]))


def test_every_flipped_byte_is_noticed_unless_it_is_padding(tmp_path):
    path = write_sample(tmp_path / "c", files=2)
    for file in path, tmp_path / "c.000001":
        raw = file.read_bytes()
        header_size = 1088 + 16 * struct.unpack_from("i", raw, 24)[0]
        table_at, = struct.unpack_from("q", raw, header_size - 8)
        for at in each_flip(file, 0x10):
            if header_size <= at < table_at and not raw[at]:
                assert read_streams(path) == DATA
            else:
                with pytest.raises(sionlib.Error, match=str(path)):
                    read_streams(path)


def test_every_cut_is_noticed(tmp_path):
    path = write_sample(tmp_path / "c")
    for size in reversed(range(path.stat().st_size)):
        os.truncate(path, size)
        with pytest.raises(sionlib.DamageError):
            sionlib.open(path)


def test_damaged_data_leaves_the_rest_readable(tmp_path):
    path = write_sample(tmp_path / "c")
    patch(path, path.read_bytes().index(DATA[0][:64]) + 63, b"?")
    with sionlib.open(path) as container:
        stream = container.streams[0]
        for _ in range(2):
            with pytest.raises(sionlib.DamageError, match="byte 0 of task 0: 64 bytes fail"):
                stream.read(1)
        target = bytearray(64)
        with pytest.raises(sionlib.DamageError):
            stream.readinto(target)
        assert not any(target)
        stream.seek(64)
        assert (stream.read(), container.streams[1].read()) == (DATA[0][64:], DATA[1])


@pytest.mark.parametrize("name", ["keyval-straddle.sion", "big-endian-format3.sion"])
def test_no_number_is_trusted_without_checksums(tmp_path, name):
    path = copy_from_corpus(name, tmp_path)
    refused = 0
    for _ in each_flip(path, 0x81):
        try:
            with sionlib.open(path) as container:
                for stream in container.streams:
                    assert len(stream.read()) == stream.size
                assert not container.arrays
        except sionlib.Error:
            refused += 1
    assert refused > 100


def test_no_number_of_a_trailer_is_trusted_for_its_checksum(tmp_path):
    path = write_sample(tmp_path / "c")
    raw = path.read_bytes()
    start, = struct.unpack_from("q", raw, FLAG2_AT)
    causes = set()
    for at in range(start, len(raw) - 4):
        trailer = bytearray(raw[start:-4])
        trailer[at - start] ^= 0x81
        patch(path, start, trailer + struct.pack("<I", crc32c(trailer)))
        try:
            assert read_streams(path) == DATA
        except sionlib.Error as error:
            causes.add(str(error))
    for cause in "newer sionlib", "section is missing", "lacks its checksums", "miss its data":
        assert any(cause in text for text in causes)


def test_a_record_must_end_within_its_stream(tmp_path):
    path = write(tmp_path / "c", [request("k", 0, b"value", 1)], "bw,keyval,nochecksum")
    patch(path, path.read_bytes().rindex(b"value") - 8, struct.pack("q", 6))
    with sionlib.open(path) as container, pytest.raises(sionlib.DamageError, match="not end"):
        container.streams[0].keys()


def test_what_is_no_closed_container_is_named(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "empty").touch()
    for path, cause in [(CORPUS / "unclosed.sion", "never closed.*sionrepair"),
                        (CORPUS / "manifest.tsv", "not a container"),
                        (tmp_path / "empty", "not a container"),
                        (tmp_path / "pipe", "not a regular file")]:
        with pytest.raises(sionlib.DamageError, match=f"{path.name}: .*{cause}"):
            sionlib.open(path)


def test_missing_and_misplaced_files_are_named(tmp_path):
    path = copy_from_corpus("multi-3.sion", tmp_path)
    os.replace(f"{path}.000002", f"{path}.000001")
    with pytest.raises(sionlib.DamageError, match="000001: this is file 2"):
        sionlib.open(path)
    os.remove(f"{path}.000001")
    with pytest.raises(FileNotFoundError, match="000001"):
        sionlib.open(path)


def test_a_pending_file_counts_only_with_the_identity_of_file_0(tmp_path):
    path, sibling = tmp_path / "c", tmp_path / "c.000001"
    pending = Path(f"{sibling}.sion-new")
    write_sample(path, files=2, data=[b"old"] * 3)
    old = sibling.read_bytes()
    write_sample(path, files=2)
    new = sibling.read_bytes()

    for named, waiting in (old, new), (b"", new), (new, old), (new, new[:100]):
        sibling.write_bytes(named)
        pending.write_bytes(waiting)
        assert read_streams(path) == DATA
    sibling.write_bytes(old)
    pending.write_bytes(old)
    with pytest.raises(sionlib.DamageError, match="000001: the file belongs to another"):
        sionlib.open(path)


def test_a_later_file_is_not_taken_for_the_whole(tmp_path):
    path = write(tmp_path / "c", [share(task, "atoms", numpy.arange(4)) for task in range(3)],
                 files=3)
    with sionlib.open(path) as whole:
        assert not whole.is_part and len(whole.arrays["atoms"]) == 12
    with pytest.warns(sionlib.PartWarning, match="c.000001"):
        part = sionlib.open(f"{path}.000001")
    with part:
        assert part.is_part and len(part.streams) == 1
        with pytest.raises(sionlib.Error, match="only a part"):
            part.arrays["atoms"]


def test_messages_show_names_as_text(tmp_path):
    path = tmp_path / "\x1b[m\x9b"
    path.write_bytes(b"nothing")
    with pytest.raises(sionlib.DamageError) as caught:
        sionlib.open(path)
    assert r"\x1b[m\x9b: not a container" in str(caught.value)


def test_a_leased_file_is_waited_for(tmp_path):
    path = write_sample(tmp_path / "c", files=1)
    with open(path, "r+b") as holder:
        # Not in a handler: if the signal goes to one of NumPy's threads, the open is not woken.
        release = threading.Timer(0.2, fcntl.fcntl, (holder, fcntl.F_SETLEASE, fcntl.F_UNLCK))
        previous = signal.signal(signal.SIGIO, signal.SIG_IGN)
        try:
            try:
                fcntl.fcntl(holder, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            except OSError:
                pytest.skip("the file system has no leases")
            release.start()
            assert read_streams(path) == DATA
            release.join()
        finally:
            signal.signal(signal.SIGIO, previous)
