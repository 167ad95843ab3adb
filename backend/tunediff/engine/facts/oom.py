"""The kills that the kernel's log reports."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from tunediff.engine.formats.observed import LogLine

_VICTIM = re.compile(r"Kill(?:ed)? process (\d+)(?:, UID \d+,)? \((.{1,64}?)\)(?: |,|$)")
_SUMMARY = re.compile(r"oom-kill:constraint=(\w+),.*task_memcg=([^,]*),task=(.*),pid=(\d+)")


@dataclass
class Kill:
    program: str
    at_own_limit: bool = False
    """Whether a cgroup ran out of memory, and not the host."""
    cgroup: str | None = None
    lines: list[LogLine] = field(default_factory=list)


def logged_kills(log: Iterable[LogLine]) -> list[Kill]:
    """One for each victim, though the kernel writes up to three lines about it."""
    kills: dict[str, Kill] = {}
    for line in log:
        text = line.source.text[:1000]
        if summary := _SUMMARY.search(text):
            kill = kills.setdefault(summary[4], Kill(summary[3]))
            kill.at_own_limit, kill.cgroup = summary[1] == "CONSTRAINT_MEMCG", summary[2]
        elif victim := _VICTIM.search(text):
            kill = kills.setdefault(victim[1], Kill(victim[2]))
            kill.at_own_limit |= "Memory cgroup out of memory" in text
        else:
            continue
        kill.lines.append(line)
    return list(kills.values())
