"""Alembic's entry point. `tunediff migrate` hands it a connection."""

from typing import Literal

from alembic import context
from alembic.autogenerate.api import AutogenContext
from sqlalchemy import Enum, TypeDecorator

from tunediff.server.platform.discovery import domain_modules
from tunediff.server.platform.models import Base


def render_plain_types(kind: str, item: object, _: AutogenContext) -> str | Literal[False]:
    """A migration must not import the application, which will change after it is written."""
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{item.impl_instance!r}"
    if kind == "type" and isinstance(item, Enum):
        return f"sa.String(length={item.length})"
    return False


domain_modules("models")
context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_item=render_plain_types,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
