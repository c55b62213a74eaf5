"""Measures libsion beside what one would use instead. Start it in the build folder."""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from machine import RANKS, Failure, Machine, Site
from sections import COMPARISONS, sweep
from table import MIB, print_comparisons, print_sweep

WITH_GLUSTERFS = Path(__file__).resolve().parent.parent / "tests/bin/with-glusterfs"
SITES = {"local", "glusterfs"}
SECTIONS = {section.__name__: (section.__doc__, sites)
            for section, sites in [*COMPARISONS, (sweep, SITES)]}


def positive(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise ValueError
    return float(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="sections:\n" + "\n".join(f"  {name:<19}{summary}"
                                         for name, (summary, _) in SECTIONS.items()))
    parser.add_argument("sections", nargs="*", metavar="SECTION",
                        help="default: all; NAME includes NAME_PART")
    parser.add_argument("--site", choices=sorted(SITES), help="default: both")
    parser.add_argument("--quick", action="store_true", help="the same as --scale=0.25 --rounds=3")
    parser.add_argument("--scale", type=positive, help="multiplies the amount of data")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), metavar="N",
                        help="runs behind each figure (default: 3 to 7, by section)")
    parser.add_argument("--folder", type=Path, default=Path(),
                        help="where the local site is (default: here)")
    parser.add_argument("--chart", type=Path, default=Path("bench/performance.svg"),
                        help="where the sweep is drawn (default: %(default)s)")
    parser.add_argument("--adios2", type=Path, metavar="PREFIX",
                        help="an installation of ADIOS2 with its Open MPI, as from conda-forge")
    parser.add_argument("--mpiexec", default="mpiexec", help="Open MPI's launcher")
    arguments = parser.parse_intermixed_args()
    for name in set(arguments.sections) - SECTIONS.keys():
        parser.error(f"there is no section '{name}'")
    asked = arguments.sections or SECTIONS
    arguments.sections = [name for name in SECTIONS if name in asked or name.split("_")[0] in asked]
    arguments.sites = {site for name in arguments.sections for site in SECTIONS[name][1]
                       if arguments.site in (None, site)}
    if not arguments.sites:
        parser.error(f"none of these sections runs on the site '{arguments.site}'")
    return arguments


def provide_glusterfs() -> bool:
    """Starts this program anew beside a GlusterFS volume, unless it already runs there."""
    if "GLUSTER" in os.environ:
        return True
    if os.geteuid() != 0 or not shutil.which("glusterfsd"):
        print("GlusterFS is left out: it needs root, glusterfs-server and glusterfs-client.")
        return False
    os.execv(WITH_GLUSTERFS, [str(WITH_GLUSTERFS), str(RANKS), *sys.orig_argv])


def glusterfs_site() -> Site:
    clients = [Path(os.environ["GLUSTER"], str(rank)) for rank in range(RANKS)]
    return Site("glusterfs", clients, share=64 * MIB, unbuffered_calls=2_048, remote=True)


def measure(machine: Machine, sites: list[Site], arguments: argparse.Namespace) -> None:
    for section, names in COMPARISONS:
        for site in sites:
            if section.__name__ in arguments.sections and site.name in names:
                print_comparisons(f"{site.name}: {section.__doc__}", section(machine, site))

    if sweep.__name__ in arguments.sections and sites:
        import chart  # Only this section needs matplotlib.
        sweeps = {}
        for site in sites:
            sweeps[site.name] = sweep(machine, site)
            print_sweep(f"{site.name}: speed relative to stdio with a file per process",
                        sweeps[site.name])
        chart.draw(sweeps, arguments.chart)
        print(f"\nThe chart is in {arguments.chart}.")


def main() -> None:
    arguments = parse_arguments()
    remote = [glusterfs_site()] if "glusterfs" in arguments.sites and provide_glusterfs() else []
    with tempfile.TemporaryDirectory(prefix="bench.", dir=arguments.folder) as folder:
        scratch = Path(folder).resolve()
        local = Site("local", [scratch] * RANKS, share=256 * MIB, unbuffered_calls=65_536)
        machine = Machine(Path.cwd(), arguments.mpiexec, scratch,
                          scale=arguments.scale or (0.25 if arguments.quick else 1),
                          rounds=arguments.rounds or (3 if arguments.quick else None),
                          adios2=arguments.adios2 and arguments.adios2.resolve())
        measure(machine, [site for site in (local, *remote) if site.name in arguments.sites],
                arguments)


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as error:
        sys.exit(f"bench: {error}")
