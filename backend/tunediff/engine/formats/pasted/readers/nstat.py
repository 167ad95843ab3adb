"""`nstat`: the growth of the network counters since its last run, or with `-a` their totals."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.counters import is_level, unprinted
from tunediff.engine.formats.pasted.seen import Seen

NAME = "nstat"

_ROW = re.compile(
    r"((?:MPTcp|Tcp|Ip|Icmp|Udp|Sctp)(?:Ext|Msg|Lite)?6?)(\w++)\s++(\d{1,20})\s++\d++[.,]\d++"
    r"(?: \(overflow\))?"
)
_MORE_THAN_AN_INTERVAL = 1e9


def read(block: Block, seen: Seen) -> Iterator[Line]:
    rows, heading = [], None
    for line in block.lines:
        if line.text == "#kernel":
            heading = line
            yield line
        elif match := _ROW.fullmatch(line.text):
            rows.append((f"{match[1]}.{match[2]}", int(match[3]), line))
            yield line
    if not rows:
        return
    add = seen.network.increase
    if _are_totals(block, [value for _, value, _ in rows]):
        add = seen.network.total
    elif block.command.count("nstat") < 2:
        block.note("Read as growth since an earlier `nstat`. A first run counts from boot.")
    if heading and not block.filtered:
        rows += [(name, 0, heading) for name in unprinted({name for name, _, _ in rows})]
    for name, value, line in rows:
        (seen.network.level if is_level(name) else add)(name, value, line)


def _are_totals(block: Block, values: list[int]) -> bool:
    if block.has_option("a") or max(values) > _MORE_THAN_AN_INTERVAL:
        return True
    # Zeros mean -z, which nearly always comes with -a.
    return not block.command and 0 in values
