"""The first admin, invitations and signing in."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.server.accounts import tokens
from tunediff.server.accounts.models import Membership, Organisation, Role, Token, TokenKind, User
from tunediff.server.accounts.passwords import hash_password, password_matches
from tunediff.server.platform.database import insert_if_new, lock
from tunediff.server.platform.errors import ConflictError, UnauthorizedError

# A fixed id lets `serve` and `token create` race to make it.
FIRST_ORGANISATION_ID = UUID("00000000-0000-4000-8000-000000000001")
SETUP_LIFETIME = timedelta(days=1)
INVITATION_LIFETIME = timedelta(days=7)


def first_organisation(db: Session) -> UUID:
    insert_if_new(db, Organisation, id=FIRST_ORGANISATION_ID, name="Default")
    return FIRST_ORGANISATION_ID


def needs_setup(db: Session) -> bool:
    admins = select(Membership.id).where(Membership.role == Role.ADMIN)
    return db.scalar(admins.limit(1)) is None


def issue_setup_token(db: Session) -> str | None:
    """None once there is an admin."""
    if not needs_setup(db):
        return None
    return tokens.issue(db, first_organisation(db), TokenKind.SETUP, lifetime=SETUP_LIFETIME)[1]


def set_up(
    db: Session, secret: str, *, name: str, email: str, password: str, organisation_name: str | None
) -> Membership:
    token = tokens.verify(db, TokenKind.SETUP, secret)
    user = _find_or_add_user(db, name=name, email=email, password=password)
    organisation = db.get_one(Organisation, token.organisation_id)
    lock(db, organisation)
    if not needs_setup(db):
        raise ConflictError("This server already has an admin. Sign in, or ask for an invitation.")
    tokens.spend(db, token)
    organisation.name = organisation_name or organisation.name
    return _join(db, organisation.id, user, Role.ADMIN)


def invite(
    db: Session, organisation_id: UUID, *, email: str, role: Role, invited_by: UUID | None
) -> tuple[Token, str]:
    """A new invitation replaces any earlier one to the same address."""
    members = select(Membership.id).join(User).where(Membership.organisation_id == organisation_id)
    if db.scalar(members.where(User.email == email)):
        raise ConflictError(f"{email} is already a member.")
    tokens.revoke(
        db,
        Token.organisation_id == organisation_id,
        Token.kind == TokenKind.INVITE,
        Token.name == email,
    )
    return tokens.issue(
        db,
        organisation_id,
        TokenKind.INVITE,
        email,
        role=role,
        user_id=invited_by,
        lifetime=INVITATION_LIFETIME,
    )


def accept_invitation(db: Session, secret: str, *, name: str, password: str) -> Membership:
    token = tokens.verify(db, TokenKind.INVITE, secret)
    user = _find_or_add_user(db, name=name, email=token.name, password=password)
    tokens.spend(db, token)
    return _join(db, token.organisation_id, user, token.role or Role.VIEWER)


def sign_in(db: Session, email: str, password: str) -> Membership:
    memberships = select(Membership).join(User).where(User.email == email)
    member = db.scalar(memberships.order_by(Membership.created_at).limit(1))
    matches = password_matches(password, member.user.password_hash if member else None)
    if member is None or not matches:
        raise UnauthorizedError("The email address or the password is wrong.")
    return member


def _find_or_add_user(db: Session, *, name: str, email: str, password: str) -> User:
    created = insert_if_new(db, User, email=email, name=name, password_hash=hash_password(password))
    user = db.scalars(select(User).where(User.email == email)).one()
    # Holding a link must never be enough to take over an existing account.
    if not created and not password_matches(password, user.password_hash):
        raise UnauthorizedError(f"{email} already has an account. Enter its password.")
    return user


def _join(db: Session, organisation_id: UUID, user: User, role: Role) -> Membership:
    created = insert_if_new(
        db, Membership, organisation_id=organisation_id, user_id=user.id, role=role
    )
    if created is None:
        raise ConflictError(f"{user.email} is already a member.")
    return db.get_one(Membership, created)
