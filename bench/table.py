"""The results, and how they are printed: as Markdown tables, ready for the manual."""

from collections.abc import Sequence
from dataclasses import dataclass

from machine import Sample

KIB = 1 << 10
MIB = 1 << 20
BASELINE = "stdio"

# The speeds of the contenders, by record size.
Sweep = dict[int, dict[str, Sample]]


@dataclass(frozen=True)
class Comparison:
    """Two figures in one unit. The ratio is above 1 where libsion is ahead."""

    work: str
    against: str
    ours: float
    theirs: float
    unit: str
    target: float | None = None

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs if self.unit == "MB/s" else self.theirs / self.ours

    def cells(self) -> list[str]:
        verdict = ""
        if self.target is not None:
            verdict = f"{self.target:g}× {'met' if self.ratio >= self.target else 'MISSED'}"
        return [self.work, self.against, f"{self.ours:,.1f} {self.unit}",
                f"{self.theirs:,.1f} {self.unit}", f"{self.ratio:.2f}×", verdict]


def size_name(size: int) -> str:
    for unit, name in (MIB, "MiB"), (KIB, "KiB"):
        if size >= unit:
            return f"{size / unit:g} {name}"
    return f"{size} B"


def print_table(title: str, head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(head, *rows)]
    print(f"\n{title}\n")
    for row in head, ["-" * width for width in widths], *rows:
        print("|", " | ".join(map(str.ljust, row, widths)), "|", flush=True)


def print_comparisons(title: str, comparisons: Sequence[Comparison]) -> None:
    print_table(title, ["Work", "Against", "Ours", "Theirs", "Ratio", "Target"],
                [comparison.cells() for comparison in comparisons])


def print_sweep(title: str, sweep: Sweep) -> None:
    def cell(speeds: dict[str, Sample], name: str) -> str:
        own, base = speeds[name], speeds[BASELINE]
        if name == BASELINE:
            return f"{own['write'] / 1e6:,.0f} / {own['read'] / 1e6:,.0f} MB/s"
        return " / ".join(f"{own[phase] / base[phase]:#.3g}" for phase in ("write", "read"))

    print_table(title, ["Write / read", *map(size_name, sweep)],
                [[name, *(cell(speeds, name) for speeds in sweep.values())]
                 for name in next(iter(sweep.values()))])
