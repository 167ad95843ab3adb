"""JSON for the database. Pydantic's is much faster, but refuses some of what Python's takes."""

import json
from typing import Any

from pydantic_core import from_json, to_json


def dumps(value: object) -> str:
    try:
        return to_json(value).decode()
    except ValueError:
        return json.dumps(value)


def loads(text: str | bytes) -> Any:
    try:
        return from_json(text)
    except ValueError:
        return json.loads(text)
