"""What is measured, against what, and the speeds that libsion is meant to reach."""

import os
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from fortran import fortran
from growth import growth
from machine import RANKS, Machine, Sample, Site, run
from table import BASELINE, KIB, MIB, Comparison, Sweep, size_name

RECORD_SIZES = (64, 4 * KIB, 256 * KIB, 4 * MIB, 16 * MIB)
MEMORY_LIMIT_MIB = 32


@dataclass(frozen=True)
class Contender:
    name: str
    options: Sequence[str]  # of partest
    mca: dict[str, str] = field(default_factory=dict)  # parameters of Open MPI
    buffered: bool = True

    def varied(self, detail: str, *options: str) -> "Contender":
        return replace(self, name=f"{self.name}, {detail}", options=[*self.options, *options])


def both_ways(name: str, test_type: int, implementation: str) -> list[Contender]:
    """With independent and with collective calls; an expert would try both."""
    independent = Contender(name, [f"--testtype={test_type}"], {"io": implementation}, False)
    return [independent, independent.varied("collective", "--collwrite", "--collread")]


STDIO = Contender(BASELINE, ["--testtype=3"])
SION = Contender("libsion", ["--chunksize=-1", "--fsblksize=-1"])
SION_FILEPTR = SION.varied("FILE *", "--fileptr")
SION_TWO_FILES = SION.varied("two files", "--numfiles=2")
MPI_IO = both_ways("OMPIO", 2, "ompio") + both_ways("ROMIO", 2, "romio321")


def hdf5(machine: Machine) -> list[Contender]:
    return both_ways("HDF5", 4, "ompio") if machine.has("hdf5") else []


def race(machine: Machine, site: Site, record: int, contenders: Sequence[Contender], rounds: int,
         *options: str) -> dict[str, Sample]:
    """Every rank writes its share in records of one size, and reads and verifies one."""
    # Remotely, a rank reads the other's share, which its client has not cached. Locally, runs are
    # so short that loading libraries and touching fresh memory would show, so the second counts.
    setting = "--taskoffset=1" if site.remote else "--repeat=2"

    def measure(contender: Contender) -> Sample:
        share = site.share
        if not contender.buffered:
            share = min(share, record * site.unbuffered_calls)
        return machine.partest(site, [
            f"--bufsize={record}", f"--localsize={machine.scaled(share, record)}",
            setting, "--unlinkfiles", *contender.options, *options,
        ], contender.mca)

    return machine.in_turn({each.name: partial(measure, each) for each in contenders}, rounds, max)


def compare(speeds: dict[str, Sample], work: str, phase: str, ours: Contender,
            rivals: Sequence[Contender], target: float | None) -> Comparison:
    """Against the fastest of the rivals."""
    best = max((rival.name for rival in rivals), key=lambda name: speeds[name][phase])
    return Comparison(f"{work}, {phase}", best, speeds[ours.name][phase] / 1e6,
                      speeds[best][phase] / 1e6, "MB/s", target)


def small(machine: Machine, site: Site) -> list[Comparison]:
    """64-byte records, with and without the FILE *"""
    speeds = race(machine, site, 64, [STDIO, SION, SION_FILEPTR], 7)
    return [compare(speeds, "64 B", "write", SION, [STDIO], 1.2),
            compare(speeds, "64 B", "read", SION, [STDIO], 1.8),
            compare(speeds, "64 B, FILE * requested", "write", SION_FILEPTR, [STDIO], 0.8),
            compare(speeds, "64 B, FILE * requested", "read", SION_FILEPTR, [STDIO], 0.6)]


def medium(machine: Machine, site: Site) -> list[Comparison]:
    """4 KiB records against MPI-IO"""
    speeds = race(machine, site, 4 * KIB, [SION, *MPI_IO], 5, "--read=0")
    return [compare(speeds, "4 KiB, one file", "write", SION, MPI_IO, 1.8)]


def large(machine: Machine, site: Site) -> list[Comparison]:
    """records of 256 KiB and 4 MiB, in one file and in two"""
    families = [family for family in (MPI_IO, hdf5(machine)) if family]
    rows = []
    for record in 256 * KIB, 4 * MIB:
        rivals = families if record == 4 * MIB else []
        speeds = race(machine, site, record, [STDIO, SION, SION_TWO_FILES, *sum(rivals, [])], 7)
        one, two = (f"{size_name(record)}, {files}" for files in ("one file", "two files"))
        rows += [compare(speeds, one, "write", SION, [STDIO], 0.9),
                 compare(speeds, two, "write", SION_TWO_FILES, [STDIO], 0.9),
                 compare(speeds, one, "read", SION, [STDIO], 0.85),
                 *(compare(speeds, one, "write", SION, each, 1.0) for each in rivals)]
    return rows


