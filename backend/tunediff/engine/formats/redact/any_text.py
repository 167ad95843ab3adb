"""Secrets that look the same in every syntax."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.redact.names import is_harmless, is_secret_name
from tunediff.engine.formats.redact.spans import Span, lines_of, shifted

# A pattern's group is the secret. It runs only near its hint, which is far cheaper.
_SHAPES = {
    "://": r"""://([^\s"'/@:]*+:[^\s"']*|[^\s"'/@]++)@[\w\[$.-]""",
    "jdbc:oracle": r"""jdbc:oracle:\w++:([^\s"'@/]++/[^\s"']+)@""",
    "(?i:bearer)": r"(?i)\bbearer ++([\w.~+/=-]{8,})",
    "Basic": r"\bBasic ++((?=[A-Za-z0-9+/]{2,}?[A-Z0-9+/][A-Za-z0-9+/]{4})[A-Za-z0-9+/]++=*)",
    "eyJ": r"\b(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
    "A[KS]IA|AIza": r"\b((?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35})",
    "gh[posu]_|github_pat_|glpat-|xox|[sr]k_(?:live|test)_": (
        r"\b((?:gh[posu]_|github_pat_|glpat-|xox[a-z]-|[sr]k_(?:live|test)_)[\w-]{10,})"
    ),
    r"hooks\.slack|/api/webhooks": r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]+)",
    r"\$(?:[1256y]|apr1)": r"(\$(?:[156y]|2[abxy]|apr1)\$[\w./$=]{16,})",
    r"sk-|SG\.": r"\b(sk-[\w-]{32,}|SG\.[\w-]{16,}+\.[\w-]{16,})",
    "iscsi:": r"""iscsi:([^\s"'@]++)@""",
    "/bot": r"/bot\d++:([\w-]{30,})",
    r""":(?=[^\s"'@:]{1,200}+@(?:tcp|unix)\()""": r":([^@]++)",
    "Cookie:": r"""\bCookie: ++([\w.-]++=[^"'\r\n]*)""",
    "user(?:name)?=": r"""\buser(?:name)?=[\w./\\-]++%([^\s"',;&]+)""",  # In a CIFS mount.
    r":auth\(": r""":auth\((?:"[^"]*+", *+)?["']([^"']+)""",
    # A command's words are parted by spaces, or by quotes and commas as in Compose.
    "curl": r"""\bcurl\b.*[ "'](?:-u[ "',]*+|--user[ "',=]++)([^\s"']+)""",
    "mysql|mariadb|sshpass": (
        r"""\b(?:(?:mysql|mariadb)\w*+[ "',](?:.*[ "',])?-p["']?|sshpass[ "',]++-p[ "',]*+)"""
        r"""([^\s"',][^\s"']*)"""
    ),
    "redis-cli": r"""\bredis-cli\b.*[ "']-a[ "',]++([^\s"']+)""",
    "docker login|mongo(?:sh|dump|restore)": (
        r"""\b(?:docker login|mongo(?:sh|dump|restore))\b.*[ "']-p[ "',]++([^\s"']+)"""
    ),
}
_HINTS = re.compile("|".join(f"({hint})" for hint in _SHAPES))
_PATTERNS = [re.compile(pattern, re.ASCII) for pattern in _SHAPES.values()]
_REACH = 8192
_MOST_HINTS = 300
_KEY_EDGE = re.compile(r"-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,40}-----|(-----END )")
_KEY_LINE = re.compile(r"""[\w+/=<][^\r\n"']*+""")
_NAME = re.compile(r"""(?<![\w.-])([\w.-]++)([ \t"'\\\]]*+)([=:])[ \t]*+""", re.ASCII)
_FLAG = re.compile(r"""(?<![^\s"'])(--?[\w.-]++)(?:[ \t]++|["'],[ \t]*+)(?=[^\s-])""", re.ASCII)
# As in JDBC's password={a;b}, Java's X-Token=[a], and a string inside a PostgreSQL string.
_WRAPPED = re.compile(r"""(?<==)(?:[{\[]([^"'{}\[\]]++)[}\]]|''([\w<][^']*+)'')""", re.ASCII)
_SCHEME = re.compile(r"(?i:bearer|basic|token|digest|negotiate|ntlm|apikey) +")
_BARE_VALUE = re.compile(r"""(?:[^ \t\r"'&;<]|<(?!/\w++>))*+""", re.ASCII)
# A URL's parameter goes on past a semicolon. Where semicolons part them, it stops at the next one.
_URL_TAILS = dict.fromkeys("?&", re.compile(r"""(?:;++[^ \t\r"'&;<]++)++""")) | {
    ";": re.compile(r"""(?:;++[^ \t\r"'&;<=]++(?!=| \w++=))++""", re.ASCII)
}
_REFERENCE = re.compile(r"\$\{[\w.-]++:?\}|\$[a-z_]++|\$[A-Z_]++")
# A size, as in zone=auth:10m, reads as a port does.
_PORT = re.compile(r"\d{1,5}+[kKmM]*+(?![\w.-])", re.ASCII)


