"""`uptime` and `/proc/loadavg`: the load averages."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen
from tunediff.engine.formats.pasted.text import number

NAME = "uptime"

_THREE = r"(\d{1,6}[.,]\d\d),? (\d{1,6}[.,]\d\d),? (\d{1,6}[.,]\d\d)"
_LOAD = re.compile(rf"load average: {_THREE}")
_LOADAVG = re.compile(rf"{_THREE} \d{{1,9}}/(\d{{1,9}}) \d++")
_UP = re.compile(r" up +(?:(\d{1,5}) days?, +)?(?:(\d\d?):(\d\d)|(\d\d?) min)")


def read(block: Block, seen: Seen) -> Iterator[Line]:
    for line in block.lines:
        if read_load(line, seen):
            yield line


def read_load(line: Line, seen: Seen, time: float | None = None) -> bool:
    match = _LOAD.search(line.text) or _LOADAVG.fullmatch(line.text)
    if match is None:
        return False
    for name, value in zip(("1", "5", "15", "tasks"), match.groups(), strict=False):
        seen.host.level(f"loadavg.{name}", number(value), line, time)
    if up := _UP.search(line.text):
        days, hours, minutes, alone = (int(part or 0) for part in up.groups())
        seconds = ((days * 24 + hours) * 60 + minutes + alone) * 60
        seen.host.level("uptime.seconds", seconds, line, time)
    return True
