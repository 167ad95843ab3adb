"""Plain text, for ServiceNow's fields."""

import re
import textwrap
from collections.abc import Sequence
from typing import assert_never

from tunediff.trackers.document import Block, Code, Heading, Items, Link, Paragraph, Section, Table
from tunediff.trackers.markup.text import code_text, lines_of, one_line, safe_url

# In a journal, [code] starts HTML and @[ starts a mention.
_ACTIVE = re.compile(r"\[(?=/?code\])|@(?=\[)", re.IGNORECASE)


def plain(sections: Sequence[Section]) -> str:
    parts = []
    for section in sections:
        parts.append(one_line(section.title).upper())
        parts.extend(map(_block, section.blocks))
    return inert("\n\n".join(part for part in parts if part))


def inert(text: str) -> str:
    return _ACTIVE.sub(r"\g<0> ", text)


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"{one_line(block.text)}:"
        case Paragraph():
            return "\n".join(lines_of(block.text))
        case Code():
            return code_text(block.text)
        case Table():
            return "\n".join(" | ".join(map(one_line, row)) for row in (block.header, *block.rows))
        case Items():
            lines = []
            for number, item in enumerate(block.items, start=1):
                lines.append((f"{number}. " if block.numbered else "- ") + one_line(item.text))
                if item.code:
                    lines.append(textwrap.indent(code_text(item.code.text), "    "))
            return "\n".join(lines)
        case Link():
            return f"{one_line(block.text)}: {safe_url(block.url)}"
        case _:
            assert_never(block)
