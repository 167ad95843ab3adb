"""Redis's `INFO`, whole or filtered."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.observed import Kind, Reading
from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen
from tunediff.engine.formats.pasted.text import number
from tunediff.engine.formats.status import kind_of

NAME = "redis"
TURN = 55

_FIELD = re.compile(r"([a-z][\w|.]++):(?! )(.*)")
_SECTION = re.compile(r"# [A-Z][A-Za-z]++")
_TELLING = {"redis_version", "connected_clients", "used_memory", "rejected_connections"}
_TELLING |= {"evicted_keys", "rdb_last_bgsave_status", "maxclients"}


def read(block: Block, seen: Seen) -> Iterator[Line]:
    fields = {line: match for line in block.lines if (match := _FIELD.fullmatch(line.text))}
    if not any(match[1] in _TELLING for match in fields.values()):
        return
    redis = seen.services["redis"]
    for line in block.lines:
        if match := fields.get(line):
            name, value = match.groups()
            redis.settings[name] = Reading(value, line.source)
            add = redis.metrics.level if kind_of(name) is Kind.GAUGE else redis.metrics.total
            add(f"info.{name}", number(value), line)
            if name == "redis_version":
                redis.versions["redis"] = value
        elif not _SECTION.fullmatch(line.text):
            continue
        yield line
