"""Runs the programs that are measured, on a file system, in turn."""

import json
import os
import random
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

RANKS = 2
TIMEOUT_SECONDS = 600

# Open MPI may run as root, and starts faster if it does not look for networks.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_plm_rsh_agent": "false",
}

# The figures of one run, by name.
Sample = dict[str, float]

# Makes one figure of those of several rounds.
Pick = Callable[[Iterable[float]], float]


class Failure(Exception):
    """A program that was to be measured did not succeed."""


@dataclass(frozen=True)
class Site:
    """A file system, and how much work makes a run on it last a few tenths of a second."""

    name: str
    folders: Sequence[Path]  # the same folder, as each rank reaches it
    share: int  # bytes per rank
    unbuffered_calls: int  # per rank, for a library that passes every call to the system
    remote: bool = False


@dataclass(frozen=True)
class Machine:
    build: Path
    mpiexec: str
    scratch: Path  # on the local disk
    scale: float
    rounds: int | None  # None leaves it to each section
    adios2: Path | None  # where it is installed

    def scaled(self, amount: int, unit: int = 1) -> int:
        """A part of the full amount of work, in whole units."""
        return max(1, round(amount * self.scale / unit)) * unit

    def has(self, library: str) -> bool:
        return f"built_{library}=yes" in (self.build / "tests/config.sh").read_text()

    def with_adios2(self, prefix: Path) -> "Machine":
        """Builds bench/adios2 in the scratch folder, for the MPI that came with ADIOS2."""
        source = Path(__file__).resolve().parent
        build = self.scratch / "adios2"
        (build / "bench").mkdir(parents=True, exist_ok=True)
        run(["cc", "-O2", "-D_GNU_SOURCE", f"-I{source.parent}/include", f"-I{prefix}/include",
             source / "adios2.c", "-o", "bench/adios2", f"-L{prefix}/lib",
             f"-Wl,-rpath,{prefix}/lib", "-ladios2_c_mpi", "-ladios2_c", "-lmpi"], build)
        return replace(self, build=build, mpiexec=shlex.quote(f"{prefix}/bin/mpiexec"))

    def launch(self, site: Site, program: Sequence[str | Path], mca: Mapping[str, str]) -> str:
        """Runs a rank in each of the site's folders, and returns the output."""
        command: list[str | Path] = [*shlex.split(self.mpiexec)]
        for folder in site.folders:
            command += ["-n", "1", "-wdir", folder, *program, ":"]
        settings = {f"OMPI_MCA_{name}": value for name, value in mca.items()}
        return run(command[:-1], self.scratch, MPI_SETTINGS | settings)

    def partest(self, site: Site, options: Sequence[str], mca: Mapping[str, str]) -> Sample:
        """The bytes per second and the standstill of the last phases: `write`, `write_still`."""
        report = json.loads(self.launch(site, [self.build / "tools/partest/partest", "--json",
                                               "--filename=bench", *options], mca))
        sample = {}
        for phase in report.keys() & {"write", "read"}:
            seconds = report[phase]["standstill"]["runs"][-1]
            sample[phase] = report[phase]["bytes"] / seconds
            sample[f"{phase}_still"] = seconds
        return sample

    def in_turn(self, runs: Mapping[str, Callable[[], Sample]], rounds: int,
                pick: Pick) -> dict[str, Sample]:
        """The best figures, as `pick` chooses them, of rounds in each of which everyone runs once.

        On a virtual machine one run can take ten times as long as the next, so medians say little.
        Taking turns spreads the machine's moods evenly over the contenders. The order changes,
        because a run also pays for what the one before it left to the system.
        """
        samples: dict[str, list[Sample]] = {name: [] for name in runs}
        for number in range(self.rounds or rounds):
            for name in random.Random(number).sample(list(runs), len(runs)):
                show_progress(name)
                samples[name].append(runs[name]())
        show_progress("")
        return {name: {figure: pick(sample[figure] for sample in taken) for figure in taken[0]}
                for name, taken in samples.items()}


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def run(command: Sequence[str | Path], folder: Path, settings: Mapping[str, str] | None = None,
        stdout: int = subprocess.PIPE) -> str:
    """Runs a command in a folder, and returns its output."""
    # Unlike subprocess's own timeout, this one lets mpiexec end its ranks.
    words = ["timeout", "--foreground", str(TIMEOUT_SECONDS), *map(str, command)]
    result = subprocess.run(words, cwd=folder, env={**os.environ, **(settings or {})}, text=True,
                            stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE)
    if result.returncode:
        raise Failure(f"{result.stderr}{shlex.join(words)}: exit status {result.returncode}")
    return result.stdout or ""
