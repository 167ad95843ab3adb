"""Replaces secrets with a marker, as the agent does. testdata/redaction-vectors.json binds both.

It never adds or removes a line, and a config file keeps its syntax.
"""

from collections.abc import Callable, Iterable

from tunediff.engine.formats.config.file import REDACTED, split_lines
from tunediff.engine.formats.redact import lines
from tunediff.engine.formats.redact.any_text import in_any_text
from tunediff.engine.formats.redact.nginx import in_nginx
from tunediff.engine.formats.redact.phrases import in_phrases
from tunediff.engine.formats.redact.redis import in_redis
from tunediff.engine.formats.redact.spans import Span, is_continued, merged
from tunediff.engine.formats.redact.xml import in_xml
from tunediff.engine.formats.redact.yaml import in_yaml

_FINDERS: dict[str, Callable[[str], Iterable[Span]]] = {
    "nginx": in_nginx,
    "yaml": in_yaml,
    "properties": lines.in_properties,
    "sysctl": lines.in_properties,
    "systemd": lines.in_systemd,
    "log": lines.in_log,
    "arguments": lines.in_arguments,
    "xml": in_xml,
    "redis": in_redis,
    "plain": lines.in_words,
    "output": lines.in_table,
}


def redact(syntax: str, text: str) -> tuple[str, list[int]]:
    """The text without its secrets, and the numbers, from 1, of the lines that changed."""
    kept, changed = [], []
    at, number = 0, 1
    anywhere = in_any_text(text, ends_at_semicolon=syntax == "nginx")
    for start, end in merged([*_FINDERS[syntax](text), *anywhere, *in_phrases(text)]):
        kept.append(text[at:start])
        number += text.count("\n", at, start)
        for line in split_lines(text[start:end]):
            # Indentation, line ends and continuation marks are syntax.
            body = line.lstrip(" \t")
            content = body.rstrip("\r\n")
            if content != body and is_continued(content):
                content = content[:-1]
            kept += [line[: len(line) - len(body)], REDACTED * bool(content), body[len(content) :]]
            changed += [number] * bool(content)
            number += line.count("\n")
        at = end
    return "".join([*kept, text[at:]]), list(dict.fromkeys(changed))
