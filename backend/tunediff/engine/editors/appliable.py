"""Which edits an agent applies. `allowlist.json` is a copy of the agent's own, which decides."""

import json
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from tunediff.engine.editors.asks import ask_of
from tunediff.engine.editors.outcome import Outcome
from tunediff.engine.facts.config.setting import whole_number
from tunediff.engine.model import fixes

_FORMATS = {
    "sysctl": "sysctl",
    "sysctl-remove": "sysctl",
    "nginx-directive": "nginx",
    "nginx-backlog": "nginx",
    "nginx-reuseport": "nginx",
    "nginx-keepalive": "nginx",
    "nginx-upstream": "nginx",
    "spring-property": "spring",
    "spring-remove": "spring",
    "unit-limit": "systemd",
}
# A link can lead an editor to a file that the agent does not know for a sysctl file.
_SYSCTL_PATH = re.compile(r"/etc/(sysctl|sysctl\.d/[^/]+|modules-load\.d/tunediff)\.conf")


@cache
def allowlist() -> dict[str, Any]:
    table: dict[str, Any] = json.loads((files(__package__) / "allowlist.json").read_text())
    return table


def is_appliable(intent: fixes.Intent, outcome: Outcome, paths: Iterable[str]) -> bool:
    """Whether an agent whose operator has narrowed nothing would take this edit of these files."""
    form = _FORMATS.get(intent.kind)
    if form is None or outcome.export_only or intent.trade_off is not None:
        return False
    if form == "sysctl" and not all(map(_SYSCTL_PATH.fullmatch, paths)):
        return False
    name = outcome.key or ask_of(intent).name
    rule = allowlist()["settings"][form].get(name)
    if outcome.new is None:
        loses = isinstance(intent, fixes.RemoveSysctl) and intent.only_overridden
        return name in allowlist()["obsolete"].get(form, ()) or (loses and rule is not None)
    return rule is not None and _fits(rule, outcome.old, outcome.new)


def _fits(rule: dict[str, Any], old: str | None, new: str) -> bool:
    if not re.fullmatch(allowlist()["shapes"][rule["shape"]], new):
        return False
    numbers = [int(digits) for digits in re.findall("[0-9]+", new)]
    if not all(rule["min"] <= number <= rule["max"] for number in numbers):
        return False
    was = whole_number(old or "")
    if was is None or "only" not in rule:
        return True
    return numbers[0] >= was if rule["only"] == "raise" else numbers[0] <= was
