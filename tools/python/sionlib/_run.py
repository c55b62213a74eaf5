"""A series of checkpoints with a described state: sion_series_restore and sion_series_step."""

import ctypes
import os
import weakref
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import starmap
from signal import Signals
from typing import Any, Optional

from ._callbacks import Callback, handling_signals
from ._errors import Error
from ._library import Describe, c_number, c_text, last_error, library, prepare_open
from ._names import PathName
from ._ranks import Ranks, in_words
from ._state import State


def _words(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, (list, tuple)):
        for each in value:
            yield from _words(name, each)
    elif value is not None:
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, Signals):
            value = value.name
        elif isinstance(value, timedelta):
            value = f"{value // timedelta(milliseconds=1)}ms"
        elif isinstance(value, (bytes, os.PathLike)):
            value = os.fsdecode(value)
        word = f"{name.removesuffix('_')}={value}"
        if "," in word:
            raise ValueError(f"a word cannot have a comma: {word}")
        yield word


class Describer:
    """Calls the describing function for the library, and keeps what comes of it."""

    def __init__(self, ranks: Ranks) -> None:
        self.describe: Optional[Callable[[State], object]] = None
        self._ranks = ranks
        self._state: Optional[State] = None
        self._exception: Optional[BaseException] = None

    def call(self, sid: int, _: object) -> None:
        # The library calls again only after damage, which explains an error but no interrupt.
        if self._exception is not None and not isinstance(self._exception, Exception):
            raise self._exception
        self._ranks.stop_waiting()
        self._exception = None
        self._state = State(sid, self._ranks.rank)
        try:
            assert self.describe is not None
            self.describe(self._state)
        finally:
            self._state._end()

    def abandon(self, exception: BaseException, sid: int, _: object) -> None:
        self._exception = exception
        library().sion_abandon(sid, in_words(exception))
        self._ranks.start_waiting(exception)

    def forget(self) -> None:
        self._state = self._exception = None

    def finish(self, result: int) -> None:
        """After a call of the library that may have used the function."""
        state, exception = self._state, self._exception
        if result < 0 and isinstance(exception, Exception) and state and state._has_failed:
            raise last_error() from exception  # the function has stumbled over what it did not get
        if exception is not None:
            raise exception
        if result < 0:
            raise last_error()
        if state and result:
            state._hand_out()


class Run:
    """The checkpoints in a folder. All calls are collective, and a failure raises on all ranks.

        with sionlib.Run("run", comm, every="30m", keep=3) as run:
            step = run.restore(state)
            while step < last:
                step += 1
                if run.step(step, last=step == last):
                    break

    `comm` is mpi4py's, or None for one process. The other keywords are the words of a series. A
    rank with an exception waits `patience` seconds for the others, and then aborts the job.
    """

    def __init__(self, folder: PathName, comm: Any = None, *, patience: Optional[float] = 10,
                 **words: object) -> None:
        self.restored = False
        self._ranks = Ranks(comm, None if patience is None else float(patience))
        self._describer = Describer(self._ranks)
        self._callback = Callback(Describe, self._describer.call, self._describer.abandon).pointer()
        self._process = os.getpid()
        self._is_in_library = self._has_raised = False
        self._finalizer: Any = None
        self._series: list[int] = []  # its number, while it is open
        try:
            mode = ",".join(word for item in words.items() for word in _words(*item))
            function, arguments = prepare_open(c_text(os.fsdecode(folder)), c_text(mode), comm)
            # An assignment would leave room for an interrupt, and the number would be lost.
            self._together(self._series.extend, starmap(function, [arguments]))
            if self._series == [-1]:
                raise last_error()
        except BaseException as exception:
            if self._series == [-1]:
                self._series.clear()
                self._ranks.free()
            self._leave(exception)
            raise
        if comm is None:  # a forgotten run would keep the next one out of its folder
            self._finalizer = weakref.finalize(self, library().sion_series_close, *self._series)

    def restore(self, describe: Callable[[State], object]) -> int:
        """Restores the newest sound checkpoint and gives its step, or 0 to start afresh.

        It keeps the function, with which `step` saves."""
        self._check_open()
        if not callable(describe):
            raise TypeError(f"a describing function is needed, not {type(describe).__name__}")
        step = ctypes.c_int64()
        self._describer.describe, self.restored = describe, False
        self.restored = self._describe(library().sion_series_restore, self._callback, None, step)
        return step.value

    def step(self, step: int, last: bool = False) -> bool:
        """Saves if a checkpoint is due or the step is the last. True: it has saved; now stop."""
        self._check_open()
        return self._describe(library().sion_series_step, c_number(step), bool(last))

    def close(self) -> None:
        """Waits for what is in the background, and raises if that fails."""
        self._leave(None)

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, kind: object, exception: Optional[BaseException], trace: object) -> None:
        self._leave(exception)

    def _check_idle(self) -> None:
        if self._is_in_library:
            raise Error("a describing function or a second thread cannot restore, save or close")

    def _check_open(self) -> None:
        self._check_idle()
        if not self._series:
            raise Error("the run is closed")
        if self._process != os.getpid():
            raise Error("a forked child cannot use its parent's run")

    def _describe(self, function: Callable[..., int], *arguments: object) -> bool:
        try:
            with handling_signals():
                result = self._together(function, *self._series, *arguments)
            self._has_raised |= result < 0
            self._describer.finish(result)
        finally:
            self._describer.forget()
        return bool(result)

    def _together(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Makes a collective call, unless a rank has left. Then all close the run."""
        if error := self._ranks.meet():
            self._close()
            raise error
        try:
            self._is_in_library = True
            return function(*arguments)
        finally:
            self._is_in_library = False
            self._ranks.stop_waiting()
            self._ranks.raise_interrupt()

    def _leave(self, exception: Optional[BaseException]) -> None:
        if self._process != os.getpid():
            return
        self._check_idle()
        of_others = self._ranks.meet(leaves=True, exception=exception)
        of_close = self._close()
        if exception is None and (error := of_others or of_close):
            raise error

    def _close(self) -> Optional[Error]:
        try:
            if self._finalizer:
                self._finalizer.detach()
            if not self._series:
                return None
            before = last_error()
            if library().sion_series_close(self._series.pop()):
                return None
            # The library repeats the failure of a restore or a step, which has been raised.
            return None if self._has_raised and last_error().args == before.args else last_error()
        finally:
            self._ranks.free()
            self._ranks.raise_interrupt()
