"""The key to integration credentials, without which a backup is not complete."""

from uuid import UUID

from sqlalchemy import Connection, Table, select
from sqlalchemy.orm import Session

from tunediff.engine.model.base import InputError
from tunediff.server.integrations import secrets
from tunediff.server.integrations.models import Integration
from tunediff.server.platform.settings import Settings
from tunediff.trackers.remote import RefusedError


def key_to_keep(connection: Connection, integrations: Table, settings: Settings) -> str | None:
    """Refuses a key that opens nothing, as when the command lacks the server's settings."""
    sealed = integrations.c.sealed_secret
    rows = connection.execute(select(integrations.c.id, sealed).where(sealed.is_not(None))).all()
    if rows and all(_opened(settings, UUID(str(id_)), text) is None for id_, text in rows):
        raise InputError(
            "the key to the integration credentials is missing or wrong: give this command the "
            f"server's TUNEDIFF_SECRET_KEY, or its data directory with {secrets.KEY_FILE}, "
            "or pass --without-key"
        )
    return secrets.current_key(settings)


def adopt(db: Session, settings: Settings, key: str | None) -> list[str]:
    """Make the restored credentials open here, and name the integrations whose do not.

    A key that is already here is never replaced: the credentials are encrypted with it instead.
    """
    theirs = settings.model_copy(update={"secret_key": key})
    if key and secrets.current_key(settings) is None:
        secrets.create_key(settings, key)
    locked = []
    for integration in db.scalars(select(Integration).order_by(Integration.name)):
        sealed = integration.sealed_secret
        if sealed is None or _opened(settings, integration.id, sealed) is not None:
            continue
        if (secret := _opened(theirs, integration.id, sealed)) is None:
            locked.append(integration.name)
        else:
            integration.sealed_secret = secrets.seal(settings, integration.id, secret)
    return locked


def _opened(settings: Settings, owner: UUID, sealed: str) -> str | None:
    try:
        return secrets.unseal(settings, owner, sealed)
    except RefusedError:
        return None
