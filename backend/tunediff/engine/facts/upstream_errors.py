"""The failures of upstreams that nginx logged, by server."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from tunediff.engine.facts.config.nginx_listen import split_address
from tunediff.engine.facts.conversations import Address
from tunediff.engine.formats.observed import LogLine


class Failure(Enum):
    """Each as it completes "The upstream ..."."""

    NO_PORTS = "cannot be connected to, for lack of source ports"
    REFUSED = "refuses connections"
    QUEUE_FULL = "has a full accept queue"
    UNREACHABLE = "does not answer connection attempts"
    TIMED_OUT = "takes too long to respond"
    CLOSED = "closes connections without a response"
    NONE_LIVE = "has every server marked as down"


_KINDS = (
    (Failure.NO_PORTS, re.compile(r"connect\(\) .*failed \((?:99|49): ")),
    (Failure.REFUSED, re.compile(r"connect\(\) .*failed \((?:111|2): .* to upstream")),
    (Failure.QUEUE_FULL, re.compile(r"connect\(\) .*failed \(11: .* to upstream")),
    (Failure.UNREACHABLE, re.compile(r"\((?:110|113|101): .* while connecting to upstream")),
    (Failure.TIMED_OUT, re.compile(r"upstream timed out")),
    (
        Failure.CLOSED,
        re.compile(r"upstream prematurely closed|\((?:104|32): .* (?:from|to) upstream"),
    ),
    (Failure.NONE_LIVE, re.compile(r"no live upstreams")),
)
_TARGET = re.compile(r', upstream: "[a-z]+://(unix:[\w./-]{1,108}|[\w.:\[\]-]{1,255})')


@dataclass(frozen=True)
class UpstreamErrors:
    target: str
    """As the log names it: a server's address, or an `upstream` block when none is live."""
    lines: tuple[tuple[Failure, LogLine], ...]

    @property
    def address(self) -> Address | None:
        found = split_address(self.target, 0)
        return found if found and found[1] else None

    @property
    def kinds(self) -> list[Failure]:
        """The commonest first."""
        return [kind for kind, _ in Counter(kind for kind, _ in self.lines).most_common()]

    def of(self, kind: Failure) -> list[LogLine]:
        return [line for found, line in self.lines if found is kind]


def upstream_errors(log: Iterable[LogLine]) -> list[UpstreamErrors]:
    by_target = defaultdict(list)
    for line in log:
        if targets := _TARGET.findall(line.source.text):
            message = line.message[:400]
            if kind := next((kind for kind, pattern in _KINDS if pattern.search(message)), None):
                # The request comes first in the line, and a client could imitate this field there.
                by_target[targets[-1]].append((kind, line))
    return [UpstreamErrors(target, tuple(lines)) for target, lines in by_target.items()]
