"""Keeping Python's garbage collector out of the way of requests and jobs."""

import gc


def settle_heap() -> None:
    """Call it once a service has started up.

    What is loaded by then lives for ever, and walking it stops the process for a fifth of a second.
    """
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)