def sync(machine: Machine, site: Site) -> list[Comparison]:
    """durable writes, against fsync on a file per process"""
    speeds = race(machine, site, 4 * MIB, [STDIO, SION], 5, "--sync", "--read=0")
    return [compare(speeds, "4 MiB, one file, sync", "write", SION, [STDIO], 1.15)]


def resilience(machine: Machine, site: Site) -> list[Comparison]:
    """what checksums, sync and atomic cost"""
    def with_mode(words: str) -> Contender:
        return SION.varied(words, f"--mode={words}")

    unsummed, durable, atomic = map(with_mode, ("nochecksum", "sync", "atomic"))
    speeds = race(machine, site, 4 * MIB, [SION, unsummed, durable, atomic], 5)
    return [compare(speeds, work, phase, ours, [without], None)
            for work, ours, without, phases in (
                ("checksums", SION, unsummed, ("write", "read")),
                ("sync", durable, SION, ("write",)),
                ("atomic", atomic, durable, ("write",)))
            for phase in phases]


FIELD_PHASES = ("write", "read with the same cut", "read cut along the middle axis",
                "read cut along the last axis")


def time_field(machine: Machine, site: Site, edge: int, way: Contender) -> Sample:
    """The bytes per second of each phase. The way's first option is the program."""
    program, name, *words = way.options
    seconds = machine.launch(site, [machine.build / program, name, str(edge), *words], way.mca)
    return {phase: 8 * edge**3 / float(each) for phase, each in zip(FIELD_PHASES, seconds.split())}


def arrays(machine: Machine, site: Site) -> list[Comparison]:
    """a field with halos, in two files"""
    edge = max(RANKS, round(400 * machine.scale**(1 / 3)))
    ours = Contender("libsion", ["bench/arrays", "box"])
    by_hand = Contender("packing by hand", ["bench/arrays", "packed"])
    rivals = [Contender(f"HDF5, {calls}, {io}", ["bench/arrays", calls], {"io": io})
              for calls in ("independent", "collective") for io in ("ompio", "romio321")
              if machine.has("hdf5")]
    runs = {way.name: partial(time_field, machine, site, edge, way)
            for way in (ours, by_hand, *rivals)}
    adios2 = [Contender(f"ADIOS2, {way}", ["bench/adios2", way])
              for way in ("selection", "packed") if machine.adios2]
    if machine.adios2:
        theirs = machine.with_adios2(machine.adios2)
        runs |= {way.name: partial(time_field, theirs, site, edge, way) for way in adios2}
    speeds = machine.in_turn(runs, 5, max)
    work = size_name(round(8 * edge**3 / MIB) * MIB)
    return [*(compare(speeds, work, phase, ours, [by_hand], target)
              for phase, target in zip(FIELD_PHASES, (1.25, 1.25, 1.1, 1.1))),
            *(compare(speeds, work, phase, ours, peers, target)
              for peers, target in ((rivals, 1.0), (adios2, None)) if peers
              for phase in FIELD_PHASES)]


def compression(machine: Machine, site: Site) -> list[Comparison]:
    """a field of rising whole numbers, compressed and not"""
    edge = max(RANKS, round(256 * machine.scale**(1 / 3)))
    plain = Contender("uncompressed", ["bench/arrays", "box"])
    ways = [Contender(f"compress={codec}", [*plain.options, f"compress={codec}"])
            for codec in ("lz4", "zstd") if machine.has("blosc")]
    speeds = machine.in_turn({way.name: partial(time_field, machine, site, edge, way)
                              for way in (plain, *ways)}, 5, max)
    return [compare(speeds, way.name, phase, way, [plain],
                    1.5 if site.remote and way is ways[0] and phase == "write" else None)
            for way in ways for phase in FIELD_PHASES[:2]]


