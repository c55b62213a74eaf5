"""How the processor time of the library, the tools and Python grows with what a container holds."""

import resource
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from machine import Machine, Sample, Site, run
from table import Comparison

COUNTS = {"boxes": 100_000, "sparse": 100_000, "columns": 100_000, "arrays": 20_000,
          "keys": 100_000}
NAMES = {"sparse": "sparse boxes"}
FORMS = {"series": "with a summary", "container": "without a summary"}
MOST_GROWTH = 13  # for ten times as many
PYTHON = "Python"
LIBRARY = {"writing": "container", "reading": "read"}  # and the last argument of bench/many

# What follows the container's name. None stands for that name again.
TOOLS: dict[str, list[str | None]] = {
    "siondump": ["-k"], "sionverify": [], "siondiff": [None], "sion2h5": ["out"], "sioncat": [],
    "sionsplit": ["out"], "siondefrag": ["out"], "sionls": []}


def write(machine: Machine, folder: Path, kind: str, count: int, order: str, form: str) -> Path:
    path = folder / f"{kind}-{count}-{order}-{form}"
    if not path.exists():
        run([machine.build / "bench/many", path, kind, str(count), order, form], folder)
    return next(path.glob("*.sion")) if form == "series" else path


def time_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def in_python(machine: Machine, kind: str, path: Path) -> Sample:
    script = Path(__file__).with_name("reader.py").resolve()
    # An installed package is compiled, and the threads of NumPy's BLAS spin when they start.
    settings = {"PYTHONPYCACHEPREFIX": str(machine.scratch / "pycache"),
                "PYTHONDONTWRITEBYTECODE": "", "OPENBLAS_NUM_THREADS": "1"}
    seconds = run([sys.executable, script, path, kind], machine.scratch, settings)
    return {"ms": 1000 * float(seconds)}


def measure(machine: Machine, reader: str, kind: str, container: Path) -> Sample:
    if reader == PYTHON:
        return in_python(machine, kind, container)
    program = machine.build / "tools" / reader
    arguments = [container, *(word or container for word in TOOLS.get(reader, []))]
    if reader in LIBRARY:
        program = machine.build / "bench/many"
        arguments = [container if reader == "reading" else "out", *container.name.split("-")[:3],
                     LIBRARY[reader]]
    with tempfile.TemporaryDirectory(dir=machine.scratch) as folder:
        start = time_of_children()
        run([program, *arguments], Path(folder), stdout=subprocess.DEVNULL)
        return {"ms": 1000 * (time_of_children() - start)}


def race(machine: Machine, kind: str, *runs: tuple[str, Path]) -> list[float]:
    """The milliseconds of each reader for its container."""
    times = machine.in_turn({f"{reader} {path}": partial(measure, machine, reader, kind, path)
                             for reader, path in runs}, 3, min)
    return [times[f"{reader} {path}"]["ms"] for reader, path in runs]


def large_box(machine: Machine, folder: Path) -> list[Comparison]:
    if not (find_spec("h5py") and machine.has("hdf5")):
        return []
    side = round(machine.scaled(300**3) ** (1 / 3))
    path, copy = write(machine, folder, "cube", side, "ordered", "container"), folder / "cube.h5"
    run([machine.build / "tools/sion2h5", path, copy], folder)
    rows = []
    for kind, words in ("planes", "a plane along each axis"), ("points", "1,000 points"):
        ours, theirs = race(machine, kind, (PYTHON, path), (PYTHON, copy))
        rows.append(Comparison(f"Python, {words} of a box of {side}³", "h5py", ours, theirs, "ms"))
    return rows


def steepest_growth(machine: Machine, folder: Path, reader: str) -> Comparison:
    rows = []
    for kind, order in product(COUNTS, ("ordered", "shuffled")):
        count = machine.scaled(COUNTS[kind], 10)
        ours, tenth = race(machine, kind, *(
            (reader, write(machine, folder, kind, each, order, "container"))
            for each in (count, count // 10)))
        rows.append(Comparison(f"{reader}, at worst: {count:,} {order} {NAMES.get(kind, kind)}",
                               f"{MOST_GROWTH} times a tenth", ours, MOST_GROWTH * tenth, "ms", 1))
    return min(rows, key=lambda row: row.ratio)


def growth(machine: Machine, site: Site) -> list[Comparison]:
    """processor time for many boxes, arrays and keys, in the library, the tools and Python"""
    folder = Path(tempfile.mkdtemp(dir=site.folders[0]))
    readers = [*LIBRARY, *(tool for tool in TOOLS if tool != "sion2h5" or machine.has("hdf5"))]
    rows = []
    if find_spec("numpy") and find_spec("crc32c"):
        readers.append(PYTHON)
        count = machine.scaled(COUNTS["boxes"], 10)
        for kind, (form, words) in product(("boxes", "columns"), FORMS.items()):
            path = write(machine, folder, kind, count, "shuffled", form)
            ours, theirs = race(machine, kind, (PYTHON, path), ("sionverify", path))
            rows.append(Comparison(f"Python, a plane of {count:,} {kind}, {words}", "sionverify",
                                   ours, theirs, "ms", 0.5))
        rows += large_box(machine, folder)
    rows += [steepest_growth(machine, folder, reader) for reader in readers]
    shutil.rmtree(folder)
    return rows
