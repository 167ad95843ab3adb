"""Members and invitations."""

from uuid import UUID

from fastapi import APIRouter
from sqlalchemy import select

from tunediff.server.accounts import service, tokens
from tunediff.server.accounts.auth import Admin, Viewer
from tunediff.server.accounts.models import Membership, Organisation, Token, TokenKind
from tunediff.server.accounts.schemas import (
    Invitation,
    InvitationPreview,
    InvitationRequest,
    InvitationToken,
    IssuedInvitation,
    Member,
)
from tunediff.server.platform.dependencies import Db, PublicUrl
from tunediff.server.platform.errors import NotFoundError
from tunediff.server.platform.paging import Page, Paging, paginate

router = APIRouter()


def _show_invitation(token: Token) -> Invitation:
    return Invitation(
        id=token.id,
        email=token.name,
        role=token.role,
        created_at=token.created_at,
        expires_at=token.expires_at,
    )


@router.get("/members")
def list_members(caller: Viewer, page: Paging, db: Db) -> Page[Member]:
    members = select(Membership).filter_by(organisation_id=caller.organisation_id)
    order = (Membership.created_at, Membership.id)
    return paginate(db, members, page, by=order, show=Member.model_validate)


@router.get("/invitations")
def list_invitations(caller: Admin, page: Paging, db: Db) -> Page[Invitation]:
    """Those that can still be accepted."""
    pending = tokens.live(caller.organisation_id, TokenKind.INVITE)
    order = (Token.created_at, Token.id)
    return paginate(db, pending, page, by=order, descending=True, show=_show_invitation)


@router.post("/invitations", status_code=201)
def create_invitation(
    body: InvitationRequest, caller: Admin, url: PublicUrl, db: Db
) -> IssuedInvitation:
    token, secret = service.invite(
        db, caller.organisation_id, email=body.email, role=body.role, invited_by=caller.user_id
    )
    # Browsers do not send the fragment, so the secret stays out of access logs.
    return IssuedInvitation(**dict(_show_invitation(token)), url=f"{url}/invite#token={secret}")


@router.post("/invitations/preview")
def preview_invitation(body: InvitationToken, db: Db) -> InvitationPreview:
    """What a link offers, without using it up."""
    token = tokens.verify(db, TokenKind.INVITE, body.token)
    organisation = db.get_one(Organisation, token.organisation_id)
    return InvitationPreview(email=token.name, role=token.role, organisation=organisation.name)


@router.delete("/invitations/{invitation_id}", status_code=204)
def revoke_invitation(invitation_id: UUID, caller: Admin, db: Db) -> None:
    pending = tokens.live(caller.organisation_id, TokenKind.INVITE)
    if db.scalar(pending.where(Token.id == invitation_id)) is None:
        raise NotFoundError(f"There is no pending invitation with the id {invitation_id}.")
    tokens.revoke(db, Token.id == invitation_id)