def write_and_read(machine: Machine, site: Site, size: int, *program: str) -> Sample:
    """For a program in bench/ that prints two times. Ranks that wait give up their core."""
    seconds = machine.launch(site, [machine.build / "bench" / program[0], *program[1:]],
                             {"mpi_yield_when_idle": "1", "hwloc_base_binding_policy": "none"})
    return {phase: size * len(site.folders) / float(each)
            for phase, each in zip(("write", "read"), seconds.split())}


def race_on_nodes(machine: Machine, site: Site,
                  ways: dict[str, Sequence[str]], program: str = "nodes") -> dict[str, Sample]:
    """Each way is the program's arguments that follow the size."""
    size = machine.scaled(64 * MIB)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        nodes = replace(site, folders=[Path(tempfile.mkdtemp(dir=memory)) for _ in range(4)])
        return machine.in_turn({name: partial(write_and_read, machine, nodes, size, program,
                                              str(size), *arguments)
                                for name, arguments in ways.items()}, 7, max)


def redundancy(machine: Machine, site: Site) -> list[Comparison]:
    """4 ranks of 64 MiB with a tmpfs folder each, against no protection"""
    targets = {"buddy": (0.37, 0.5), "parity=1": (0.52, 0.5), "parity=2": (0.31, None)}
    speeds = race_on_nodes(machine, site,
                           {words or "unprotected": [words] for words in ("", *targets)})
    plain = speeds["unprotected"]
    return [Comparison(f"{words}, {work}", "unprotected", speeds[words][phase] / 1e6,
                       plain[phase] / 1e6, "MB/s", target)
            for words in targets
            for phase, work, target in zip(plain, ("write", "restart with one folder lost"),
                                           targets[words])]


def redundancy_series(machine: Machine, site: Site) -> list[Comparison]:
    """a series' restart, 4 ranks of 64 MiB with a tmpfs folder each"""
    cases = {f"{words}, restart with {loss}": ([words, state], target)
             for words, if_lost in (("buddy", 0.45), ("parity=1", 0.45), ("parity=2", None))
             for loss, state, target in (("nothing lost", "whole", 0.85),
                                         ("one folder lost", "lost", if_lost))}
    speeds = race_on_nodes(machine, site, {"unprotected": ["", "whole"],
                                           **{name: way for name, (way, _) in cases.items()}})
    return [Comparison(f"series, {name}", "unprotected", speeds[name]["read"] / 1e6,
                       speeds["unprotected"]["read"] / 1e6, "MB/s", target)
            for name, (_, target) in cases.items()]


def redundancy_bare(machine: Machine, site: Site) -> list[Comparison]:
    """the limit of those: bare loops of system calls and MPI, without libsion"""
    speeds = race_on_nodes(machine, site, {way: [way] for way in ("plain", "protected")},
                           "bare-nodes")
    return [Comparison(work, "unprotected", speeds["protected"][phase] / 1e6,
                       speeds["plain"][phase] / 1e6, "MB/s")
            for phase, work in (("write", "write with one parity file"),
                                ("read", "read after copying two files to one rank"))]


def bare(machine: Machine, site: Site) -> list[Comparison]:
    """the limit: bare loops of system calls, without libsion"""
    rows = []
    for record in 256 * KIB, 4 * MIB:
        size = machine.scaled(site.share, record)
        speeds = machine.in_turn({f"{files} {sums}": partial(
            write_and_read, machine, site, size, "bare", files, sums, str(record), str(size))
            for files, sums in (("own", "plain"), ("own", "summed"), ("shared", "plain"))}, 7, max)
        rows += [Comparison(f"{size_name(record)}, {work}, {phase}", "a file each, no checksums",
                            speeds[name][phase] / 1e6, speeds["own plain"][phase] / 1e6, "MB/s")
                 for work, name, phase in (("one file", "shared plain", "write"),
                                           ("checksums", "own summed", "write"),
                                           ("checksums", "own summed", "read"))]
    return rows


def streams(machine: Machine, site: Site) -> list[Comparison]:
    """10,000 streams of 4 KiB from one process"""
    count = machine.scaled(10_000)

    def measure(*block_size: str) -> Sample:
        # The folders stay until the end: removing them through GlusterFS takes long.
        folder = Path(tempfile.mkdtemp(dir=site.folders[0]))
        seconds = run([machine.build / "bench/streams", str(count), *block_size], folder)
        return {"ms": float(seconds) * 1000}

    times = machine.in_turn({"files": measure, "detected": partial(measure, "0"),
                             "4 KiB": partial(measure, "4096")}, 3, min)
    return [Comparison(f"{count:,} streams, {blocks} blocks", "a file each", times[blocks]["ms"],
                       times["files"]["ms"], "ms", target if site.remote else None)
            for blocks, target in (("detected", 25), ("4 KiB", 120))]


