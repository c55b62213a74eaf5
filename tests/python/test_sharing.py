"""Pickles, threads, forks, and the descriptors that all containers share."""

import multiprocessing
import operator
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import sionlib
from support import request, share, write

WHOLE = numpy.arange(600)


def write_list(path, mode="bw,keyval", values=WHOLE):
    return write(path, [share(task % 3, "a", part) for task, part in
                        enumerate(numpy.split(values, 3))], mode, files=3)


def descriptors():
    return len(os.listdir("/dev/fd"))


def test_pickles_are_small_and_outlast_the_folder_and_the_original(tmp_path, monkeypatch):
    write_list(tmp_path / "c")
    monkeypatch.chdir(tmp_path)
    with sionlib.open("c") as container:
        monkeypatch.chdir("/")
        stream = container.streams[1]
        stream.read(7)
        pickled = pickle.dumps((container, stream, container.arrays["a"]))
        rest = stream.read()
    assert len(pickled) < 500 + len(str(tmp_path))
    pickle.loads(pickled)[0].close()
    container, stream, array = pickle.loads(pickled)
    assert list(container.arrays) == ["a"] and stream.read() == rest and (array[:] == WHOLE).all()


@pytest.mark.parametrize("words", ["", ",atomic", ",nochecksum"])
@pytest.mark.parametrize("was_used", [False, True])
def test_a_replacement_is_noticed_at_the_first_use(tmp_path, words, was_used):
    with sionlib.open(write_list(tmp_path / "c", "bw,keyval" + words)) as container:
        pickled = pickle.dumps(container.arrays["a"])
    if was_used:
        earlier = pickle.loads(pickled)
        assert earlier[1] == 1
    write_list(tmp_path / "c", "bw,keyval" + words, -WHOLE)
    array = pickle.loads(pickled)
    with pytest.raises(sionlib.Error, match="replaced"):
        array[1]


@pytest.mark.parametrize("mode", ["bw,keyval", "bw,keyval,nochecksum"])
def test_a_replacement_in_place_is_noticed_after_a_use(tmp_path, mode):
    path = write_list(tmp_path / "c", mode)
    os.utime(path, (0, 0))  # the next write may come within one tick of the clock
    with sionlib.open(path) as container:
        arrays = container.arrays["a"], pickle.loads(pickle.dumps(container.arrays["a"]))
        assert [array[1] for array in arrays] == [1, 1]
        write_list(path, mode, -WHOLE)
        for array in arrays:
            with pytest.raises(sionlib.Error, match="replaced"):
                array[1]


def test_an_open_container_outlasts_an_append(tmp_path):
    with sionlib.open(write_list(tmp_path / "c")) as container:
        write_list(tmp_path / "c", "ba,keyval")
        assert list(container.arrays["a"][:]) == list(WHOLE)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_other_processes_read_and_report(tmp_path, method):
    path = write_list(tmp_path / "c")
    with sionlib.open(path) as container, multiprocessing.get_context(method).Pool(1) as pool:
        job = operator.getitem, (container.arrays["a"], 599)
        assert pool.apply_async(*job).get(60) == 599
        write_list(path)
        with pytest.raises(sionlib.Error, match="replaced"):
            pool.apply_async(*job).get(60)


def test_threads_read_while_descriptors_are_taken_from_them(tmp_path, monkeypatch):
    monkeypatch.setattr("sionlib._descriptors.MOST_KEPT", 2)
    path, before = write_list(tmp_path / "c"), descriptors()
    containers = [sionlib.open(path) for _ in range(5)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda i: containers[i % 5].arrays["a"][i], WHOLE)) == list(WHOLE)
    assert descriptors() <= before + 2
    for container in containers:
        container.close()
    assert descriptors() <= before
    with pytest.raises(ValueError, match="closed"):
        containers[0].arrays["a"][0]


def test_threads_that_share_a_stream_get_each_byte_once(tmp_path):
    path = write(tmp_path / "c", [request("w", 0, bytes(range(256)))], "bw")
    with sionlib.open(path) as container, ThreadPoolExecutor(4) as pool:
        parts = pool.map(lambda _: container.streams[0].read(1), range(256))
        assert sorted(b"".join(parts)) == list(range(256))
