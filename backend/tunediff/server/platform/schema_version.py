"""Runs the Alembic migrations, and checks that a database has had them."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Engine

from tunediff.engine.model.base import InputError

_PACKAGE = Path(__file__).parents[2]
# A wheel carries the migrations inside the package; a checkout has them at its root.
_PACKAGED = _PACKAGE / "migrations"
MIGRATIONS = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parents[1] / "migrations"
_ADVISORY_LOCK = 0x74756E65


def alembic_config(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def migrate(engine: Engine) -> None:
    """All or nothing, and safe when several processes start at once."""
    with engine.begin() as connection:
        if _is_current(connection):
            return
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")
        command.upgrade(alembic_config(connection), "head")


def require_current(engine: Engine) -> None:
    with engine.connect() as connection:
        if not _is_current(connection):
            raise InputError("the database's tables are out of date: run `tunediff migrate`")


def _is_current(connection: Connection) -> bool:
    scripts = ScriptDirectory.from_config(alembic_config(connection))
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
        raise InputError(
            f"the database was written by another version of TuneDiff (schema {revision}): "
            "upgrade TuneDiff, or use another database"
        )
    return revision == scripts.get_current_head()