def milliseconds(phases: Iterable[str], seconds: str) -> Sample:
    return {phase: float(each) * 1000 for phase, each in zip(phases, seconds.split())}


def pieces(machine: Machine, site: Site) -> list[Comparison]:
    """many small pieces from one process: lists, keys, thin boxes and commits"""
    def measure(*arguments: str) -> Sample:
        with tempfile.TemporaryDirectory(dir=site.folders[0]) as folder:
            seconds = run([machine.build / "bench/pieces", *arguments], Path(folder))
        return milliseconds(("write", "read"), seconds)

    rows = []
    kinds: list[tuple[str, int, str, str, dict[str, float | None]]] = [
            ("list", 4_000_000, "records of a list, written ten at a time", "stdio",
             {"write": None, "read": 0.5}),
            ("keys", 100_000, "keys in order", "stdio", {"write": 0.4, "read": 0.4}),
            ("thin", 512, "planes in boxes that are 2 wide", "by hand",
             {"write": None, "read": 0.7}),
            ("commits", 300, "checkpoints of 1 KiB", "a synced file each", {"write": None})]
    for kind, full, work, plain, targets in kinds:
        count = machine.scaled(full, 10)
        times = machine.in_turn({way: partial(measure, kind, way, str(count))
                                 for way in ("sion", "plain")}, 7, min)
        rows += [Comparison(f"{count:,} {work}, {phase}", plain, times["sion"][phase],
                            times["plain"][phase], "ms", target)
                 for phase, target in targets.items()]
    return rows


