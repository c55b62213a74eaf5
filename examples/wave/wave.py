"""A wave on a drum's skin, whose rows are shared among the ranks. It restarts on any number.

    mpirun -n 4 python3 wave.py FOLDER STEPS INTERVAL
"""

import sys

import numpy
from mpi4py import MPI

import sionlib

NY, NX = 90, 120
COURANT = 0.5  # cells that the wave travels in a step

comm = MPI.COMM_WORLD


class Drum:
    """This rank's rows at two times. Around them lies a halo, which is 0 at the drum's rim."""

    def __init__(self) -> None:
        self.first, end = (NY * rank // comm.size for rank in (comm.rank, comm.rank + 1))
        y, x = numpy.mgrid[self.first:end, :NX]
        self.now = numpy.pad(numpy.maximum(0, 1 - ((x - 50)**2 + (y - 40)**2) / 64)**2, 1)
        self.before = self.now.copy()
        self.time = 0.0

    def state(self, io: sionlib.State) -> None:
        """Both saves and restores."""
        io.expect("courant", COURANT)
        io.field("height", self.now, shape=(NY, NX), start=(self.first, 0), halo=1)
        io.field("height_before", self.before, shape=(NY, NX), start=(self.first, 0), halo=1)
        self.time = io.value("time", self.time)

    def advance(self) -> None:
        u = self.now
        above = comm.rank - 1 if comm.rank > 0 else MPI.PROC_NULL
        below = comm.rank + 1 if comm.rank < comm.size - 1 else MPI.PROC_NULL
        comm.Sendrecv(u[1], above, recvbuf=u[-1], source=below)
        comm.Sendrecv(u[-2], below, recvbuf=u[0], source=above)
        inside = u[1:-1, 1:-1]
        bend = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * inside
        self.before[1:-1, 1:-1] = 2 * inside - self.before[1:-1, 1:-1] + COURANT**2 * bend
        self.now, self.before = self.before, self.now
        self.time += COURANT


def solve(folder: str, last: int, interval: int) -> None:
    drum = Drum()
    with sionlib.Run(folder, comm, steps=interval) as run:
        step = run.restore(drum.state)
        if step and comm.rank == 0:
            print(f"resuming after step {step} on {comm.size} ranks")
        while step < last:
            drum.advance()
            step += 1
            if run.step(step, last=step == last):
                break

    peak = comm.reduce(drum.now[1:-1].max(), MPI.MAX)
    if comm.rank == 0:
        print(f"step {step}: at time {drum.time} the highest crest is {peak}")


if __name__ == "__main__":
    if len(sys.argv) != 4 or not all(text.isdecimal() and int(text) for text in sys.argv[2:]):
        sys.exit("usage: wave.py FOLDER STEPS INTERVAL" if comm.rank == 0 else 1)
    if comm.size > NY:
        sys.exit(f"wave.py has rows for only {NY} ranks" if comm.rank == 0 else 1)
    solve(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
