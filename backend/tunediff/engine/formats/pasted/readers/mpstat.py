"""`mpstat`: the time of all CPUs and of each, and their interrupts."""

from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen
from tunediff.engine.formats.pasted.sysstat import read_cpu, rows

NAME = "mpstat"


def read(block: Block, seen: Seen) -> Iterator[Line]:
    for row in rows(block, _is_mpstat):
        yield row.line
        read_cpu(row, seen.host)
        cpu = row.cells.get("CPU", "")
        if cpu == "all":
            seen.host.rate("stat.intr", row.get("intr/s"), row.line, row.time)
        elif cpu.isdecimal():
            seen.host.rate(f"softirqs.{cpu}.NET_RX", row.get("NET_RX/s"), row.line, row.time)


def _is_mpstat(header: list[str]) -> bool:
    # `sar -u ALL` has the same columns, with %steal before %irq.
    columns = " ".join(header)
    marks = ("%iowait %irq", "CPU intr/s", "NET_RX/s", "LOC/s", "CPU 0/s")
    return any(mark in columns for mark in marks)
