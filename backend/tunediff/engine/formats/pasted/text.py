"""Undoes what editors, terminals, chats and locales do to text on its way here."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_ESCAPES = re.compile(
    r"\x1b(?:\[[0-9;?]{0,40}[ -/]?[@-~]|\][^\x07\x1b\n]{0,400}(?:\x07|\x1b\\)|[()][0-9A-B]|[=>78])"
    r"|(?:\^\[|\ufffd|\u241b)\[[0-9;]{0,40}[mK]"
)
_SPACES = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\0\x07\x0c\x0e\x0f\x1a\u200b-\u200f\u2060\ufeff]")
_LINE_ENDS = re.compile("\r++\n?|[\x85\u2028\u2029]")
_NUMBER = re.compile(r"-?\d{1,20}(?:[.,]\d{1,20})?(?:[eE][-+]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(r"-?\d{1,3}(?:,\d{3}){2,6}|-?\d{1,3}(?:,\d{3}){1,6}\.\d{1,20}", re.ASCII)
_SIZE = re.compile(r"([\d.,]{1,30})([BKMGTP])(?:i?B?)", re.ASCII | re.IGNORECASE)
_REMARK = re.compile(r"\s(?:(?:#|//)(?: |[^\0-\x7f])|<-|<<<|[←⬅])")
_CONTROLS = re.compile(rb"\0++|[\x01-\x06\x10-\x19]")
_SNIFFED = 4096


def wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32, with or without a byte order mark."""
    if marked := next((name for mark, name in _MARKS if data.startswith(mark)), None):
        return marked
    head = data[:_SNIFFED]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 3 and min(even, odd) < len(head) / 50:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def decode(data: bytes) -> str | None:
    """Plain text with LF line ends, or None for a binary file."""
    if encoding := wide_encoding(data):
        return plain(data.decode(encoding, "replace"))
    # A log that was truncated in place has runs of NUL, and is still text.
    head = data.lstrip(b"\0")[:_SNIFFED]
    if len(_CONTROLS.findall(head)) > 1 + len(head) / 50:
        return None
    try:
        # Not final, because a file can be cut off inside a character.
        return plain(codecs.getincrementaldecoder("utf-8")().decode(data))
    except UnicodeDecodeError:
        text = data.decode("utf-8", "surrogateescape").replace("\udca0", " ")
        return plain(re.sub("[\udc80-\udcff]", "\ufffd", text))


def plain(text: str) -> str:
    text = _LINE_ENDS.sub("\n", _ESCAPES.sub("", text))
    return _INVISIBLE.sub("", _SPACES.sub(" ", text))


def without_remark(line: str) -> str:
    """Without what someone wrote at its end, as in `58234  # near the limit`."""
    remark = _REMARK.search(line)
    return line[: remark.start()].rstrip() if remark else line


def number(cell: str) -> float | None:
    """A cell's value. A lone comma is a decimal one, as no command here groups digits."""
    cell = cell.removesuffix("%")
    if _NUMBER.fullmatch(cell):
        return float(cell.replace(",", "."))
    return float(cell.replace(",", "")) if _GROUPED.fullmatch(cell) else None


def size(cell: str, unit: float) -> float | None:
    """Bytes: `3.7G` says its own unit, and a bare number is in `unit`."""
    if match := _SIZE.fullmatch(cell):
        cell, unit = match[1], 1024 ** "BKMGTP".index(match[2].upper())
    value = number(cell)
    return None if value is None else value * unit
