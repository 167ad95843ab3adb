"""What every renderer does to text before it escapes its own markup."""

import re
from urllib.parse import quote

# Control characters, and those that reorder or hide text: a reviewer must see them.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def visible(text: str) -> str:
    return _INVISIBLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return visible(" ".join(text.split()))


def lines_of(text: str) -> list[str]:
    return [one_line(line) for line in text.splitlines() if line.strip()]


def code_text(text: str) -> str:
    return visible(text.replace("\r\n", "\n")).removesuffix("\n")


def safe_url(url: str) -> str:
    """With nothing in it that ends a link in any markup."""
    return quote(url, safe=":/%")


def without_mentions(text: str) -> str:
    """For places that have no way to escape one."""
    return text.replace("@", "＠")


def size(text: str) -> int:
    """In bytes, which is never less than a tracker's own count of characters."""
    return len(text.encode())


def headline(text: str, limit: int) -> str:
    line = without_mentions(one_line(text))
    if size(line) <= limit:
        return line
    return line.encode()[: limit - size("…")].decode(errors="ignore") + "…"
