"""Descriptor counts, with their command: `ls /proc/PID/fd | wc -l` or `lsof -p PID | wc -l`."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen

NAME = "descriptors"

_OVERCOUNTS = (
    "`lsof | wc -l` overcounts: it lists mapped files too, and each descriptor once a thread. "
    "Count with `ls /proc/PID/fd | wc -l`."
)
_LISTED = re.compile(r"/fd\b|\bfds?\b|fd[-_]?count")


def read(block: Block, seen: Seen) -> Iterator[Line]:
    lsof = "lsof" in block.hint
    if not (lsof or _LISTED.search(block.hint)):
        return
    for line in block.lines:
        if not re.fullmatch(r"\d{1,9}", line.text):
            continue
        yield line
        count = int(line.text)
        if lsof:
            block.note(_OVERCOUNTS)
            if (process := seen.process_of(block)).pid or process.name:
                process.metrics.level("fds.lsof", count, line)
        elif "grep" in block.command.replace("pgrep", "").partition("/fd")[2]:
            if "socket" in block.command:
                seen.process_of(block).metrics.level("fds.sockets", count, line)
        else:
            # `ls -l` adds a line for the total, and `-a` adds . and ..
            extra = re.search(r"\bls -(\w+)", block.command)
            count -= ("l" in extra[1]) + 2 * ("a" in extra[1]) if extra else 0
            seen.process_of(block).metrics.level("fds.open", count, line)
