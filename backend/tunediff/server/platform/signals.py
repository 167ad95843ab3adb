"""Lets a domain hear of what happens in another, without the other importing it."""

from collections.abc import Callable
from functools import cache
from typing import Generic, ParamSpec

from tunediff.server.platform.discovery import domain_modules

P = ParamSpec("P")


class Signal(Generic[P]):
    """Listeners live in a domain's `listeners` module, and run in the sender's transaction.

    So they must be quick: one with real work to do enqueues a job.
    """

    def __init__(self) -> None:
        self._listeners: list[Callable[P, None]] = []

    def listen(self, listener: Callable[P, None]) -> Callable[P, None]:
        self._listeners.append(listener)
        return listener

    def send(self, *args: P.args, **kwargs: P.kwargs) -> None:
        _find_listeners()
        for listener in self._listeners:
            listener(*args, **kwargs)


@cache
def _find_listeners() -> None:
    domain_modules("listeners")
