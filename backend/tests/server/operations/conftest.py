import shutil
from contextlib import ExitStack, closing
from itertools import count

import pytest

from tests.server.operations.databases import new_postgres, opened
from tunediff.server.platform import schema_version


@pytest.fixture
def database(request, tmp_path):
    """Makes a runtime with an empty database and a data directory of its own."""
    numbers = count()
    with ExitStack() as stack:

        def database(kind="sqlite", **settings):
            is_postgres = kind == "postgres"
            url = new_postgres(request.getfixturevalue("postgres_url")) if is_postgres else None
            runtime = opened(tmp_path / f"data-{next(numbers)}", url, **settings)
            return stack.enter_context(closing(runtime))

        yield database


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Adds a migration with the given lines, to a copy of the real ones."""

    def next_release(*lines):
        head = schema_version.known_revisions()[-1]
        folder = shutil.copytree(schema_version.MIGRATIONS, tmp_path / "migrations")
        header = ["import sqlalchemy as sa", "from alembic import op", "revision = 'next'"]
        header += [f"down_revision = {head!r}", "def upgrade():"]
        (folder / "versions/9999.py").write_text("\n".join(header + [f" {x}" for x in lines]))
        monkeypatch.setattr(schema_version, "MIGRATIONS", folder)

    return next_release
