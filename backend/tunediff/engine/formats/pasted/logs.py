"""What the readers of logs share."""

import re

from tunediff.engine.formats.pasted.blocks import timestamp

_MONTH = r"[A-Z][a-z]{2}"
_CLOCK = r"\d\d:\d\d:\d\d"
SYSLOG = re.compile(
    rf"(?P<time>(?:{_MONTH}|\d\d?月) +\d\d? {_CLOCK}(?:\.\d++)?|\d{{4}}-\d\d-\d\dT{_CLOCK}\S*+) "
    r"\S++ (?P<program>[\w./@()-]++)(?:\[(?P<pid>\d{1,7})\])?: (?P<message>.*)"
)
"""A line of syslog or journalctl."""
_TIMES = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?P<year>\d{4})[-/](?P<month>\d\d)[-/](?P<day>\d\d)[ T] ?(?P<clock>\d?\d:\d\d:\d\d)",
        rf"(?P<day>\d\d)-(?P<month>{_MONTH})-(?P<year>\d{{4}}) (?P<clock>{_CLOCK})",
        rf"(?P<month>{_MONTH}) +(?P<day>\d\d?) (?P<clock>{_CLOCK})(?: (?P<year>\d{{4}}))?",
    )
)
_ANY_LEAP_YEAR = "1972"


def logged_at(text: str) -> float | None:
    """The time near the start of a line. Syslog's has no year, and counts as one of long ago."""
    for pattern in _TIMES:
        if match := pattern.search(text, 0, 60):
            year = match["year"] or _ANY_LEAP_YEAR
            return timestamp(year, match["month"], match["day"], match["clock"])
    return None
