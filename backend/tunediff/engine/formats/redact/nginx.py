"""Secrets in nginx's syntax. Unlike the config parser, its scanner accepts any text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tunediff.engine.formats.redact.any_text import in_assignments
from tunediff.engine.formats.redact.names import is_harmless, is_secret_name
from tunediff.engine.formats.redact.spans import Span, shifted

_TOKEN = re.compile(
    r"""(?P<end>[;{}])|#++(?P<comment>[^\n]*+)|"(?P<double>(?:\\.|[^"])*+)"?"""
    r"""|'(?P<single>(?:\\.|[^'])*+)'?|(?P<bare>(?:\\.|\$\{|[^ \t\r\n;{\ufeff])++)""",
    re.DOTALL,
)
_NAMES_ITS_VALUE = re.compile(
    r"set|set_by_lua|js_var|sub_filter|redis2_query|passenger_env_var"
    r"|auth_request_set|add_(?:header|trailer)|\w+_(?:set_header|param)"
)
# proxy_pass and proxy_cache_key are no secrets, so a directive's name gets a stricter test.
_SECRET_DIRECTIVE = re.compile(
    r"\w*(?:password|passwd|secret|secret_key|_token|api_key|access_key|signing_key|auth_jwt_key)"
    r"|secure_link_md5|set_hmac_\w+|encrypted_session_(?:key|iv)"
)
_ONLY_VARIABLES = re.compile(r"(?i:bearer |basic )?(?:\$\w++|\$\{\w++\}|[ :;,])*+")
_MAP_KEYWORDS = ("default", "include", "hostnames", "volatile")


class _Word(NamedTuple):
    text: str
    start: int


_Directive = tuple[list[_Word], str]
"""Its words, and the character that ended it, if any."""


def in_nginx(text: str) -> Iterator[Span]:
    directives, comments = _scan(text)
    yield from _in_directives(directives)
    # Only inside quotes and comments can a value hold a semicolon.
    for word in (*comments, *(word for words, _ in directives for word in words)):
        if ";" in word.text and "\n" not in word.text:
            yield from shifted(in_assignments(word.text, ends_at_semicolon=False), word.start)
    # People comment an old secret out rather than delete it. With all other text blanked, a
    # commented-out block reads as a block.
    blanked = [" "] * len(text)
    for comment in comments:
        directives, _ = _scan(comment.text)
        if directives and directives[0][1]:
            yield from shifted(_in_directives(directives), comment.start)
            blanked[comment.start - 1 : comment.start + len(comment.text)] = f"\n{comment.text}"
    commented = "".join(blanked)
    for start, end in _in_directives(_scan(commented)[0]):
        if text[start:end] == commented[start:end]:
            yield start, end


def _scan(text: str) -> tuple[list[_Directive], list[_Word]]:
    directives: list[_Directive] = []
    comments: list[_Word] = []
    words: list[_Word] = []
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup or ""
        if kind == "end":
            directives.append((words, token[0]))
            words = []
        else:
            (comments if kind == "comment" else words).append(_Word(token[kind], token.start(kind)))
    return directives + [(words, "")] * bool(words), comments


def _in_directives(directives: list[_Directive]) -> Iterator[Span]:
    secret_keys = secret_values = False  # Of the map block that is open.
    for words, end in directives:
        hidden: list[_Word] = []
        if len(words) < 2 or words[0].text == "include":
            pass
        elif secret_keys or secret_values:
            hidden += words[:1] * (secret_keys and words[0].text not in _MAP_KEYWORDS)
            # 0 and 1 are verdicts, as in $valid_token.
            hidden += words[1:2] * (secret_values and len(words[1].text) > 1)
        elif words[0].text == "map" and len(words) == 3 and end == "{":
            secret_keys, secret_values = (is_secret_name(word.text) for word in words[1:])
        else:
            hidden = _secret_arguments(words[0].text, words[1:])
        for word in hidden:
            if not _ONLY_VARIABLES.fullmatch(word.text) and not is_harmless(word.text):
                yield word.start, word.start + len(word.text)
        if end == "}":
            secret_keys = secret_values = False


def _secret_arguments(directive: str, arguments: list[_Word]) -> list[_Word]:
    if directive == "if":  # As in ($http_x_api_key != "literal").
        condition = arguments[arguments[0].text == "(" :]
        if len(condition) < 3 or not is_secret_name(condition[0].text):
            return []
        text, start = condition[2]
        return [_Word(text.removesuffix(")") if len(condition) == 3 else text, start)]
    if _NAMES_ITS_VALUE.fullmatch(directive) and is_secret_name(arguments[0].text):
        return arguments[1:2]
    return arguments if _SECRET_DIRECTIVE.fullmatch(directive) else []
