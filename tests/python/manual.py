"""manual.py PAGE: runs the page's listings in one process, and checks what they have written."""

import importlib.util
import re
import sys
from pathlib import Path

import h5py
import numpy
from numpy.testing import assert_array_equal

import sionlib

INITIAL = numpy.arange(15000.).reshape(100, 150)
with h5py.File("initial.h5", "w") as file:
    file["u"] = INITIAL

page = {}
for listing in re.findall(r"^```python\n(.*?)^```", Path(sys.argv[1]).read_text(), re.M | re.S):
    optional = re.match(r"import (dask|xarray)", listing)
    if optional and not importlib.util.find_spec(optional[1]):
        print(f"skipped: the listing that needs {optional[1]}")
    else:
        exec(listing, page)

for folder, step, time, u in [("run", 40, 20, 40), ("seeded", 0, 0, INITIAL),
                              ("mended", 40, 19.5, 40)]:
    assert sionlib.Series(folder).steps == [step]
    with sionlib.Series(folder).open() as checkpoint:
        assert checkpoint.attrs == {"time": time}
        assert_array_equal(checkpoint.arrays["u"][...], u)

page["x"] = points = INITIAL[:4, :3] / 1000
with sionlib.Run("particles") as run:
    run.restore(page["particles"])
    run.step(1, last=True)
    page["x"] = points[:0]
    run.restore(page["particles"])
assert_array_equal(page["x"], points)
