"""Spring Boot's `/actuator/prometheus` text and `/actuator/metrics/NAME` JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen

NAME = "actuator"
TURN = 5  # Its help texts and tags name Tomcat and Hikari, as a log does.

_SAMPLE = re.compile(r"([a-z]\w*+(?:\{.*\})?) ([-+]?[\d.]++(?:[eE][-+]?\d++)?|NaN|\+Inf)(?: \d++)?")
_COMMENT = re.compile(r"# (?:HELP|TYPE|UNIT|EOF)\b")
_MICROMETER = ("tomcat_", "hikaricp_", "jvm_", "http_server_requests", "process_files_")
_SUFFIXES = {"COUNT": "_count", "TOTAL_TIME": "_sum", "MAX": "_max"}
_LONGEST_JSON = 2000


def read(block: Block, seen: Seen) -> Iterator[Line]:
    samples = []
    for lines, document in _documents(block):
        if found := list(_samples(document, block.command)):
            samples += [(lines[0], sample) for sample in found]
            yield from lines
    if any(
        line.text.startswith(_MICROMETER) and _SAMPLE.fullmatch(line.text) for line in block.lines
    ):
        for line in block.lines:
            if match := _SAMPLE.fullmatch(line.text):
                samples.append((line, f"{match[1]} {match[2]}"))
            elif not _COMMENT.match(line.text):
                continue
            yield line
    known: set[str] = set()
    for line, sample in samples:
        series = sample.rpartition(" ")[0]
        if not known or series in known:
            seen.services["spring-boot"]
            seen.scrapes.append([])
            known = set()
        known.add(series)
        seen.scrapes[-1].append((line, sample))


def _documents(block: Block) -> Iterator[tuple[list[Line], Any]]:
    """JSON objects that begin a line, on one line or indented over several."""
    lines: list[Line] = []
    depth = 0
    for line in block.lines:
        if lines or line.text.startswith("{"):
            lines.append(line)
            bare = re.sub(r'"(?:[^"\\]|\\.?)*+"?', "", line.raw)
            depth += bare.count("{") - bare.count("}")
            if depth <= 0 or len(lines) > _LONGEST_JSON:
                yield from ((lines, found) for found in _parsed("".join(n.raw for n in lines)))
                lines, depth = [], 0


def _parsed(text: str) -> Iterator[Any]:
    """curl ends no line, so documents run into each other."""
    at, text = 0, text.strip()
    try:
        while at < len(text):
            document, at = json.JSONDecoder().raw_decode(text, at)
            yield document
    except (ValueError, RecursionError):
        return


def _samples(document: Any, command: str) -> Iterator[str]:
    """A meter's measurements, as Prometheus text would have them."""
    try:
        name = document["name"].replace(".", "_")
        values = {m["statistic"]: float(m["value"]) for m in document["measurements"]}
    except (TypeError, LookupError, ValueError, AttributeError, OverflowError):
        return
    tags = ",".join(f'{k}="{v}"' for k, v in re.findall(r"tag=(\w+):([\w.-]+)", command))
    for statistic, value in values.items():
        suffix = "_total" if statistic == "COUNT" else ""
        if "TOTAL_TIME" in values:
            suffix = "_seconds" + _SUFFIXES.get(statistic, "_other")
        yield f"{name}{suffix}{{{tags}}} {value}"
