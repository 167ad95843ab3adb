"""`systemctl status`: a service's main process, and its tasks against their limit."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen

NAME = "systemctl-status"
TURN = 15

_HEAD = re.compile(r"[●○×↻*] ([\w@.-]{1,200}\.service)(?: - .*)?")
_MAIN = re.compile(r"Main PID: (\d{1,7}) \(([\w.-]{1,64})\)")
_TASKS = re.compile(r"Tasks: (\d{1,9}) \(limit: (\d{1,9})\)")
_OTHER = re.compile(r"(?:Loaded|Active|Docs|Drop-In|Tasks|Memory|CPU|CGroup): ")


def read(block: Block, seen: Seen) -> Iterator[Line]:
    unit = None
    for line in block.lines:
        if head := _HEAD.fullmatch(line.text):
            unit = head[1]
        elif unit and (main := _MAIN.fullmatch(line.text)):
            seen.process(int(main[1]), main[2]).unit = unit
        elif unit and (tasks := _TASKS.fullmatch(line.text)):
            cgroup = seen.cgroups[f"/system.slice/{unit}"]
            cgroup.level("pids.current", int(tasks[1]), line)
            cgroup.level("pids.max", int(tasks[2]), line)
        # Lines with a command are not kept, since one can hold a secret.
        elif not (unit and _OTHER.match(line.text)):
            continue
        yield line
