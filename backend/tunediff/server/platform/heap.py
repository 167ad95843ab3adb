"""Keeping a service's memory small, and its garbage collector out of the way of work."""

import ctypes
import gc
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one_arena() -> None:
    """Call it before any thread starts.

    glibc gives threads heaps of their own, and each grows to its thread's peak. Python's threads
    take turns anyway.
    """
    with suppress(AttributeError):  # Other C libraries have no mallopt.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def settle_heap() -> None:
    """Call it once a service has started up.

    What is loaded by then lives for ever, and walking it stops the process for a fifth of a second.
    """
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)
