"""Secrets in a logback file."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.redact.names import is_harmless, is_secret_name
from tunediff.engine.formats.redact.spans import Span

_TEXT = re.compile(
    r"<([\w.:-]++)(?:\s[^<>]*+)?>\s*+(?:<!\[CDATA\[(.*?)(?:\]\]>|\Z)|([^<]++))", re.DOTALL
)
_TAG = re.compile(r"<[\w.:-]++\s[^<>]*+>")
_ATTRIBUTE = re.compile(r"""(?<![\w.:-])([\w.:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")


def in_xml(text: str) -> Iterator[Span]:
    for start, end in (*_in_elements(text), *_in_attributes(text)):
        if not is_harmless(text[start:end]):
            yield start, end


def _in_elements(text: str) -> Iterator[Span]:
    after_secret_name = False
    for match in _TEXT.finditer(text):
        element, group = match[1], match.lastindex or 3
        if is_secret_name(element) or (element == "value" and after_secret_name):
            yield match.start(group), match.start(group) + len(match[group].rstrip())
        after_secret_name = element == "name" and is_secret_name(match[group])


def _in_attributes(text: str) -> Iterator[Span]:
    """As in <property name="db.password" value="…"/>, in either order."""
    for tag in _TAG.finditer(text):
        attributes = [(a[1], a, a.lastindex or 2) for a in _ATTRIBUTE.finditer(text, *tag.span())]
        if any(name in ("name", "source") and is_secret_name(a[at]) for name, a, at in attributes):
            yield from (a.span(at) for name, a, at in attributes if name.lower().endswith("value"))
