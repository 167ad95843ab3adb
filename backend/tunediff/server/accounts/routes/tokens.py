"""Enrolment tokens, API tokens and agents' credentials."""

from datetime import timedelta
from typing import Literal
from uuid import UUID

from fastapi import APIRouter

from tunediff.server.accounts import tokens
from tunediff.server.accounts.auth import Admin
from tunediff.server.accounts.models import Token, TokenKind
from tunediff.server.accounts.schemas import IssuedToken, TokenInfo, TokenRequest
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.errors import NotFoundError
from tunediff.server.platform.paging import Page, Paging, paginate

router = APIRouter(prefix="/tokens")


@router.get("")
def list_tokens(
    caller: Admin, page: Paging, db: Db, kind: Literal["enroll", "api", "agent"] | None = None
) -> Page[TokenInfo]:
    """Tokens that still work, newest first. Agents' credentials appear only with `kind=agent`."""
    kinds = [TokenKind(kind)] if kind else [TokenKind.ENROLL, TokenKind.API]
    live = tokens.live(caller.organisation_id, *kinds)
    order = (Token.created_at, Token.id)
    return paginate(db, live, page, by=order, descending=True, show=TokenInfo.model_validate)


@router.post("", status_code=201)
def create_token(body: TokenRequest, caller: Admin, db: Db) -> IssuedToken:
    """An API token acts as the user who makes it, with at most the given role."""
    token, secret = tokens.issue(
        db,
        caller.organisation_id,
        TokenKind(body.kind),
        body.name,
        role=body.role if body.kind == "api" else None,
        user_id=caller.user_id,
        lifetime=timedelta(days=body.expires_in_days) if body.expires_in_days else None,
    )
    return IssuedToken(**dict(TokenInfo.model_validate(token)), token=secret)


@router.delete("/{token_id}", status_code=204)
def revoke_token(token_id: UUID, caller: Admin, db: Db) -> None:
    live = tokens.live(caller.organisation_id, TokenKind.ENROLL, TokenKind.API, TokenKind.AGENT)
    if db.scalar(live.where(Token.id == token_id)) is None:
        raise NotFoundError(f"There is no live token with the id {token_id}.")
    tokens.revoke(db, Token.id == token_id)
