"""Secrets in redis.conf."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.config.file import REDACTED
from tunediff.engine.formats.redact.spans import Span, lines_of

# A renamed command's new name works as a password.
_SECRET = re.compile(
    r"[ \t#]*+(?i:requirepass|masterauth|primaryauth|tls-(?:client-)?key-file-pass"
    r"|rename-command[ \t]++\S++|sentinel[ \t]++(?:auth-pass[ \t]++\S++|sentinel-pass)"
    r"|loadmodule[ \t].*?[ \t]password)[ \t]++(\S.*)"
)
_USER = re.compile(r"[ \t#]*+(?i:user)[ \t]")
_PASSWORD = re.compile(r'[ \t](?:"[><#!]((?:\\.|[^"\\])*+)"|[><#!](\S++))')


def in_redis(text: str) -> Iterator[Span]:
    for line in lines_of(text):
        if (match := _SECRET.match(line.text)) and match[1].strip("\"' "):
            yield line.start + match.start(1), line.end
        if user := _USER.match(line.text):
            for password in _PASSWORD.finditer(line.text, user.end()):
                start, end = password.span(password.lastindex or 1)
                if line.text[start - 1 : end] != REDACTED:
                    yield line.start + start, line.start + end
