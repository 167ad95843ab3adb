"""`ss -s`: how many sockets are in each state."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen

NAME = "ss-s"

_TCP = re.compile(r"TCP:\s++(\d{1,12}) \(estab ")
_TOTAL = re.compile(r"Total: \d++(?: \(kernel \d++\))?|Transport\s++Total\s++IP\s++IPv6")
_TRANSPORT = re.compile(r"(\*|RAW|UDP|TCP|INET|FRAG)\s++(\d{1,12})\s++[\d-]++\s++[\d-]++")
_STATES = {
    "estab": "Tcp.CurrEstab",
    "orphaned": "sockstat.TCP.orphan",
    "timewait": "sockstat.TCP.tw",
}


def read(block: Block, seen: Seen) -> Iterator[Line]:
    for line in block.lines:
        if _TCP.match(line.text):
            for state, count in re.findall(r"\b([a-z]++) (\d{1,12})[,/)]", line.text):
                if state in _STATES:
                    seen.network.level(_STATES[state], int(count), line)
        elif match := _TRANSPORT.fullmatch(line.text):
            if match[1] in ("TCP", "UDP"):
                seen.network.level(f"sockstat.{match[1]}.inuse", int(match[2]), line)
        elif not _TOTAL.fullmatch(line.text):
            continue
        yield line
