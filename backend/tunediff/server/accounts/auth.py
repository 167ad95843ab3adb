"""Who is calling. A route takes `Viewer`, `Engineer`, `Approver`, `Admin` or `Agent`."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from anyio import to_thread
from fastapi import Depends, Request
from fastapi.security import APIKeyCookie, HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.server.accounts import tokens
from tunediff.server.accounts.models import Membership, Role, TokenKind
from tunediff.server.platform.dependencies import transaction
from tunediff.server.platform.errors import ForbiddenError, UnauthorizedError

COOKIE = "tunediff_session"
CSRF_HEADER = "X-CSRF-Token"

_cookie = APIKeyCookie(name=COOKIE, scheme_name="session", auto_error=False)
_api_token = HTTPBearer(scheme_name="apiToken", auto_error=False)
_agent_credential = HTTPBearer(scheme_name="agentCredential", auto_error=False)


@dataclass(frozen=True)
class Principal:
    organisation_id: UUID
    role: Role
    name: str
    """The user's, or the token's when it has no user."""
    user_id: UUID | None
    """None for an API token that was made on the command line."""
    token_id: UUID
    csrf_token: str | None = None
    """None for an API token."""


@dataclass(frozen=True)
class AgentPrincipal:
    organisation_id: UUID
    host_id: UUID


def csrf_token_for(session_secret: str) -> str:
    return hmac.new(session_secret.encode(), b"csrf", "sha256").hexdigest()


def _identify(db: Session, kind: TokenKind, secret: str) -> Principal:
    token = tokens.verify(db, kind, secret)
    name, role = token.name, token.role or Role.VIEWER
    if token.user_id:
        member = db.scalar(
            select(Membership).filter_by(
                organisation_id=token.organisation_id, user_id=token.user_id
            )
        )
        if member is None:
            raise UnauthorizedError("You are no longer a member of this organisation.")
        name = member.user.name
        # A token can narrow its user's role, but never widen it.
        role = token.role if token.role and member.role.includes(token.role) else member.role
    tokens.note_use(token)
    csrf_token = csrf_token_for(secret) if kind == TokenKind.SESSION else None
    return Principal(token.organisation_id, role, name, token.user_id, token.id, csrf_token)


# Both kinds of caller are identified in a transaction of their own, so that no lock or connection
# is held while a body arrives or the engine works.
async def _principal(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_api_token)],
    cookie: Annotated[str | None, Depends(_cookie)],
) -> Principal:
    if bearer:
        kind, secret = TokenKind.API, bearer.credentials
    elif cookie:
        kind, secret = TokenKind.SESSION, cookie
    else:
        raise UnauthorizedError("Sign in, or send an API token as `Authorization: Bearer`.")
    async with transaction(request) as db:
        principal = await to_thread.run_sync(_identify, db, kind, secret)
    if principal.csrf_token and request.method not in ("GET", "HEAD"):
        sent = request.headers.get(CSRF_HEADER, "")
        if not hmac.compare_digest(sent.encode(), principal.csrf_token.encode()):
            detail = f"The {CSRF_HEADER} header is missing or stale. Reload the page."
            raise ForbiddenError(detail, code="csrf")
    return principal


def _identify_agent(db: Session, secret: str) -> AgentPrincipal:
    token = tokens.verify(db, TokenKind.AGENT, secret)
    assert token.host_id is not None
    tokens.note_use(token)
    return AgentPrincipal(token.organisation_id, token.host_id)


async def _agent(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_agent_credential)],
) -> AgentPrincipal:
    if bearer is None:
        raise UnauthorizedError("Send the agent's credential as `Authorization: Bearer`.")
    async with transaction(request) as db:
        return await to_thread.run_sync(_identify_agent, db, bearer.credentials)


def _at_least(role: Role) -> Callable[[Principal], Awaitable[Principal]]:
    async def check(principal: Annotated[Principal, Depends(_principal)]) -> Principal:
        if not principal.role.includes(role):
            raise ForbiddenError(f"This needs the {role} role, and yours is {principal.role}.")
        return principal

    return check


async def refuse_other_sites(request: Request) -> None:
    """For routes that start a session, where there is no CSRF token yet."""
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise ForbiddenError("Another site cannot sign you in to TuneDiff.")


Viewer = Annotated[Principal, Depends(_at_least(Role.VIEWER))]
Engineer = Annotated[Principal, Depends(_at_least(Role.ENGINEER))]
Approver = Annotated[Principal, Depends(_at_least(Role.APPROVER))]
Admin = Annotated[Principal, Depends(_at_least(Role.ADMIN))]
Agent = Annotated[AgentPrincipal, Depends(_agent)]
