import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tunediff.engine.formats.redact import redact

VECTORS = json.loads((Path(__file__).parents[4] / "testdata/redaction-vectors.json").read_text())
SYNTAXES = sorted({"output", *(vector["kind"] for vector in VECTORS["vectors"])})


@pytest.mark.parametrize("vector", VECTORS["vectors"], ids=lambda vector: vector["name"])
def test_it_redacts_as_the_agent_does(vector):
    redacted = redact(vector["kind"], vector["input"])
    assert redacted == (vector["output"], vector["redacted_lines"] or [])
    assert redact(vector["kind"], vector["output"])[0] == vector["output"]


@pytest.mark.parametrize(
    ("syntax", "text"),
    [
        ("output", "| wsrep_sst_auth | sst:hunter2 |"),
        ("output", "report_password\thunter2"),
        ("output", "mysql -uroot -phunter2 -e 'show global status'"),
    ],
)
def test_it_redacts_what_only_people_paste(syntax, text):
    assert "hunter2" not in redact(syntax, text)[0]


WORDS = ["password", "token", "=", ": ", " ", "\n", "\r\n", '"', "'", "\\", "#", "{", "}", ";", "x"]


@given(
    st.sampled_from(SYNTAXES), st.lists(st.sampled_from([*WORDS, "?", "|", "- ", "map ", "if "]))
)
def test_only_the_listed_lines_change(syntax, words):
    text = "".join(words)
    redacted, listed = redact(syntax, text)
    pairs = zip(text.split("\n"), redacted.split("\n"), strict=True)
    assert {number for number, (a, b) in enumerate(pairs, 1) if a != b} <= set(listed)
