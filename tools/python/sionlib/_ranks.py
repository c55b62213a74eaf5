"""How an exception on one rank reaches the others.

All ranks meet before each collective call of the library. A rank that leaves the run comes to that
meeting instead, so the others hear of it before they wait for it in the library. They may also be
waiting for it in an MPI call of the program's own. Nothing but an abort ends that, so a rank with
an exception waits for them only so long.
"""

import os
import sys
import threading
import traceback
from array import array
from typing import Any, Optional

from ._errors import Error

MAX_TEXT = 1000


def in_words(exception: BaseException) -> bytes:
    text = "".join(traceback.format_exception_only(type(exception), exception))
    return " ".join(text.replace("\0", " ").split()).encode(errors="backslashreplace")


class Ranks:
    def __init__(self, comm: Any, patience: Optional[float]) -> None:
        self.rank, self._patience = 0, patience
        self._comm: Any = None  # None if there are no others, or no longer
        self._timer: Optional[threading.Timer] = None
        self._interrupt: Optional[BaseException] = None
        if comm is None:
            return
        mpi: Any = sys.modules.get("mpi4py.MPI")  # an import would start MPI
        if not mpi or not isinstance(comm, mpi.Comm):
            raise TypeError(f"comm is a communicator of mpi4py or None, not {comm!r}")
        self._mpi = mpi
        self._check_running()
        if comm == mpi.COMM_NULL or comm.Is_inter():
            raise ValueError("comm is COMM_NULL or an intercommunicator")
        if comm.size > 1:
            self.rank, self._comm = comm.rank, comm.Dup()
            self._can_abort = mpi.Query_thread() == mpi.THREAD_MULTIPLE

    def _check_running(self) -> None:
        if not self._mpi.Is_initialized() or self._mpi.Is_finalized():
            raise Error("MPI is not running")

    def meet(self, leaves: bool = False,
             exception: Optional[BaseException] = None) -> Optional[Error]:
        """Collective. Gives all ranks an error if any has an exception, or if only some leave."""
        if self._comm is None:
            return None
        self._check_running()
        me = self.rank + 1
        try:
            if exception is not None:
                self.start_waiting(exception)
            failed, leaver, any_stays = self._maxima(
                array("i", [0 if exception is None else me, me * leaves, not leaves]))
        finally:
            self.stop_waiting()
        if failed:
            own = in_words(exception) if exception is not None and failed == me else b""
            text = bytes(self._maxima(array("B", own[:MAX_TEXT].ljust(MAX_TEXT, b"\0"))))
            return Error(f"rank {failed - 1} has failed: "
                         + text.rstrip(b"\0").decode(errors="ignore"))
        if leaver and any_stays:
            return Error(f"rank {leaver - 1} has closed the run, while others went on")
        return None

    def _maxima(self, own: "array[int]") -> "array[int]":
        """They must not all be 0."""
        result = array(own.typecode, [0] * len(own))
        try:
            self._comm.Allreduce(own, result, self._mpi.MAX)
        except BaseException as exception:
            if not any(result):
                raise
            self._interrupt = exception
        return result

    def raise_interrupt(self) -> None:
        """Raises the exception of a signal that came during a meeting. It has been held back, since
        the others count on this rank for the call that follows the meeting."""
        exception, self._interrupt = self._interrupt, None
        if exception is not None:
            raise exception

    def start_waiting(self, exception: BaseException) -> None:
        """Aborts the job, unless stop_waiting is called in time."""
        if self._comm is not None and self._patience is not None and not self._timer:
            self._timer = threading.Timer(self._patience, self._abort, [exception])
            self._timer.daemon = True
            self._timer.start()

    def stop_waiting(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _abort(self, exception: BaseException) -> None:
        try:
            traceback.print_exception(type(exception), exception, exception.__traceback__)
            print(f"sionlib: rank {self.rank} has waited {self._patience} s to tell the others of "
                  "this exception, and aborts the job", file=sys.stderr, flush=True)
            sys.stdout.flush()
        finally:
            if self._comm is not None and self._can_abort:
                self._comm.Abort(1)
            os._exit(1)  # this thread may not call MPI, so the launcher must end the others

    def free(self) -> None:
        comm, self._comm = self._comm, None
        if comm is not None and not self._mpi.Is_finalized():
            comm.Free()
