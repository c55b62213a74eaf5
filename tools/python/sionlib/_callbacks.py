"""Python functions that the library calls. ctypes would print their exceptions and go on."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Callback:
    """After an exception in `function`, `handler` gets that and the same arguments."""

    def __init__(self, prototype: Any, function: Callable[..., None],
                 handler: Callable[..., None]) -> None:
        self._prototype, self._function, self._handler = prototype, function, handler

    def pointer(self) -> Any:
        """The caller keeps it for as long as the library may use it."""
        return self._prototype(self._enter)

    def _enter(self, *arguments: Any) -> None:
        try:
            self._function(*arguments)
        except BaseException as exception:
            self._handler(exception, *arguments)


@contextmanager
def handling_signals() -> Iterator[None]:
    """For the time of a call of the library that may use callbacks.

    A signal that comes while the library works raises its exception, such as KeyboardInterrupt, at
    Python's next instruction. That is the first of a callback, before any `try`. Unless this hook
    takes it to the handler, the checkpoint is committed without this rank's part."""
    previous = sys.unraisablehook

    def hook(event: Any) -> None:
        frame = event.exc_traceback and event.exc_traceback.tb_frame
        if frame and frame.f_code is Callback._enter.__code__:
            frame.f_locals["self"]._handler(event.exc_value, *frame.f_locals["arguments"])
        else:
            previous(event)

    if threading.current_thread() is not threading.main_thread():  # which alone has signals
        yield
        return
    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = previous