def in_any_text(text: str, *, ends_at_semicolon: bool) -> Iterator[Span]:
    yield from _in_private_keys(text)
    for line in lines_of(text):
        yield from shifted(in_assignments(line.text, ends_at_semicolon), line.start)
        for find in (_in_shapes, _in_flags):
            yield from shifted(find(line.text), line.start)


def _in_private_keys(text: str) -> Iterator[Span]:
    start = None
    for edge in _KEY_EDGE.finditer(text):
        if not edge[1]:
            start = start or edge.end()
        elif start:
            for part in _KEY_LINE.finditer(text, start, edge.start()):
                body = part[0].rstrip(" \t\\;,")
                yield part.start(), part.start() + len(body) * (len(body) > 1)
            start = None


def _in_shapes(line: str) -> Iterator[Span]:
    for count, hint in enumerate(_HINTS.finditer(line)):
        if count == _MOST_HINTS:  # No real line is like this, and looking on would be slow.
            yield hint.start(), len(line)
            return
        pattern = _PATTERNS[(hint.lastindex or 1) - 1]
        if match := pattern.match(line, hint.start(), hint.start() + _REACH):
            yield match.span(1)


def in_assignments(line: str, ends_at_semicolon: bool) -> Iterator[Span]:
    """name=value and name: value, with or without quotes."""
    done = 0
    for match in _NAME.finditer(line):
        name, gap, sign = match.groups()
        start, value = match.start(), match.end()
        if match.start(3) < done or not is_secret_name(name) or _is_address(line, match):
            continue
        if sign == "=" and not gap and value > match.end(3):
            continue  # "password= next" is an empty value.
        before = line[start - 1] if start else ""
        if (
            before in ('"', "'")
            and not gap
            and name[0] != "-"
            and line[value : value + 1] not in "\"'"
        ):
            secret = value, _quote_end(line, value, before)  # "NAME=a b"
        else:
            secret = value_at(line, value)
            if not ends_at_semicolon and (tail := _URL_TAILS.get(before)):
                found = tail.match(line, secret[1])
                secret = secret[0], found.end() if found else secret[1]
        text = line[secret[0] : secret[1]]
        if not is_harmless(text) and not _REFERENCE.fullmatch(text):
            yield secret
            done = secret[1]


def _is_address(line: str, name: re.Match[str]) -> bool:
    """Whether the colon after a name belongs to an address, such as auth:8080."""
    if name[3] != ":" or name[2] or line.endswith("${", 0, name.start()):
        return False
    return line.endswith("//", 0, name.start()) or bool(_PORT.match(line, name.end(3)))


def _in_flags(line: str) -> Iterator[Span]:
    for match in _FLAG.finditer(line):
        if is_secret_name(match[1]):
            start, end = value_at(line, match.end())
            if not is_harmless(line[start:end]):
                yield start, end


def value_at(line: str, at: int) -> Span:
    """The value that starts here, without the punctuation around it."""
    if wrapped := _WRAPPED.match(line, at):
        return wrapped.span(wrapped.lastindex or 1)
    for quote in ('"', "'", '\\"'):
        if line.startswith(quote, at) and line.find(quote, at + len(quote)) >= 0:
            return at + len(quote), _quote_end(line, at + len(quote), quote)
    # These open a structure, an alias or an anchor, or are an operator.
    first = line[at : at + 1]
    if not first or first in "{[" or (first in "|>&*!#=~" and line.endswith(" ", 0, at)):
        return at, at
    if scheme := _SCHEME.match(line, at):
        at = scheme.end()
    value = (bare[0] if (bare := _BARE_VALUE.match(line, at)) else "").rstrip(",\\")
    for opening, closing in ("{}", "[]", "()", "{}"):
        spare = min(
            value.count(closing) - value.count(opening), len(value) - len(value.rstrip(closing))
        )
        value = value[: len(value) - max(spare, 0)]
    return at, at + len(value)


def _quote_end(line: str, at: int, quote: str) -> int:
    while at < len(line) and not line.startswith(quote, at):
        at += 2 if line[at] == "\\" else 1
    return min(at, len(line))
