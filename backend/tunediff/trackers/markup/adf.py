"""The Atlassian Document Format of Jira Cloud. It is a tree, so text needs no escaping."""

from collections.abc import Iterator, Sequence
from typing import Any, assert_never

from tunediff.trackers.document import Block, Code, Heading, Items, Link, Paragraph, Section, Table
from tunediff.trackers.markup.text import code_text, lines_of, one_line, safe_url

Node = dict[str, Any]


def adf(sections: Sequence[Section]) -> Node:
    content = []
    for section in sections:
        content.append(_heading(section.title, 2))
        content.extend(node for block in section.blocks for node in _block(block))
    return {"type": "doc", "version": 1, "content": content}


def _block(block: Block) -> Iterator[Node]:
    match block:
        case Heading():
            yield _heading(block.text, 3)
        case Paragraph():
            yield from map(_paragraph, lines_of(block.text))
        case Code():
            yield _code(block)
        case Table():
            rows = [_row(row, "tableCell") for row in block.rows]
            yield _node("table", [_row(block.header, "tableHeader"), *rows])
        case Items():
            items = [
                _node("listItem", [_paragraph(i.text), *([_code(i.code)] if i.code else [])])
                for i in block.items
            ]
            if items:
                yield _node("orderedList" if block.numbered else "bulletList", items)
        case Link():
            mark = {"type": "link", "attrs": {"href": safe_url(block.url)}}
            yield _node("paragraph", [t | {"marks": [mark]} for t in _text(one_line(block.text))])
        case _:
            assert_never(block)


def _node(kind: str, content: list[Node]) -> Node:
    return {"type": kind, "content": content}


def _text(text: str) -> list[Node]:
    # An empty text node makes the whole document invalid.
    return [{"type": "text", "text": text}] if text else []


def _paragraph(text: str) -> Node:
    return _node("paragraph", _text(one_line(text)))


def _heading(text: str, level: int) -> Node:
    return _node("heading", _text(one_line(text))) | {"attrs": {"level": level}}


def _code(code: Code) -> Node:
    return _node("codeBlock", _text(code_text(code.text))) | {"attrs": {"language": code.language}}


def _row(cells: tuple[str, ...], kind: str) -> Node:
    return _node("tableRow", [_node(kind, [_paragraph(cell)]) for cell in cells])
