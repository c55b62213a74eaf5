"""sionlib.Run on 3 ranks; or with an argument, one case that needs a job of its own."""

import os
import re
import signal
import sys
from contextlib import contextmanager

import numpy
from mpi4py import MPI
from numpy.testing import assert_array_equal

import sionlib

world = MPI.COMM_WORLD
ROWS = 50


@contextmanager
def raises(kind, cause):
    try:
        yield
    except kind as exception:
        assert re.search(cause, str(exception)), exception
    else:
        raise AssertionError(f"rank {world.rank} has no {kind.__name__}")


def fails_on_all(kind):
    """Rank 1 gets its own exception, and the others hear of it."""
    if world.rank == 1:
        return raises(kind, "")
    return raises(sionlib.Error, kind.__name__)


def raise_on_one(kind):
    if world.rank == 1:
        raise kind("only here")


class Particles:
    def __init__(self, comm, ids):
        self.comm = comm
        self.rows = numpy.zeros(len(ids), [("id", "i8"), ("x", "f8", 3)])
        self.rows["id"], self.rows["x"] = ids, ids[:, None] + [0, .25, .5]
        self.offsets = numpy.concatenate([[0], ids % 3]).cumsum()
        self.links = ids.repeat(ids % 3)

    def owner(self, x):
        return x[:, 0].astype(int) % self.comm.size

    def state(self, io):
        count = io.rows_by_owner("p", self.rows["x"], "x", self.owner)
        if io.restoring:
            self.rows = numpy.zeros(count, self.rows.dtype)
        for name in "id", "x":
            io.column("p", name, self.rows[name])
        self.offsets, self.links = io.ragged_column("p", "links", self.offsets, self.links)


def save_particles(folder):
    ids = numpy.array_split(numpy.arange(ROWS)[::-1], [20, ROWS])[world.rank]  # rank 2 has none
    with sionlib.Run(folder, world) as run:
        run.restore(Particles(world, ids).state)
        assert run.step(1, last=True)


def rows_find_their_owners_on_other_ranks():
    save_particles("owners")
    comm = world.Split(world.rank // 2)
    found = Particles(comm, numpy.arange(0))
    with sionlib.Run("owners", comm) as run:
        assert run.restore(found.state) == 1
    expected = Particles(comm, numpy.arange(comm.rank, ROWS, comm.size)[::-1])
    for name in "rows", "offsets", "links":
        assert_array_equal(getattr(found, name), getattr(expected, name))
    with sionlib.Series("owners").open() as checkpoint:
        assert_array_equal(checkpoint.sets["p"].by_id()["x"][:, 0], range(ROWS))


def each_rank_gets_its_own_entry():
    own, found = "x" * (world.rank * 5 % 10), []
    with sionlib.Run("own", world) as run:
        run.restore(lambda io: found.append(io.per_rank("text", "?" if io.restoring else own)))
        run.step(1, last=True)
        run.restore(lambda io: found.append(io.per_rank("text", "?")))
    assert found == [own, own]


def the_padding_of_a_value_may_differ_between_ranks():
    record = numpy.full(16, world.rank, "u1").view(numpy.dtype("i1,f8", align=True))
    record["f0"] = record["f1"] = 1
    with sionlib.Run("padding", world) as run:
        run.restore(lambda io: io.value("record", record))
        assert run.step(1, last=True)


def an_exception_in_a_save_fails_all(kind, **words):
    folder = f"save-{kind.__name__}"

    def state(io):
        io.value("t", step)
        if step == 2:
            raise_on_one(kind)
        io.rows_by_id("s", [world.rank])
    with fails_on_all(kind), sionlib.Run(folder, world, steps=1, **words) as run:
        run.restore(state)
        for step in 1, 2, 3:
            run.step(step)
    assert step == 2 and sionlib.Series(folder).steps == [1]


def an_exception_in_a_restore_fails_all(kind):
    folder = f"restore-{kind.__name__}"
    save_particles(folder)
    particles = Particles(world, numpy.arange(0))
    with fails_on_all(kind), sionlib.Run(folder, world) as run:
        run.restore(lambda io: (raise_on_one(kind), particles.state(io)))
    particles.owner = lambda x: raise_on_one(kind) or [0] * len(x)
    with fails_on_all(kind), sionlib.Run(folder, world) as run:
        run.restore(particles.state)


def an_exception_in_the_body_fails_all_and_keeps_the_checkpoints(kind):
    for moment in range(5):
        folder = f"body-{kind.__name__}-{moment}"
        with fails_on_all(kind), sionlib.Run(folder, world, steps=2, background=True) as run:
            for step in range(5):
                if step == moment:
                    raise_on_one(kind)
                if step == 0:
                    run.restore(lambda io: io.value("t", 0))
                elif step < 4:
                    run.step(step)
        assert sionlib.Series(folder).steps == ([2] if moment > 2 else [])


def an_interrupt_while_the_ranks_meet_fails_all():
    class Interrupted(MPI.Intracomm):
        countdown = 0

        def Dup(self):
            return Interrupted(super().Dup())

        def Allreduce(self, *arguments):
            super().Allreduce(*arguments)
            Interrupted.countdown -= 1
            if world.rank == 1 and not Interrupted.countdown:
                signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    for Interrupted.countdown in 1, 2, 3:  # at the open, the restore and the step
        with fails_on_all(KeyboardInterrupt), sionlib.Run("meet", Interrupted(world)) as run:
            run.restore(lambda io: io.value("t", 0))
            run.step(1, last=True)


def mistakes_of_one_rank_fail_all():
    with fails_on_all(ValueError):
        sionlib.Run("mistakes", world, keep="1,2" if world.rank == 1 else 1)
    with raises(sionlib.Error, "different words"):
        sionlib.Run("mistakes", world, keep=world.rank + 1)
    with raises(sionlib.Error, "rank 1 has closed"), sionlib.Run("mistakes", world) as run:
        if world.rank != 1:
            run.restore(print)
    with raises(ValueError, "COMM_NULL"):
        sionlib.Run("mistakes", MPI.COMM_NULL)


def strand_the_others(place):
    def fail_before_a_barrier(here):
        if here == place:
            1 / (world.rank - 1)
            world.Barrier()
    with sionlib.Run(place, world, patience=0.1) as run:
        run.restore(lambda io: fail_before_a_barrier("description"))
        fail_before_a_barrier("body")
        run.step(1, last=True)


if sys.argv[1:] == ["other-mpi"]:
    with raises(sionlib.Error, "built for .*libothermpi.so, but mpi4py uses .*libmpi"):
        sionlib.Run("never", world)
    assert not os.path.exists("never")
elif sys.argv[1:]:
    strand_the_others(sys.argv[1])
else:
    rows_find_their_owners_on_other_ranks()
    each_rank_gets_its_own_entry()
    the_padding_of_a_value_may_differ_between_ranks()
    for kind in ZeroDivisionError, KeyboardInterrupt:
        an_exception_in_a_save_fails_all(kind, background=kind is KeyboardInterrupt)
        an_exception_in_a_restore_fails_all(kind)
        an_exception_in_the_body_fails_all_and_keeps_the_checkpoints(kind)
    an_interrupt_while_the_ranks_meet_fails_all()
    mistakes_of_one_rank_fail_all()
