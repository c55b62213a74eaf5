"""Draws the sweep: speed against record size, relative to a file per process."""

from pathlib import Path

from matplotlib.figure import Figure

from table import BASELINE, Sweep, size_name

COLOURS = {"libsion": "#d55e00", "OMPIO": "#0072b2", "ROMIO": "#56b4e9", "HDF5": "#009e73",
           BASELINE: "#555555"}


def draw(sweeps: dict[str, Sweep], path: Path) -> None:
    figure = Figure(figsize=(11, 1 + 3.3 * len(sweeps)), layout="constrained")
    rows = figure.subplots(len(sweeps), 2, squeeze=False, sharey="row")
    for (site, sweep), row in zip(sweeps.items(), rows):
        row[0].set_ylabel("speed relative to stdio, file per process")
        for phase, axes in zip(("write", "read"), row):
            for name in next(iter(sweep.values())):
                family, _, variant = name.partition(", ")
                ratios = [speeds[name][phase] / speeds[BASELINE][phase]
                          for speeds in sweep.values()]
                axes.plot([*map(size_name, sweep)], ratios, "--." if variant else "-o",
                          label=name, markersize=4, color=COLOURS[family],
                          linewidth=2.2 if family == "libsion" else 1.2)
            axes.set(title=f"{site}: {phase}", xlabel="record size", yscale="log")
            axes.yaxis.set_major_formatter("{x:g}×")
            axes.grid(alpha=0.3)
    rows[0][1].legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
    figure.savefig(path)
