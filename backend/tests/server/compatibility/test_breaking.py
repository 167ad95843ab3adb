"""The comparison of OpenAPI documents, on those that FastAPI writes."""

from typing import Annotated, Literal

import pytest
from fastapi import FastAPI, Query
from pydantic import Field, create_model

from tests.server.compatibility.breaking import breaking_changes

NAME = (Annotated[str, Field(max_length=20)], ...)
SENT = {"name": NAME, "kind": (Literal["api", "enroll"], "api"), "days": (int | None, None)}
ANSWER = {"id": (int, ...), "state": (Literal["open", "fixed"], ...), "note": (str | None, ...)}


def document(path="/things", status=201, role="engineer", page_limit=200, sent=(), answer=()):
    def model(name, fields, changes):
        return create_model(name, **{k: v for k, v in (fields | dict(changes)).items() if v})

    def make_thing(body, limit=50): ...

    make_thing.__annotations__ = {
        "body": model("Sent", SENT, sent),
        "limit": Annotated[int, Query(le=page_limit)],
        "return": create_model("Page", items=(list[model("Thing", ANSWER, answer)], ...)),
    }
    app = FastAPI()
    extra = {"x-role": role}
    app.post(path, status_code=status, operation_id="make_thing", openapi_extra=extra)(make_thing)
    return app.openapi()


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"role": "viewer"},
        {"page_limit": 500},
        {"sent": {"colour": (str, "red")}},
        {"sent": {"name": (str | None, None)}},
        {"sent": {"kind": (Literal["api", "enroll", "ci"], "api")}},
        {"sent": {"days": (float | None, None)}},
        {"answer": {"colour": (str, ...)}},
        {"answer": {"state": (Literal["open", "fixed", "muted"], ...)}},
        {"answer": {"note": (str, ...)}},
    ],
)
def test_additions_pass(change):
    assert breaking_changes(document(), document(**change)) == []


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"path": "/items"}, "is gone"),
        ({"status": 200}, "response 201 is gone"),
        ({"role": "admin"}, "now needs the role admin"),
        ({"page_limit": 100}, "parameters.query.limit has a tighter maximum"),
        ({"sent": {"colour": (str, ...)}}, "body.colour is now required"),
        ({"sent": {"days": None}}, "body.days is gone"),
        ({"sent": {"days": (int, 7)}}, "body.days no longer takes null"),
        ({"sent": {"kind": (Literal["api"], "api")}}, "body.kind has lost ['enroll']"),
        (
            {"sent": {"name": (Annotated[str, Field(max_length=10)], ...)}},
            "body.name has a tighter maxLength",
        ),
        ({"answer": {"note": None}}, "201.items[].note is gone"),
        ({"answer": {"id": (int, 0)}}, "201.items[].id is now optional"),
        ({"answer": {"id": (str, ...)}}, "201.items[].id can now be string"),
        ({"answer": {"id": (int | None, ...)}}, "201.items[].id can now be null"),
        (
            {"answer": {"state": (Literal["open", "resolved"], ...)}},
            "201.items[].state has lost ['fixed']",
        ),
    ],
)
def test_breaks_are_named(change, complaint):
    assert breaking_changes(document(), document(**change)) == [f"POST /things: {complaint}"]
