import html
import re

import pytest

from tunediff.trackers.document import Code, Paragraph, Section, Table
from tunediff.trackers.markup.wiki import wiki


def render(block):
    return wiki([Section(key="s", title="S", blocks=(block,))]).removeprefix("h2. S\n\n")


@pytest.mark.parametrize(
    "text",
    [
        "[~admin]",
        "!x.png!",
        "{html}<b>",
        "*a* _b_ -c- +d+",
        "a\\\\b|c",
        "h1. x",
        "&#42;",
        "# (y) :)",
    ],
)
def test_markup_becomes_character_references(text):
    rendered = render(Paragraph(text=text))
    assert html.unescape(rendered) == text
    assert not re.search(r"[][{}*_+!|\\<#&(:-]|h1\.", re.sub(r"&#\d+;", "", rendered))


def test_setting_names_stay_readable():
    text = "worker_rlimit_nofile on web-1: 1024 → 4096"
    assert render(Paragraph(text=text)) == text


def test_code_cannot_end_its_block():
    assert render(Code(text="+a *b*\n")) == "{noformat}\n+a *b*\n{noformat}"
    assert not re.search(r"[{\[]", render(Code(text="+# {NOFORMAT}[~admin]")))


def test_an_empty_cell_does_not_become_a_header():
    assert render(Table(header=("a", "b"), rows=(("", "x"),))) == "||a||b||\n| |x|"
