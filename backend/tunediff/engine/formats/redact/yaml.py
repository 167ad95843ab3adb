"""Secrets in YAML, found by line so that a broken file is redacted too."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator

from tunediff.engine.formats.redact.lines import (
    ARGUMENT,
    after_flag,
    in_comment,
    in_pairs,
    in_words,
)
from tunediff.engine.formats.redact.names import is_harmless, is_secret_name
from tunediff.engine.formats.redact.spans import Line, Span, lines_of, shifted

# Anchors and tags stay, because other lines may depend on them.
_LINE = re.compile(
    r"(?P<indent>[ \t]*+)(?P<dashes>(?:-(?:[ \t]++|$))*+)"
    r"""(?:(?P<key>"[^"]*+"|'[^']*+'|[^\s"'{#]\S*?)[ \t]*+:(?:[ \t]++|$))?"""
    r"(?:(?:&[\w-]++|!![a-z]++)(?:[ \t]++|$))*+(?P<value>.*)"
)
_BLOCK = re.compile(r"[|>][-+0-9]*+[ \t]*+(?:#.*)?")
_FLOW_PAIR = re.compile(r"""[{,] *+([\w.-]++): ++(\w[^,{}\[\]"']*+)""", re.ASCII)
_ALIAS = re.compile(r"\*[\w-]++")
_MARKS = re.compile(r"[ \t]*+#[# \t]*+")
_LONGEST_PATH = 500


def in_yaml(text: str) -> Iterator[Span]:
    lines = lines_of(text)
    yield from _in_lines(lines, range(len(lines)))
    yield from _in_comments(lines)


def _in_comments(lines: list[Line]) -> Iterator[Span]:
    """People comment an old secret out. With spaces for the marks, it reads as YAML again."""
    bodies, opened = {}, list(lines)
    for index, line in enumerate(lines):
        if marks := _MARKS.match(line.text):
            bodies[index] = Line(line.text[marks.end() :], line.start + marks.end())
            opened[index] = Line(" " * marks.end() + bodies[index].text, line.start)
    starts = [line.start for line in lines]
    for start, end in _in_lines(opened, bodies):
        index = bisect_right(starts, start) - 1
        if start == bodies[index].start and " " in bodies[index].text:
            continue  # A sentence, under a key with a secret's name.
        while index in bodies and bodies[index].start < end:
            yield max(start, bodies[index].start), min(end, bodies[index].end)
            index += 1


def _in_lines(lines: list[Line], wanted: Container[int]) -> Iterator[Span]:
    """The lines that are not wanted only say which keys the others are under."""
    parents: list[tuple[int, str]] = []
    after_secret_name = False  # As in "name: X-Api-Key", whose secret is the "value" that follows.
    last, previous_item = -1, ""
    for index, line in enumerate(lines):
        body = line.text.lstrip(" \t")
        if index <= last or not body or not (match := _LINE.match(line.text)):
            continue
        if body[0] == "#":
            yield from in_comment(line)
            continue
        indent, key, value = match.end("dashes"), match["key"] or "", match["value"]
        while parents and parents[-1][0] >= indent:
            parents.pop()
        path = f"{parents[-1][1]}.{key}"[-_LONGEST_PATH:] if parents else key
        if not key and index in wanted:
            yield from after_flag(previous_item, line, match.start("value"))
        previous_item = "" if key else value.strip()
        if not value or value[0] == "#":
            parents += [(indent, path)] * bool(key)
            continue
        if index not in wanted:
            continue
        yield from _in_variables(line, key, value)
        is_secret = is_secret_name(path) or (key == "value" and after_secret_name)
        after_secret_name = key == "name" and is_secret_name(value)
        if is_secret and not is_harmless(value) and not _ALIAS.fullmatch(value):
            last = _last_line(lines, index, indent if key else match.end("indent"))
            start = line.end if _BLOCK.fullmatch(value) else line.end - len(value)
            after = lines[last + 1].text.lstrip(" \t") if last + 1 < len(lines) else ""
            # Where a closing bracket stays, the opening one must.
            yield start + (start < line.end and after.startswith(("]", "}"))), lines[last].end


def _in_variables(line: Line, key: str, value: str) -> Iterator[Span]:
    start = line.end - len(value)
    if value[0] in "[{":
        yield from shifted(in_pairs(_FLOW_PAIR, value), start)
    elif "-D" in value:  # JVM options.
        yield from shifted(in_words(value), start)
    # In a list of variables, as in Compose, a value runs to the end of the line.
    name = None if key else ARGUMENT.match(value)
    if name and is_secret_name(name[1]) and not is_harmless(value[name.end() :]):
        yield start + name.end(), line.end


def _last_line(lines: list[Line], index: int, indent: int) -> int:
    """A value goes on through every line that is indented further."""
    while index + 1 < len(lines):
        text = lines[index + 1].text
        if text.strip(" \t") and len(text) - len(text.lstrip(" \t")) <= indent:
            break
        index += 1
    return index
