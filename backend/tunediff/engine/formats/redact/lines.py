"""Secrets in the syntaxes that go line by line."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.redact.any_text import value_at
from tunediff.engine.formats.redact.names import is_harmless, is_secret_name
from tunediff.engine.formats.redact.spans import Line, Span, is_continued, lines_of, shifted

_PROPERTY = re.compile(r"[ \t]*+((?:\\.|[^\s=:\\])++)[ \t]*+[=:]?[ \t]*+")
_COMMENTED_OUT = re.compile(r"[ \t]*+[#!;][#!; \t]*+([\w.\[\]-]++)[ \t]*+[=:][ \t]*+")
_CREDENTIAL = re.compile(
    r"^[ \t#;]*+SetCredential(?:Encrypted)?[ \t]*+=((?:.*\\\r?\n)*+[^\r\n]*)", re.MULTILINE
)
_ASSIGNED_WORD = re.compile(
    r"""(?:^|[ \t]|[="']-D|[="']--)([\w.-]++)=([^\s"'\\](?:\\*+[^\s"'\\])*+)"""
)
_LONE_FLAG = re.compile(r"""["']?--?[\w.-]++["']?""")
ARGUMENT = re.compile(r"([\w.\[\]-]++)=")
_QUERY = re.compile(r'\?([^\n]*?)(?= HTTP/[\d.]++"|", \w++: |" [a-z]++ |"?\r?\n|"?\Z)')
_CELLS = re.compile(r"^[| ]*+([a-z]\w*+)[ \t|]++([^|\s=:][^|\n]*+)", re.MULTILINE)


def in_properties(text: str) -> Iterator[Span]:
    lines = iter(lines_of(text))
    for first in lines:
        if not (match := _PROPERTY.match(first.text)):
            continue
        if match[1][0] in "#!;":
            yield from in_comment(first)
            continue
        last = first
        while is_continued(last.text) and (following := next(lines, None)):
            last = following
        start = first.start + match.end()
        if is_secret_name(match[1]) and not is_harmless(text[start : last.end]):
            yield start, last.end


def in_comment(line: Line) -> Iterator[Span]:
    """A secret setting that was commented out."""
    match = _COMMENTED_OUT.match(line.text)
    if match and is_secret_name(match[1]) and not is_harmless(line.text[match.end() :]):
        yield line.start + match.end(), line.end


def in_systemd(text: str) -> Iterator[Span]:
    yield from (match.span(1) for match in _CREDENTIAL.finditer(text))
    previous = ""
    for line in lines_of(text):
        if is_continued(previous) and (words := previous[:-1].split()):
            yield from after_flag(words[-1], line, len(line.text) - len(line.text.lstrip(" \t")))
        previous = line.text
        setting, _, values = line.text.partition("=")
        if not setting.strip().endswith("Environment"):
            values = line.text
        yield from shifted(in_words(values), line.end - len(values))


def after_flag(flag: str, line: Line, at: int) -> Iterator[Span]:
    """The value of a flag that ended the line before."""
    is_flag = line.text[at:].lstrip("\"'").startswith("-")
    if _LONE_FLAG.fullmatch(flag) and is_secret_name(flag) and not is_flag:
        start, end = value_at(line.text, at)
        if not is_harmless(line.text[start:end]):
            yield line.start + start, line.start + end


def in_words(text: str) -> Iterator[Span]:
    """Words of the form name=value. Unlike a URL's parameter, these do not end at & or ;."""
    return in_pairs(_ASSIGNED_WORD, text)


def in_arguments(text: str) -> Iterator[Span]:
    """An argument, or a NAME=value variable, a line."""
    previous = ""
    for line in lines_of(text):
        if match := ARGUMENT.match(line.text):
            value, start = line.text[match.end() :], line.start + match.end()
            if is_secret_name(match[1]) and not is_harmless(value):
                yield start, line.end
            yield from shifted(in_words(value), start)
        is_after_flag = re.fullmatch("-[^= ]*", previous) and is_secret_name(previous)
        if is_after_flag and not line.text.startswith("--") and not is_harmless(line.text):
            yield line.start, line.end
        previous = line.text


def in_log(text: str) -> Iterator[Span]:
    return (match.span(1) for match in _QUERY.finditer(text))


def in_table(text: str) -> Iterator[Span]:
    """A variable and its value, as the MySQL client prints them."""
    return in_pairs(_CELLS, text)


def in_pairs(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    """The pattern's last two groups that matched are a name and its value."""
    for match in pattern.finditer(text):
        value = match.lastindex or 2
        if is_secret_name(match[value - 1]) and not is_harmless(match[value].strip()):
            yield match.span(value)
