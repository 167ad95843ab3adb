"""`ps aux` or `ps -ef`: which program each PID is. `ps -eLf | wc -l` counts threads."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen

NAME = "ps"

_HEADER = re.compile(r"USER\s++PID\s++%CPU\s++%MEM|UID\s++PID\s++PPID\s++C\s")
_ALL_THREADS = re.compile(r"(?:sudo )?ps -(?=\w*[eA])\w*[LT]\w* *\| *wc -l")
_ROW = re.compile(
    r"(?P<user>\S++)\s++(?P<pid>\d{1,7})\s++(?:(?:[\d.]++\s++){3}(?P<rss>\d{1,12})(?:\s++\S++){3}"
    r"|(?P<parent>\d{1,7})\s++\d++(?:\s++\S++){2})"
    r"\s++[\d-]++:\d\d(?::\d\d)?\s[ |\\_]*+(?P<program>\S++)"
)


def read(block: Block, seen: Seen) -> Iterator[Line]:
    for line, command in block.bare_numbers():
        if _ALL_THREADS.fullmatch(command) and line.text.isdecimal():
            seen.host.level("loadavg.tasks", int(line.text), line)
            yield line
    for line in block.lines:
        if row := _ROW.match(line.text):
            if not row["program"].startswith("["):
                process = seen.process(
                    int(row["pid"]), row["program"].rpartition("/")[2].rstrip(":")
                )
                process.uid = 0 if row["user"] == "root" else process.uid
                process.ppid = int(row["parent"]) if row["parent"] else process.ppid
                if row["rss"]:
                    process.metrics.level("status.VmRSS", int(row["rss"]) * 1024, line)
        elif not _HEADER.match(line.text):
            continue
        yield line
