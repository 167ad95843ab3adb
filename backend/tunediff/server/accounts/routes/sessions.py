"""The three ways to start a session, and the way to end it."""

from datetime import timedelta
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Response
from sqlalchemy.orm import Session

from tunediff.server.accounts import service, tokens
from tunediff.server.accounts.auth import COOKIE, Viewer, csrf_token_for, refuse_other_sites
from tunediff.server.accounts.models import Membership, Organisation, Role, Token, TokenKind, User
from tunediff.server.accounts.schemas import (
    AcceptInvitationRequest,
    SessionInfo,
    SetupRequest,
    SetupStatus,
    SignInRequest,
)
from tunediff.server.platform.dependencies import Db, PublicUrl

SESSION_LIFETIME = timedelta(days=7)

router = APIRouter()


class _Browser:
    def __init__(
        self, response: Response, url: PublicUrl, _: Annotated[None, Depends(refuse_other_sites)]
    ) -> None:
        self.response = response
        self.secure = url.startswith("https:")

    def start_session(self, db: Session, member: Membership) -> SessionInfo:
        _, secret = tokens.issue(
            db,
            member.organisation_id,
            TokenKind.SESSION,
            user_id=member.user_id,
            lifetime=SESSION_LIFETIME,
        )
        self.response.set_cookie(
            COOKIE,
            secret,
            max_age=int(SESSION_LIFETIME.total_seconds()),
            httponly=True,
            samesite="lax",
            secure=self.secure,
        )
        csrf_token = csrf_token_for(secret)
        return _describe(db, member.organisation_id, member.user_id, member.role, csrf_token)


Browser = Annotated[_Browser, Depends()]


def _describe(
    db: Session, organisation_id: UUID, user_id: UUID | None, role: Role, csrf_token: str | None
) -> SessionInfo:
    return SessionInfo.model_validate(
        {
            "user": db.get_one(User, user_id) if user_id else None,
            "organisation": db.get_one(Organisation, organisation_id),
            "role": role,
            "csrf_token": csrf_token,
        }
    )


@router.get("/setup")
def get_setup_status(db: Db) -> SetupStatus:
    """Whether the server still waits for its first admin."""
    return SetupStatus(required=service.needs_setup(db))


@router.post("/setup", status_code=201)
def complete_setup(body: SetupRequest, browser: Browser, db: Db) -> SessionInfo:
    """Make the first admin, with the token from the link that `tunediff serve` prints."""
    member = service.set_up(
        db,
        body.token,
        name=body.name,
        email=body.email,
        password=body.password,
        organisation_name=body.organisation,
    )
    return browser.start_session(db, member)


@router.post("/invitations/accept", status_code=201)
def accept_invitation(body: AcceptInvitationRequest, browser: Browser, db: Db) -> SessionInfo:
    member = service.accept_invitation(db, body.token, name=body.name, password=body.password)
    return browser.start_session(db, member)


@router.post("/session")
def sign_in(body: SignInRequest, browser: Browser, db: Db) -> SessionInfo:
    return browser.start_session(db, service.sign_in(db, body.email, body.password))


@router.get("/session")
def get_session(caller: Viewer, db: Db) -> SessionInfo:
    return _describe(db, caller.organisation_id, caller.user_id, caller.role, caller.csrf_token)


@router.delete("/session", status_code=204)
def sign_out(caller: Viewer, response: Response, db: Db) -> None:
    tokens.revoke(db, Token.id == caller.token_id, Token.kind == TokenKind.SESSION)
    response.delete_cookie(COOKIE)
