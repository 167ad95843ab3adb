"""Write a migration from the models.

python migrations/generate.py "Add host tags."   adds a migration
python migrations/generate.py --baseline         rewrites the only one; refused after a release
"""

import argparse
import re
import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic import command
from sqlalchemy import create_engine

from tunediff.server.platform.models import Base
from tunediff.server.platform.schema_version import MIGRATIONS, alembic_config

VERSIONS = MIGRATIONS / "versions"
RELEASED = MIGRATIONS.parent / "testdata" / "released"
PLACEHOLDER = "REVISION"
# Alembic knows nothing of triggers. A table asks for these with `info={"append_only": True}`.
APPEND_ONLY = """
    if op.get_bind().dialect.name == "sqlite":
        refuse = "BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        op.execute(f"CREATE TRIGGER {table}_no_update BEFORE UPDATE ON {table} {{refuse}}")
        op.execute(f"CREATE TRIGGER {table}_no_delete BEFORE DELETE ON {table} {{refuse}}")
        op.execute(
            "CREATE TRIGGER {table}_no_replace BEFORE INSERT ON {table} "
            f"WHEN EXISTS (SELECT 1 FROM {table} WHERE id = NEW.id) {{refuse}}"
        )
    else:
        op.execute(
            "CREATE FUNCTION {table}_refuse() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE '{table} is append-only'; END $$"
        )
        op.execute(
            "CREATE TRIGGER {table}_append_only BEFORE UPDATE OR DELETE OR TRUNCATE "
            "ON {table} EXECUTE FUNCTION {table}_refuse()"
        )
"""


def draft(message: str, earlier: list[Path]) -> str:
    """Compare the models with what the earlier migrations make, in a scratch folder."""
    with TemporaryDirectory() as scratch, create_engine("sqlite://").begin() as connection:
        for path in earlier:
            shutil.copy(path, scratch)
        config = alembic_config(connection)
        config.set_main_option("path_separator", "os")
        config.set_main_option("version_locations", scratch)
        config.cmd_opts = argparse.Namespace(quiet=True)
        command.upgrade(config, "head")
        command.revision(config, message, autogenerate=True, rev_id=PLACEHOLDER)
        text = next(Path(scratch).glob(f"{PLACEHOLDER}*.py")).read_text()
    if "\n    pass\n" in text:
        print("The models have not changed, so the migration is empty.", file=sys.stderr)
    for name, table in Base.metadata.tables.items():
        if table.info.get("append_only") and f"op.create_table({name!r}" in text:
            text += APPEND_ONLY.format(table=name)
    return re.sub(r" *# ###.*\n", "", text)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("message", nargs="?")
    choice.add_argument("--baseline", action="store_true")
    arguments = parser.parse_args()

    existing = sorted(VERSIONS.glob("*.py"))
    if arguments.baseline and len(existing) > 1:
        parser.error("later migrations build on the baseline, so add one instead")
    if arguments.baseline and any(RELEASED.glob("*/release.json")):
        parser.error("the baseline is released, and databases were made from it: add a migration")
    earlier = [] if arguments.baseline else existing
    message = arguments.message or "Baseline."
    text = draft(message, earlier)
    # The id follows the content, so a database made from an older draft is refused, not misread.
    text = text.replace(PLACEHOLDER, sha256(text.encode()).hexdigest()[:12])
    slug = "_".join(re.findall(r"[a-z0-9]+", message.lower()))
    path = VERSIONS / f"{len(earlier) + 1:04}_{slug}.py"
    ruff = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(path)]
    path.write_text(subprocess.check_output(ruff, input=text, text=True))
    print(path)


if __name__ == "__main__":
    main()
