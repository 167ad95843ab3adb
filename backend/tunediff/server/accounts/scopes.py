"""Scopes narrow an API token to areas of the API, such as `hosts:read` or `load-tests:write`."""

from collections.abc import Iterable, Mapping

from tunediff.server.platform.errors import InvalidError
from tunediff.server.platform.operations import Operation


def available(operations: Mapping[str, Operation]) -> list[str]:
    areas = {f"{operation.area}:read" for operation in operations.values()}
    return sorted(areas | {operation.scope for operation in operations.values()})


def checked(scopes: Iterable[str], operations: Mapping[str, Operation]) -> list[str]:
    known = available(operations)
    for scope in scopes:
        if scope not in known:
            raise InvalidError(f"There is no scope {scope!r}. Choose from {', '.join(known)}.")
    return sorted(set(scopes))


def allow(granted: Iterable[str] | None, needed: str) -> bool:
    """None grants everything, and writing includes reading."""
    return granted is None or not {needed, needed.replace(":read", ":write")}.isdisjoint(granted)


def within(wanted: list[str] | None, held: list[str] | None) -> bool:
    return held is None or (wanted is not None and all(allow(held, scope) for scope in wanted))
