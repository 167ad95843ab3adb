"""Files that another tool writes, and would write again over an edit."""

import re

from tunediff.engine.formats.config.file import BOM, ConfigFile
from tunediff.engine.model.base import Source

_HEADER_LINES = 30
_COMMENT = re.compile(rf"{BOM}?\s*(?:[#;!]|<!--|<\?xml|---|$)")
_TOOL = r"(?:ansible|puppet|chef|salt(?:stack)?|cfengine|terraform|nixos|juju|cloud-init|confd)"
_MARK = re.compile(
    rf"\b{_TOOL}[ _-]managed\b(?! block)"
    rf"|\b(?:managed|generated|maintained|controlled|deployed)\b.{{0,60}}"
    rf"\b(?:by|with|via) {_TOOL}\b"
    r"|\bdo not (?:edit|modify)\W*(?:$|this file|manually|by hand|directly)"
    r"|\b(?:changes|edits|modifications)\b.{0,40}\bwill be (?:overwritten|lost)",
    re.IGNORECASE,
)
_BLOCK = re.compile(r"\s*(?:#|<!--)\s*(BEGIN|END|START)\b.*\bmanaged (?:block|zone)\b", re.I)


def managed_mark(file: ConfigFile, line: int) -> Source | None:
    """The comment that gives this line to a tool: the file's header, or a block's first line."""
    for number, text in enumerate(file.lines[:_HEADER_LINES], 1):
        if not _COMMENT.match(text):
            break
        if _MARK.search(text[:500].rstrip()):
            return _source(file, number)
    for number in range(min(line - 1, len(file.lines)), 0, -1):
        if edge := _BLOCK.match(file.lines[number - 1][:500]):
            return None if edge[1].upper() == "END" else _source(file, number)
    return None


def _source(file: ConfigFile, line: int) -> Source:
    return file.source_at(sum(map(len, file.lines[: line - 1])))
