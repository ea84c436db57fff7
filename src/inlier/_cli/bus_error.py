"""Ending well when a memory-mapped file is cut short, which the system answers with SIGBUS."""

import ctypes
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock


@contextmanager
def exiting_on_bus_error(message: str, status: int) -> Iterator[None]:
    """The faulting instruction cannot be resumed, so the handler must be called from C, and must never return."""
    if not hasattr(signal, "SIGBUS"):  # Windows lets nobody truncate a mapped file.
        yield
        return
    first_to_fault = Lock()

    def end(_: int) -> None:
        first_to_fault.acquire()
        os.write(2, os.fsencode(f"{message}\n"))
        os._exit(status)

    install = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(("signal", ctypes.CDLL(None)))
    handler = ctypes.CFUNCTYPE(None, ctypes.c_int)(end)
    previous = install(signal.SIGBUS, handler)
    try:
        yield
    finally:
        install(signal.SIGBUS, previous)
