"""What services say about themselves: stub_status, Actuator's meters and database status."""

import re

from tunediff.engine.formats.frames import Frames, line_starting
from tunediff.engine.formats.observed import Kind, Metric
from tunediff.engine.formats.observed.metrics import Family

_STUB_FIELDS = ("active", "accepts", "handled", "requests", "reading", "writing", "waiting")
_LEVEL = re.compile(
    r"Threads_(connected|running|cached)$|Max_used_|Open_|Uptime|uptime_|Innodb_buffer_pool_pages_"
    r"(data|dirty|free|total)$|\w+_(current_waits|clients|pending_\w+)$|used_memory|maxmemory|"
    r"maxclients|mem_|instantaneous_|latest_fork|rdb_(last|changes)|numbackends"
)
_UNITS = "(?:_(?:threads|connections|bytes|seconds))?"
_TIMER_PARTS = {"count": "_count", "total": "_sum", "sum": "_sum", "max": "_max"}


def kind_of(field: str) -> Kind:
    """Whether a number in MySQL's, PostgreSQL's or Redis's status is a level or a counter."""
    return Kind.GAUGE if _LEVEL.match(field) else Kind.COUNTER


def pairs(frames: Frames, separator: str = " = ") -> Family:
    """A database's status, a name and a number on each line."""

    def find(field: str) -> Metric | None:
        def pick(text: str) -> tuple[float, str]:
            line = line_starting(text, field + separator) or ""
            return float(line[len(field + separator) :]), line

        return frames.metric(kind_of(field), pick)

    return find


def stub_status(frames: Frames) -> Family:
    def find(field: str) -> Metric | None:
        def pick(text: str) -> tuple[float, str] | None:
            numbers = [word for word in text.split() if word.isdecimal()]
            if len(numbers) != len(_STUB_FIELDS):
                return None
            return float(numbers[_STUB_FIELDS.index(field)]), " ".join(text.split())

        return frames.metric(Kind.COUNTER if field in _STUB_FIELDS[1:4] else Kind.GAUGE, pick)

    return find


def prometheus(frames: Frames, management_port: str | None = None) -> Family:
    """Micrometer's meters by their own names, from Prometheus text.

    A meter is summed over its tags, and `NAME{tag=value}` picks one. `jvm.memory` is the heap
    unless an area is picked, and Tomcat's leave out a separate management connector.
    """

    def find(field: str) -> Metric | None:
        meter, _, wanted = field.removesuffix("}").partition("{")
        wanted = wanted or ("area=heap" if meter.startswith("jvm.memory.") else "")
        tag = '{}="{}"'.format(*wanted.partition("=")[::2]) if wanted else ""
        names = [re.escape(meter.replace(".", "_")) + _UNITS + "(?:_total)?"]
        timer, _, part = meter.rpartition(".")
        if part in _TIMER_PARTS:
            names.append(re.escape(f"{timer.replace('.', '_')}_seconds{_TIMER_PARTS[part]}"))
        series = re.compile(rf"\n({'|'.join(names)})(\{{.*\}})? (\S+)")

        def pick(text: str) -> tuple[float, str] | None:
            rows = [row for row in series.findall(f"\n{text}") if tag in row[1]]
            rows = [row for row in rows if 'uri="/actuator' not in row[1]]
            if meter.startswith("tomcat.") and len(rows) > 1:
                rows = [row for row in rows if f'-{management_port}"' not in row[1]]
            if not rows:
                return None
            # A JVM gives -1 for a memory pool without a maximum.
            total = sum(max(float(value), 0) for _, _, value in rows)
            return total, "; ".join(f"{name}{tags} {value}" for name, tags, value in rows)

        found = (match for _, text in frames.all if (match := series.search(f"\n{text}")))
        if (first := next(found, None)) is None:
            return None
        counts = first[1].endswith(("_total", "_seconds_count", "_seconds_sum"))
        return frames.metric(Kind.COUNTER if counts else Kind.GAUGE, pick)

    return find
