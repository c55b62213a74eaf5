"""The section of the benchmark that runs bench/fortran.f90."""

from functools import partial

from machine import Machine, Sample, Site, run
from table import Comparison

# The work, the way and the section that the program is asked for, and the target.
ROWS = [
    ("bytes", "bytes", "inner", 0.7),
    ("array", "array", "inner", 0.7),
    ("box", "box", "inner", 0.7),
    ("list", "list", "inner", 0.7),
    ("box, every other element", "box", "strided", 0.7),
    ("box, planes reversed", "box", "reversed", None),
]


def fortran(machine: Machine, site: Site) -> list[Comparison]:
    """sections of a Fortran array with halos, against stream I/O"""
    program = machine.build / "bench/fortran"
    if not program.exists():
        return []
    edge = max(2, round(256 * machine.scale**(1 / 3)))

    def measure(way: str, section: str) -> Sample:
        write, read = run([program, way, section, str(edge)], site.folders[0]).split()
        return {"write": float(write) * 1000, "read": float(read) * 1000}

    times = machine.in_turn({f"{each} {section}": partial(measure, each, section)
                             for _, way, section, _ in ROWS for each in (way, "stream")}, 5, min)
    return [Comparison(f"{work}, {phase}", "stream I/O", times[f"{way} {section}"][phase],
                       times[f"stream {section}"][phase], "ms", target)
            for work, way, section, target in ROWS for phase in ("write", "read")]
