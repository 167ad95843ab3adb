"""The wiki markup of Jira Data Center."""

import re
from collections.abc import Sequence
from typing import assert_never

from tunediff.trackers.document import Block, Code, Heading, Items, Link, Paragraph, Section, Table
from tunediff.trackers.markup.text import code_text, lines_of, one_line, safe_url

# A backslash cannot escape itself here, so markup is written as character references.
_MARKUP = re.compile(
    r"""[\\*^~{}\[\]|!#&<>@?+]
    | (?<![^\W_])[-_] | [-_](?![^\W_])     # inside a word these are never markup
    | [:;](?=\S) | \((?=\S{1,7}\))         # links, and emoticons such as :) and (y)
    | (?<=^h[1-6])\. | (?<=^bq)\.""",
    re.VERBOSE,
)


def wiki(sections: Sequence[Section]) -> str:
    parts = []
    for section in sections:
        parts.append(f"h2. {_inline(section.title)}")
        parts.extend(map(_block, section.blocks))
    return "\n\n".join(part for part in parts if part)


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"h3. {_inline(block.text)}"
        case Paragraph():
            return "\n\n".join(map(_inline, lines_of(block.text)))
        case Code():
            return _code(block)
        case Table():
            return "\n".join([_row(block.header, "||"), *(_row(row, "|") for row in block.rows)])
        case Items():
            marker = "#" if block.numbered else "*"
            return "\n".join(
                f"{marker} {_inline(item.text)}" + (f"\n{_code(item.code)}" if item.code else "")
                for item in block.items
            )
        case Link():
            return f"[{_inline(block.text)}|{safe_url(block.url)}]"
        case _:
            assert_never(block)


def _code(code: Code) -> str:
    text = code_text(code.text)
    if "{noformat" in text.lower():
        # Nothing escapes the end of that block, so this text cannot go in one.
        return "\n".join(_escape(line).replace(" ", "&#160;") for line in text.split("\n"))
    return f"{{noformat}}\n{text}\n{{noformat}}"


def _row(cells: tuple[str, ...], bar: str) -> str:
    return bar + bar.join(_inline(cell) or " " for cell in cells) + bar


def _inline(text: str) -> str:
    return _escape(one_line(text))


def _escape(text: str) -> str:
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)
