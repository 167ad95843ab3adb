from uuid import UUID

from fastapi import APIRouter, Response

from tunediff.server.accounts.auth import Viewer
from tunediff.server.changes.models import Change
from tunediff.server.changes.service import describe
from tunediff.server.platform.database import get_owned
from tunediff.server.platform.dependencies import Db, PublicUrl
from tunediff.server.platform.downloads import download, file_of
from tunediff.server.tickets.markdown import render_markdown
from tunediff.server.tickets.service import ticket_for

MARKDOWN = "text/markdown"

router = APIRouter(tags=["changes"])


@router.get(
    "/changes/{change_id}/ticket", response_class=Response, responses={200: file_of(MARKDOWN)}
)
def download_ticket(change_id: UUID, caller: Viewer, public_url: PublicUrl, db: Db) -> Response:
    """The change as one Markdown document, as it stands now."""
    change = describe(db, get_owned(db, Change, caller.organisation_id, change_id), caller)
    markdown = render_markdown(ticket_for(db, change, public_url))
    return download(markdown, MARKDOWN, f"change-{change.number}.md")