def sets(machine: Machine, site: Site) -> list[Comparison]:
    """sets of 10 million particles of 56 bytes, beside a plain list"""
    phases = {"first save": 0.8, "later save": 0.8, "restore, same partition": 0.8,
              "restore, random partition": 0.5}
    count = machine.scaled(10_000_000, 10)

    def measure(way: str, ids: str, particles: int) -> Sample:
        seconds = machine.launch(site, [machine.build / "bench/rows", way, ids, str(particles)], {})
        shutil.rmtree(site.folders[0] / "rows")
        return milliseconds(phases, seconds)

    kinds = {f"by {way}, {ids} ids": (way, ids) for way in ("id", "owner")
             for ids in ("dense", "sparse")}
    times = machine.in_turn(
        {"list": partial(measure, "list", "dense", count),
         **{name: partial(measure, *kind, count) for name, kind in kinds.items()},
         **{f"{name}, a tenth": partial(measure, *kind, count // 10)
            for name, kind in kinds.items()}},
        5, min)
    return [*(Comparison(f"{name}, {phase}", "a list and MPI_Alltoallv" if "random" in phase else
                         "a list", times[name][phase], times["list"][phase], "ms", target)
              for name in kinds for phase, target in phases.items()),
            *(Comparison(f"{name}, all four", "13 times a tenth of the rows",
                         sum(times[name].values()), 13 * sum(times[f"{name}, a tenth"].values()),
                         "ms", 1) for name in kinds)]


def tools(machine: Machine, site: Site) -> list[Comparison]:
    """the file tools on 1 GiB, against cat and cp"""
    size = machine.scaled(1024 * MIB, RANKS * MIB)
    machine.partest(site, [f"--totalsize={size}", "--bufsize=1M", "--chunksize=16M", "--read=0",
                           "--sync"], {})
    container = site.folders[0] / "bench"

    def measure(program: str | Path, *outputs: str) -> Sample:
        folder = Path(tempfile.mkdtemp(dir=site.folders[0]))
        with open(folder / "stdout", "wb") as stdout:
            start = time.perf_counter()
            run(["time", "--format=%M", "--output=peak", program, container, *outputs], folder,
                stdout=stdout.fileno())
            seconds = time.perf_counter() - start
        peak = int((folder / "peak").read_text()) * KIB
        shutil.rmtree(folder)
        return {"MB/s": size / seconds / 1e6, "MiB": peak / MIB}

    built = machine.build / "tools"
    figures = machine.in_turn({
        "cat": partial(measure, "cat"),
        "sioncat": partial(measure, built / "sioncat"),
        "cp": partial(measure, "cp", "copy"),
        "sionsplit": partial(measure, built / "sionsplit", "part"),
        "siondefrag": partial(measure, built / "siondefrag", "copy"),
    }, 3, max)
    container.unlink()
    return [row for tool, rival in (("sioncat", "cat"), ("sionsplit", "cp"), ("siondefrag", "cp"))
            for row in (Comparison(f"{tool}, {size_name(size)}", rival, figures[tool]["MB/s"],
                                   figures[rival]["MB/s"], "MB/s", 0.8),
                        Comparison(f"{tool}, peak memory", "the limit", figures[tool]["MiB"],
                                   MEMORY_LIMIT_MIB, "MiB", 1))]


def pack(machine: Machine, site: Site) -> list[Comparison]:
    """100,000 files of up to 4 KiB against tar, the start of MPI included"""
    count = machine.scaled(100_000)
    folder = Path(tempfile.mkdtemp(dir=site.folders[0]))
    contents = random.Random(0)
    for number in range(count):
        file = folder / f"in/step{number // 1000:03}/rank{number % 1000:03}.dat"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(contents.randbytes(contents.randint(1, 4 * KIB)))

    def measure(ranks: int, *command: str | Path) -> Sample:
        output = Path(tempfile.mkdtemp(dir=folder))
        os.sync()
        start = time.perf_counter()
        if ranks > 1:
            machine.launch(replace(site, folders=[output] * ranks), command, {})
        else:
            run(command, output)
        seconds = time.perf_counter() - start
        # Extracted files stay until the end: ext4 is slow to make files where some were removed.
        for archive in output.glob("all.*"):
            archive.unlink()
        return {"ms": seconds * 1000}

    sionpack, sionunpack = (machine.build / "tools" / name for name in ("sionpack", "sionunpack"))
    run([sionpack, "in", "all.sion"], folder)
    run(["tar", "-cf", "all.tar", "in"], folder)
    times = machine.in_turn({
        "tar -c": partial(measure, 1, "tar", "-cf", "all.tar", "-C", "..", "in"),
        "sionpack": partial(measure, 1, sionpack, "../in", "all.sion"),
        f"sionpack, {RANKS} ranks": partial(measure, RANKS, sionpack, "../in", "all.sion"),
    }, 5, min) | machine.in_turn({
        "tar -x": partial(measure, 1, "tar", "-xf", "../all.tar", "--no-same-owner"),
        "sionunpack": partial(measure, 1, sionunpack, "../all.sion", "in"),
    }, 3, min)
    shutil.rmtree(folder)
    return [Comparison(f"{count:,} files, {ours}", rival, times[ours]["ms"], times[rival]["ms"],
                       "ms", 1.0)
            for ours, rival in (("sionpack", "tar -c"), (f"sionpack, {RANKS} ranks", "tar -c"),
                                ("sionunpack", "tar -x"))]


def background(machine: Machine, site: Site) -> list[Comparison]:
    """how long a program that computes between 8 MiB writes stands still"""
    stage = machine.scratch / "stage"
    stage.mkdir(exist_ok=True)
    # The read phase verifies the data, and its open waits until a staged copy has arrived.
    options = [*SION.options, "--bufsize=8M", f"--localsize={machine.scaled(96 * MIB, 8 * MIB)}",
               "--compute=0.1", "--taskoffset=1", "--unlinkfiles"]
    # A rank that is bound to one core would share it with its background thread.
    unbound = {"hwloc_base_binding_policy": "none"}
    modes = {"plain": "", "async": "async", "stage": f"stage={stage}"}
    times = machine.in_turn({name: partial(machine.partest, site, [*options, f"--mode={mode}"],
                                           unbound) for name, mode in modes.items()}, 7, min)
    return [Comparison(f"standstill with {name}", "without", times[name]["write_still"] * 1000,
                       times["plain"]["write_still"] * 1000, "ms", target)
            for name, target in (("async", 3), ("stage", 2))]


def time_solver(machine: Machine, site: Site, way: Contender) -> Sample:
    """The median of each line of milliseconds. The way's first option is the program."""
    program, name, *words = way.options
    edge = max(RANKS, round(400 * machine.scale**(1 / 3)))
    steps, cycles = 100 if site.remote else 40, 3
    if name == "server":
        site = replace(site, folders=[*site.folders, site.folders[-1]])
    # A rank that is bound to one core would share it with its background thread.
    output = machine.launch(
        site, [machine.build / program, name, *map(str, (edge, steps, cycles)), *words],
        {"mpi_yield_when_idle": "1", "hwloc_base_binding_policy": "none", **way.mca})
    times = {figure: statistics.median(map(float, each))
             for figure, *each in map(str.split, output.splitlines())}
    # As a difference of long times, the loss is noisy. It cannot be less than the standstill.
    return times | {"lost": max(times["lost"], times["standstill"])}


def solver(machine: Machine, site: Site) -> list[Comparison]:
    """a solver's checkpoints in the steady state, with keep=2"""
    plain = Contender("a series", ["bench/solver", "series"])
    hidden = Contender("background", ["bench/solver", "series", "background"])
    served = Contender("background and a server", ["bench/solver", "server", "background"])
    files = [Contender("a file per process", ["bench/solver", "files"])]
    copy = [Contender("one copy in memory", ["bench/solver", "copy"])]
    parallel_hdf5 = [Contender(f"HDF5, {calls}", ["bench/solver", calls], {"io": "ompio"})
                     for calls in ("independent", "collective") if machine.has("hdf5")]
    adios2, async_write = ([Contender(f"{name}, {way}", ["bench/adios2", way, word])
                            for way in ("selection", "packed") if machine.adios2]
                           for name, word in (("ADIOS2", "sync"), ("ADIOS2 AsyncWrite", "async")))
    runs = {way.name: partial(time_solver, machine, site, way)
            for way in (plain, hidden, served, *files, *copy, *parallel_hdf5)}
    if machine.adios2:
        theirs = machine.with_adios2(machine.adios2)
        runs |= {way.name: partial(time_solver, theirs, site, way) for way in adios2 + async_write}
    # The best of several differences would be the one that the noise has favoured most.
    samples = machine.in_turn(runs, 3, statistics.median)

    def against(figure: str, ours: Contender,
                *peers: tuple[list[Contender], float | None]) -> list[Comparison]:
        work = {"lost": "all time lost", "restart": "cold restart",
                "first-restart": "cold restart, first checkpoint"}.get(figure, figure)
        return [Comparison(f"{ours.name}, {work}", name, samples[ours.name][figure], time, "ms",
                           None if site.remote else target)
                for ways, target in peers if ways
                for time, name in [min((samples[way.name][figure], way.name) for way in ways)]]

    others = (parallel_hdf5, None), (adios2, None)
    return [*against("standstill", hidden, (files, 5), (async_write, 4), (copy, 0.67), *others),
            *against("lost", hidden, (files, 2), (async_write, None)),
            *against("standstill", served, (files, None), (async_write, None)),
            *against("lost", served, (files, None)),
            *against("standstill", plain, (files, 1.3), *others),
            *against("lost", plain, (files, None)),
            *against("restart", plain, (files, 0.95), *others),
            *against("first-restart", plain, (files, None)),
            *against("restart", hidden, (files, 0.95))]


def sweep(machine: Machine, site: Site) -> Sweep:
    """everyone at every record size, and the chart"""
    contenders = [STDIO, SION, SION_FILEPTR, *MPI_IO, *hdf5(machine)]
    brief = replace(site, share=site.share // 2, unbuffered_calls=site.unbuffered_calls // 2)
    return {record: race(machine, brief, record, contenders, 3) for record in RECORD_SIZES}


# Each comparing section, and the sites on which it runs.
COMPARISONS: list[tuple[Callable[[Machine, Site], list[Comparison]], set[str]]] = [
    (small, {"local"}),
    (medium, {"local"}),
    (large, {"local"}),
    (sync, {"local"}),
    (resilience, {"local"}),
    (redundancy, {"local"}),
    (redundancy_series, {"local"}),
    (redundancy_bare, {"local"}),
    (bare, {"local"}),
    (arrays, {"local"}),
    (fortran, {"local"}),
    (compression, {"local", "glusterfs"}),
    (pieces, {"local"}),
    (sets, {"local"}),
    (tools, {"local"}),
    (growth, {"local"}),
    (pack, {"local"}),
    (streams, {"local", "glusterfs"}),
    (background, {"glusterfs"}),
    (solver, {"local", "glusterfs"}),
]
