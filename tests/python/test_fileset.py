"""Python finds the same files as the library: through links, and before and after commits."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import sionlib
from sionlib import _files
from support import CORPUS, read_streams, request, write

OLD, NEW = [b"old 0", b"old 1", b"old 2"], [b"new 0", b"new 1", b"new 2"]
SAMPLES = CORPUS.parent / "samples/47c59ca"
TOOLS = Path(os.environ["top_builddir"], "tools")


def write_three(path, data, mode="bw,atomic"):
    return write(path, [request("w", *item) for item in enumerate(data)], mode, files=3)


def repair(path):
    subprocess.run([TOOLS / "sionrepair", path], check=True, timeout=60)


def sample(name, tmp_path):
    folder = shutil.copytree(SAMPLES / name, tmp_path / "sample", copy_function=shutil.copyfile)
    folder.chmod(0o700)
    return folder / "state.sion"


def test_later_files_are_sought_beside_the_name_and_beside_the_target(tmp_path):
    (tmp_path / "far").mkdir()
    write_three(tmp_path / "far/c", NEW)
    link = tmp_path / "latest"
    link.symlink_to("far/c")
    assert read_streams(link) == NEW
    os.rename(tmp_path / "far/c.000001", f"{link}.000001")
    assert read_streams(link) == NEW
    os.rename(f"{write_three(tmp_path / 'other', OLD)}.000002", f"{link}.000002")
    assert read_streams(link) == NEW


def test_a_pending_file_lies_beside_the_target_of_its_own_link(tmp_path):
    path = write_three(tmp_path / "c", NEW)
    os.rename(f"{path}.000001", tmp_path / "far.sion-new")
    os.symlink("far", f"{path}.000001")
    assert read_streams(path) == NEW


def test_an_uncommitted_container_opens_only_by_its_pending_name(tmp_path):
    path = write_three(tmp_path / "c", NEW)
    for file in list(tmp_path.iterdir()):
        file.rename(f"{file}.sion-new")
    with pytest.raises(FileNotFoundError, match="not been committed"):
        sionlib.open(path)
    assert read_streams(f"{path}.sion-new") == NEW


def test_a_pending_file_never_counts_without_an_identity(tmp_path):
    for file in CORPUS.glob("multi-3.sion*"):
        shutil.copyfile(file, tmp_path / file.name.replace("000001", "000001.sion-new"))
    with pytest.raises(FileNotFoundError, match="000001"):
        sionlib.open(tmp_path / "multi-3.sion")


def test_an_open_that_a_commit_overtakes_gets_the_new_container(tmp_path, monkeypatch):
    path = write_three(tmp_path / "c", OLD)
    decode = _files.decode_mapping

    def commit_after_file_0(*arguments):
        monkeypatch.undo()
        write_three(path, NEW)
        return decode(*arguments)

    monkeypatch.setattr(_files, "decode_mapping", commit_after_file_0)
    assert read_streams(path) == NEW


def test_a_file_is_reopened_by_its_identity(tmp_path, monkeypatch):
    monkeypatch.setattr("sionlib._descriptors.MOST_KEPT", 1)
    path = write_three(tmp_path / "c", OLD)
    os.rename(f"{path}.000001", f"{path}.000001.sion-new")
    monkeypatch.chdir(tmp_path)
    with sionlib.open("c") as container:
        monkeypatch.chdir("/")
        repair(path)
        assert container.streams[1].read() == OLD[1]
        # Neither the inode, the size nor the time gives this one away.
        before = os.stat(f"{path}.000002")
        shutil.copyfile(f"{write_three(tmp_path / 'd', NEW)}.000002", f"{path}.000002")
        os.utime(f"{path}.000002", ns=(before.st_atime_ns, before.st_mtime_ns))
        with pytest.raises(sionlib.Error, match="has changed"):
            container.streams[2].read()


def test_a_repair_shows(tmp_path):
    path = sample("unclosed", tmp_path)
    with pytest.raises(sionlib.DamageError, match="sionrepair"):
        sionlib.open(path)
    repair(path)
    with sionlib.open(path) as repaired, sionlib.open(write_three(tmp_path / "c", NEW)) as closed:
        assert repaired.repaired and not closed.repaired


@pytest.mark.parametrize("released", [False, True])
def test_the_advice_for_a_lost_file_works(tmp_path, released):
    path = sample("buddy-1", tmp_path)
    if not released:  # the stamp tells of the second copy
        path = write_three(tmp_path / "c", NEW, "bw,buddy=2")
        os.remove(f"{path}_BUDDY_00.000001")
    data = read_streams(path)
    os.remove(f"{path}.000001")
    with pytest.raises(FileNotFoundError, match="sionrepair can rebuild"):
        sionlib.open(path)
    repair(path)
    assert read_streams(path) == data

    for file in path.parent.glob("*.000001"):
        file.unlink()
    with pytest.raises(FileNotFoundError) as caught:
        sionlib.open(path)
    assert "sionrepair" not in str(caught.value)


@pytest.mark.parametrize("name, lost, advice", [
    ("../parity-1", "", "parity"), ("../parity-1", ".000002", "parity"), ("buddy-1", "", "buddy")])
def test_the_advice_knows_parity_and_a_lost_first_file(tmp_path, name, lost, advice):
    path = sample(name, tmp_path)
    data = read_streams(path)
    os.remove(f"{path}{lost}")
    with pytest.raises(FileNotFoundError, match=f"it has (a )?{advice}.*sionrepair can rebuild"):
        sionlib.open(path)
    repair(path)
    assert read_streams(path) == data


def test_a_name_may_be_too_long_to_have_a_pending_one(tmp_path):
    write_three(tmp_path / "c", NEW)
    for file in list(tmp_path.iterdir()):
        file.rename(tmp_path / ("n" * 245 + file.name))
    for live in False, True:
        assert read_streams(tmp_path / ("n" * 245 + "c"), live) == NEW
