"""nginx's error log, also inside the journal, and `nginx -v`."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.logs import logged_at
from tunediff.engine.formats.pasted.seen import Seen

NAME = "nginx-log"
TURN = 11

_LEVEL = r"\[(?P<level>emerg|alert|crit|error|warn|notice|info|debug)\]"
_ENTRY = re.compile(rf"{_LEVEL} (?P<pid>\d{{1,7}})#\d++: (?P<message>.*)|nginx: \[\w++\] ")
_VERSION = re.compile(r"(?:nginx version: )?(?:nginx|openresty)/(\d++\.\d++\.\d++)")
_TESTED = re.compile(
    r"nginx: (?:the )?configuration file |configure arguments: |built (?:by|with) "
)


def read(block: Block, seen: Seen) -> Iterator[Line]:
    for line in block.lines:
        entry = _ENTRY.search(line.text)
        if version := _VERSION.match(entry["message"] or "" if entry else line.text):
            seen.services["nginx"].versions["nginx"] = version[1]
        if entry:
            nginx = seen.services["nginx"]
            nginx.logged(line, logged_at(line.text))
            if entry["pid"] and "(24: " in entry["message"]:
                nginx.failing_pid = int(entry["pid"])
                # A worker fails on a connection. Only the master loads the configuration.
                if entry["level"] == "emerg":
                    nginx.pid = nginx.failing_pid
        elif not (version or _TESTED.match(line.text)):
            continue
        yield line
