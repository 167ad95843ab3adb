"""Finds each domain's modules, so that adding a domain edits no shared list."""

from importlib import import_module
from importlib.util import find_spec
from pkgutil import iter_modules
from types import ModuleType

import tunediff.server


def domain_modules(name: str) -> list[ModuleType]:
    """Import `tunediff.server.<domain>.<name>` from every domain that has one."""
    domains = [found.name for found in iter_modules(tunediff.server.__path__) if found.ispkg]
    paths = [f"tunediff.server.{domain}.{name}" for domain in sorted(domains)]
    return [import_module(path) for path in paths if find_spec(path)]
