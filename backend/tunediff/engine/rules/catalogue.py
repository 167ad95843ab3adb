"""Finds the rules: any file in an area's folder may define one."""

import importlib
import pkgutil
from functools import cache

from tunediff.engine import rules
from tunediff.engine.rules.rule import Rule


@cache
def all_rules() -> tuple[Rule, ...]:
    found: dict[str, Rule] = {}
    for entry in pkgutil.walk_packages(rules.__path__, f"{rules.__name__}."):
        for value in vars(importlib.import_module(entry.name)).values():
            if isinstance(value, Rule) and found.setdefault(value.id, value) is not value:
                raise ValueError(f"two rules have the id {value.id}")
    return tuple(sorted(found.values(), key=lambda rule: (rule.area, rule.id)))
