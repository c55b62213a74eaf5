"""What only Python has of a series. ../series/states.sh compares it with a restart."""

import errno
import os

import numpy
import pytest
from crc32c import crc32c

import sionlib
from sionlib import _series
from support import patch, share, write_step


def save(folder, *steps):
    for step in steps:
        write_step(folder, step, [share(0, "a", numpy.array([step]))])
    return sionlib.Series(folder)


def write_record(folder, *lines):
    text = "".join(f"{line}\n" for line in ("libsion run 1", *lines)).encode()
    (folder / ".sion-run").write_bytes(text + b"checksum %08x\n" % crc32c(text))


def taken(series, step=None):
    with series.open(step) as container:
        return container.arrays["a"][0]


def before_each_open(monkeypatch, act):
    def container(path):
        act(path)
        return sionlib.Container(path)

    monkeypatch.setattr(_series, "Container", container)


def test_the_steps_that_count_ascend(tmp_path):
    series = save(tmp_path, 30, 10**11, 40, 20)
    write_record(tmp_path, "aside 31 to 40 in 0")
    for foreign in "step-5.sion", "step-0000000005.sion.sion-new", "step-0000000005.sion.bak":
        (tmp_path / foreign).touch()
    os.mkdir(series.path(6))
    assert series.steps == [20, 30, 10**11]
    assert (taken(series), taken(series, 30), taken(series, 40)) == (10**11, 30, 40)


def test_what_is_passed_over_is_told(tmp_path):
    series = save(tmp_path, 30, 10, 20)
    with pytest.warns(sionlib.PassedOverWarning, match="from 30 to 30"):
        assert taken(series) == 20
    write_record(tmp_path)
    patch(series.path(30), 60, b"damage")
    with pytest.warns(sionlib.PassedOverWarning, match="step 30: .*damaged"):
        assert taken(series) == 20
    patch(tmp_path / ".sion-run", 15, b"?")
    with pytest.warns(sionlib.PassedOverWarning) as told:
        assert taken(series) == 20
    assert "the record is damaged" in str(told[0].message)
    for step in series.steps:
        os.truncate(series.path(step), 10)
    with pytest.warns(sionlib.PassedOverWarning), pytest.raises(sionlib.Error, match="none of"):
        series.open()


@pytest.mark.parametrize("code", [errno.EIO, errno.EACCES, errno.ESTALE, errno.EMFILE])
def test_a_failed_read_does_not_fall_back(tmp_path, monkeypatch, code):
    def fail_newest(path):
        if path == series.path(20):
            raise OSError(code, os.strerror(code))

    series = save(tmp_path, 10, 20)
    before_each_open(monkeypatch, fail_newest)
    with pytest.raises(OSError) as raised:
        series.open()
    assert raised.value.errno == code


@pytest.mark.parametrize("pruned", [[20], [10, 20]])
def test_a_stale_listing_is_made_again_without_a_warning(tmp_path, monkeypatch, pruned):
    def go_on(path):
        if path == series.path(20):
            save(tmp_path, 30)
            for step in pruned:
                os.remove(series.path(step))

    series = save(tmp_path, 10, 20)
    before_each_open(monkeypatch, go_on)
    assert taken(series) == 30


def test_an_archived_file_has_no_say_in_the_adoption(tmp_path, monkeypatch):
    def stat_as_archived(path, **options):
        status = real_stat(path, **options)
        return (os.stat_result((*status[:6], 2 << 20, *status[7:]), {"st_blocks": 1})
                if path == series.path(10) else status)

    series, real_stat = save(tmp_path, 20, 10), os.stat
    assert series.steps == [10]
    monkeypatch.setattr(os, "stat", stat_as_archived)
    assert series.steps == [10, 20]
