"""Secrets that no setting names: in URLs, in SQL statements and in the prose of comments."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.redact.names import is_harmless
from tunediff.engine.formats.redact.spans import Span, lines_of, shifted

_FLAGS = re.ASCII | re.IGNORECASE
_URL_TAIL = re.compile(r"""https?://[^\s"'/?<]*+([^\s"'<;]++)""", _FLAGS)
_URL_SETTING = re.compile(r"""ur[il]["']?[ \t]*+[=:][ \t]*+["']?([\w-]++)(?![^\s"'])""", _FLAGS)
_WEBHOOK = re.compile(
    r"""(?:hook|secret)[._-]?ur[il]["']?[ \t]*+[=:][ \t]*+["']?https?://[^\s"'/]++/([^\s"'<;]++)""",
    _FLAGS,
)
# An OAuth code or a function's key. An HTTP status is too short to match.
_CODE = re.compile(r"""[?&](?:amp;)?(?:code|ticket|otp)=([^\s"'&;#<$][^\s"'&;#<]{3,}+)""", _FLAGS)
_PART = re.compile(r"(?:[\w-]|%[0-9A-F]{2})++", _FLAGS)
_RUN = re.compile(r"[0-9a-z]{16,}+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", _FLAGS)
_STATEMENT = re.compile(
    r"\b(?:(?:set +password\b[^=\n]{0,200}+= *+|identified +(?:(?:with|via) +\w+ +)?"
    r"(?:by|as|using) +)(?:\w*password[ (]*+)?|(?:role|user) +\S{1,200}+ +(?:\w+ +){0,8}password +)"
    r"""(?:'((?:''|\\.|[^'\\\r\n])++)|\\?"((?:\\[^"\r\n]|[^"\\\r\n])++))"""
    r"""|\b(?:config +set +(?:requirepass|masterauth)|mysqladmin\b.{0,200} password) +["']?"""
    r"""([^\s"']++)""",
    _FLAGS,
)
_MENTION = re.compile(
    r"\b(?:pass(?:word|wd|phrase|code)|pwd?|secret|token|api[ -]?key|credential)s?\b", _FLAGS
)
_COMMENT = re.compile(r"(?:^|[ \t;])(?:#|//|<!--)|^[ \t]*+[;!]")
_WORD = re.compile(r"[^ \t]++")
_DESCRIPTION = re.compile(
    r"[a-z]+(?:ed|ing|ble|ive|ory|al|ary)|set|sent|empty|blank|wrong|valid|invalid|here|below|above"
    r"|elsewhere|secret|long|short|weak|read|kept|given|known|unknown|the|an?|not|in",
    _FLAGS,
)
_WORDS_AFTER_MENTION = 6


def in_phrases(text: str) -> Iterator[Span]:
    lower = text.lower()
    if "url" in lower or "uri" in lower or "://" in text:
        yield from _in_urls(text)
    yield from (match.span(1) for match in _CODE.finditer(text))
    if any(hint in lower for hint in ("password", "identified", "requirepass", "masterauth")):
        yield from (match.span(match.lastindex or 1) for match in _STATEMENT.finditer(text))
    if _MENTION.search(text):
        for line in lines_of(text):
            yield from shifted(_in_prose(line.text), line.start)


def _in_urls(text: str) -> Iterator[Span]:
    yield from (match.span(1) for match in _WEBHOOK.finditer(text))
    for pattern in (_URL_TAIL, _URL_SETTING):
        for match in pattern.finditer(text):
            for part in _PART.finditer(text, *match.span(1)):
                if any(_mixes_letters_and_digits(run) for run in _RUN.findall(part[0])):
                    yield part.span()


def _in_prose(line: str) -> Iterator[Span]:
    """As in "# the old password was hunter2"."""
    if not (comment := _COMMENT.search(line)):
        return
    end = len(line.rstrip(" \t").removesuffix("-->").rstrip(" \t"))
    left, previous = 0, ""
    for word in _WORD.finditer(line, comment.end(), end):
        opened = word[0].lstrip("\"'`(")
        bare = opened.rstrip("\"'`),.;:\\")
        is_stated = previous in ("is", "was", "to") and (
            word[0][0] in "\"'`" or (word.end() == end and previous != "to")
        )
        if left > 0 and _is_password(bare, is_stated):
            start = word.end() - len(opened)
            quote = word[0][0]
            closing = line.find(quote, start) if is_stated and quote in "\"'`" else -1
            yield start, closing if closing >= 0 else start + len(bare)
        is_mention = _MENTION.search(word[0]) or (previous, bare.lower()) == ("api", "key")
        left, previous = _WORDS_AFTER_MENTION if is_mention else left - 1, bare.lower()


def _is_password(word: str, is_stated: bool) -> bool:
    if is_harmless(word) or word[0] in "/$<" or "://" in word or "=" in word.rstrip("="):
        return False
    if is_stated:
        return not _DESCRIPTION.fullmatch(word)
    return len(word.encode(errors="replace")) >= 6 and _mixes_letters_and_digits(word)


def _mixes_letters_and_digits(word: str) -> bool:
    return bool(re.search("[0-9]", word) and re.search("[A-Za-z]", word))
