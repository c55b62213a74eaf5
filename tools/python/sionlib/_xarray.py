"""The engine "sion" of xarray.open_dataset. Only xarray imports this, through an entry point."""

# The type check does not look into xarray.
# mypy: allow-subclassing-any

import os
from collections.abc import Iterable
from typing import Any, Union

import numpy
import xarray
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from ._array import Array
from ._container import Container

CHUNK_BYTES = 64 << 20


class LazyArray(BackendArray):
    def __init__(self, array: Array) -> None:
        self._array = array
        self.shape = array.shape
        self.dtype = array.dtype

    def __getitem__(self, key: Any) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.BASIC,
                                                  self._read)

    def _read(self, index: tuple[Any, ...]) -> Any:
        return self._array[(*index, ...)]  # an array even if it is one element


class SionBackend(BackendEntrypoint):
    description = "Open the containers of libsion"

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        return (isinstance(filename_or_obj, (str, os.PathLike))
                and os.fsdecode(filename_or_obj).endswith(".sion"))

    def open_dataset(
            self, filename_or_obj: Any, *, drop_variables: Union[str, Iterable[str], None] = None,
            live: bool = False, mask_and_scale: bool = False, decode_times: bool = False,
            decode_timedelta: Any = None, use_cftime: Any = None, concat_characters: bool = True,
            decode_coords: Any = True) -> xarray.Dataset:
        # What changes numbers is off unless asked for. Here `_FillValue` is what unwritten elements
        # read as; it does not mean that written ones are missing, and masks turn integers into
        # floats. Times would be rounded to nanoseconds.
        dropped = {drop_variables} if isinstance(drop_variables, str) else set(drop_variables or ())
        container = Container(os.path.expanduser(os.fsdecode(filename_or_obj)), live)
        arrays = {name: container.arrays[name] for name in container.arrays if name not in dropped}
        axes = name_axes(arrays)
        stored = xarray.Dataset({name: _variable(arrays[name], axes[name]) for name in arrays},
                                attrs=container.attrs)
        dataset: xarray.Dataset = xarray.decode_cf(
            stored, mask_and_scale=mask_and_scale, decode_times=decode_times,
            decode_timedelta=decode_timedelta, use_cftime=use_cftime,
            concat_characters=concat_characters, decode_coords=decode_coords)
        # As with xarray's own engines, a closed dataset opens its files again when it needs them.
        dataset.set_close(container._source.release)
        return dataset


def _variable(array: Array, axes: list[str]) -> xarray.Variable:
    attrs = array.attrs
    if _wished_axes(array):
        del attrs["dimensions"]
    # xarray may mask by it, which takes a number of the array's own type.
    fill = attrs.get("_FillValue")
    if not (isinstance(fill, numpy.number) and fill.dtype == array.dtype):
        attrs.pop("_FillValue", None)
    return xarray.Variable(axes, indexing.LazilyIndexedArray(LazyArray(array)), attrs,
                           {"preferred_chunks": _chunks(array, axes)})


def _chunks(array: Array, axes: list[str]) -> dict[str, int]:
    """Cuts the slowest axes. Without this, `chunks={}` would make one chunk of any array."""
    chunks, size = {}, array.size * array.dtype.itemsize
    for axis, length in zip(axes, array.shape):
        if size > CHUNK_BYTES:
            size //= length
            chunks[axis] = max(1, CHUNK_BYTES // size)
    return chunks


def _wished_axes(array: Array) -> list[str]:
    text = array.attrs.get("dimensions")
    names = text.split() if isinstance(text, str) else []
    return names if len(names) == array.ndim else []


def name_axes(arrays: dict[str, Array]) -> dict[str, list[str]]:
    """In a dataset an axis has one length, and only its coordinate may have the same name."""
    wishes = {name: _wished_axes(array) for name, array in arrays.items()}
    wished = {axis for axes in wishes.values() for axis in axes}
    lengths = {name: len(array) for name, array in arrays.items()
               if array.ndim == 1 and name in wished and wishes[name] in ([], [name])}
    wishes.update({name: [name] for name in lengths})
    taken = wished | set(arrays)

    result: dict[str, list[str]] = {}
    for name, array in arrays.items():
        axes = result[name] = []
        for number, length in enumerate(array.shape):
            axis = wishes[name][number] if wishes[name] else ""
            if (not axis or axis in axes or (axis in arrays and axis not in lengths)
                    or lengths.setdefault(axis, length) != length):
                axis = f"{name}_{axis or f'dim_{number}'}"
                while axis in taken:
                    axis += "_"
                taken.add(axis)
            axes.append(axis)
    return result
