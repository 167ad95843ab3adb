"""MySQL's and MariaDB's `SHOW GLOBAL STATUS` and `SHOW GLOBAL VARIABLES`."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.observed import Kind, Reading
from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen
from tunediff.engine.formats.pasted.text import number
from tunediff.engine.formats.status import kind_of

NAME = "mysql"

_BOXED = re.compile(r"\|\s*+(\w++)\s*+\|([^|]*+)\|")
_BARE = re.compile(r"([A-Za-z]\w++)(?:\t(.*)|\s++(\S++))")
_SELECTED = re.compile(r"(?:\| *+)?@@(?i:global\.)?([A-Za-z]\w++)(?: *+\|)?")
_CELL = re.compile(r"(?:\| *+)?(\w[\w.-]*+)(?: *+\|)?")
_TELLING = {"Variable_name", "max_connections", "Threads_connected", "Max_used_connections"}
_AROUND = re.compile(r"\+-[-+]++|\d++ rows? in set|Empty set|mysql: \[Warning\]")


def read(block: Block, seen: Seen) -> Iterator[Line]:
    inside, selected = False, ""
    for line in block.lines:
        if match := _SELECTED.fullmatch(line.text):
            inside, selected = True, match[1].lower()
            yield line
        elif selected and (match := _CELL.fullmatch(line.text)):
            _record(selected, match[1], line, seen)
            selected = ""
            yield line
        elif match := _BOXED.fullmatch(line.text) or _BARE.fullmatch(line.text):
            name, value = match[1], match[match.lastindex or 2].strip()
            inside = inside or name in _TELLING or name.startswith(("Com_", "Aborted_", "Innodb_"))
            if inside:
                _record(name, value, line, seen)
                yield line
        elif inside and _AROUND.match(line.text):
            yield line


def _record(name: str, value: str, line: Line, seen: Seen) -> None:
    mysql = seen.services["mysql"]
    if name == "version":
        mysql.versions["mariadb" if "MariaDB" in value else "mysql"] = value.partition("-")[0]
    if name[0].islower():
        mysql.settings[name] = Reading(value, line.source)
    else:
        add = mysql.metrics.level if kind_of(name) is Kind.GAUGE else mysql.metrics.total
        add(f"status.{name}", number(value), line)
