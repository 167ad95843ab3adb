from uuid import UUID

from sqlalchemy.orm import Session

from tunediff.server.accounts.auth import Principal
from tunediff.server.changes.models import Change
from tunediff.server.platform.database import get_owned


def change_of(db: Session, caller: Principal, change_id: UUID) -> Change:
    return get_owned(db, Change, caller.organisation_id, change_id)
