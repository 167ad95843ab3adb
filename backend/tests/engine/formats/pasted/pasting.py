"""Helpers for the tests of pasted input."""

from datetime import UTC, datetime
from pathlib import Path

from tunediff.engine.analysis import UserFile, import_files
from tunediff.engine.formats.pasted.stored import observations_of

CAPTURED = Path(__file__).parent / "captured"
"""Real output of procps 4, sysstat 12, iproute2 6, net-tools 2 and Redis 7, with the prompt."""
KIB, MIB, GIB = 1024, 1024**2, 1024**3
NOW = datetime(2025, 3, 1, 12, tzinfo=UTC)


def stored(files, **options):
    """`files` is one text, or a mapping of names to texts or bytes."""
    named = files if isinstance(files, dict) else {"pasted": files}
    encoded = {n: data.encode() if isinstance(data, str) else data for n, data in named.items()}
    return import_files([UserFile(*item) for item in encoded.items()], at=NOW, **options)


def observe(files, **options):
    return observations_of(stored(files, **options))


def captured(name):
    return (CAPTURED / f"{name}.txt").read_text()


def values(scope, name):
    metric = scope.metrics.get(name)
    return metric and [value for _, value in metric.points]


def formats(observed):
    return [name for entry in observed.inputs for name in entry.formats]


def scope_of(seen, scope):
    if isinstance(scope, int):
        return seen.processes[scope]
    named = {item.name: item for item in (*(seen.disks or ()), *seen.services)}
    named |= {item.name: item for item in seen.namespace(None).interfaces or ()}
    return {"host": seen, "net": seen.namespace(None), **named, **seen.cgroups}[scope]
