import re
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from sqlalchemy import func, select

from tunediff.server.accounts.auth import Viewer
from tunediff.server.changes.models import Change
from tunediff.server.changes.workflow import ChangeState
from tunediff.server.hosts.models import Host
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.models import containing
from tunediff.server.platform.schemas import Schema

_OF_EACH_KIND = 6

router = APIRouter(tags=["search"])


class FoundHost(Schema):
    id: UUID
    hostname: str
    p0: int
    p1: int
    p2: int


class FoundChange(Schema):
    id: UUID
    number: int
    title: str
    state: ChangeState


class SearchResults(Schema):
    hosts: list[FoundHost]
    changes: list[FoundChange]


@router.get("/search")
def search_everything(
    caller: Viewer, db: Db, q: Annotated[str, Query(max_length=255)] = ""
) -> SearchResults:
    """The best few hosts by name, and changes by title or number."""
    q = q.strip()
    # Of the names that contain the text, one of its length is an exact match.
    hosts = (
        select(Host)
        .filter_by(organisation_id=caller.organisation_id)
        .where(containing(Host.hostname, q))
        .order_by(func.length(Host.hostname) != len(q), Host.urgency_rank, Host.hostname)
    )
    number = re.fullmatch(r"#?([0-9]{1,9})", q)
    numbered = Change.number == (int(number[1]) if number else 0)
    changes = (
        select(Change.id, Change.number, Change.title, Change.state)
        .filter_by(organisation_id=caller.organisation_id)
        .where(numbered | containing(Change.title, q))
        .order_by(numbered.desc(), Change.number.desc())
    )
    return SearchResults(
        hosts=[FoundHost.model_validate(row) for row in db.scalars(hosts.limit(_OF_EACH_KIND))],
        changes=[
            FoundChange.model_validate(row) for row in db.execute(changes.limit(_OF_EACH_KIND))
        ],
    )
