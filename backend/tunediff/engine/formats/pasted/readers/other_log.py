"""Any other log: the journal, syslog, and lines that report a limit."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.logs import SYSLOG, logged_at
from tunediff.engine.formats.pasted.seen import Logged, Seen

NAME = "log"
TURN = 90

_LIMIT = re.compile(
    r"too many (?:open files|connections|clients)|cannot assign requested address|EADDRNOTAVAIL"
    r"|EMFILE|no space left on device|OutOfMemoryError|cannot allocate memory|MISCONF"
    r"|resource temporarily unavailable|max number of clients|remaining connection slots",
    re.IGNORECASE,
)
_LEVEL = re.compile(
    r"\b(?:SEVERE|FATAL|CRITICAL|ERROR|WARN(?:ING)?|INFO|LOG)\b|\[(?:Note|Warning)\]"
)
_AROUND = re.compile(r"-- (?:Logs begin|Journal begins|Boot|Reboot|No entries)|at [\w.$/<>]++\(")


def read(block: Block, seen: Seen) -> Iterator[Line]:
    time = None
    for line in block.lines:
        stamp = logged_at(line.text)
        time = stamp or time
        entry = SYSLOG.match(line.text)
        if entry and entry["pid"] and _LIMIT.search(line.text):
            seen.process(int(entry["pid"]), entry["program"])
        if _LIMIT.search(line.text) or entry or (stamp and _LEVEL.search(line.text)):
            seen.log.append(Logged(line, time))
        elif not _AROUND.match(line.text):
            continue
        yield line
