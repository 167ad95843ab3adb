"""What `make release-fixtures` stored for each release. RELEASES names another folder."""

import gzip
import json
import os
import shutil
from hashlib import sha256
from pathlib import Path

from tunediff.server.platform.schema_version import MIGRATIONS

ROOT = Path(__file__).parents[4]
FOLDER = Path(os.environ.get("RELEASES") or ROOT / "testdata/released")
HOSTNAME, MACHINE_ID = "web-1", "0123456789abcdef0123456789abcdef"


class Release:
    def __init__(self, folder):
        self.folder = folder
        self.facts = json.loads((folder / "release.json").read_text())

    def __str__(self):
        return self.folder.name

    def unpack_data_dir(self, data_dir):
        data_dir.mkdir()
        database = gzip.decompress((self.folder / "tunediff.db.gz").read_bytes())
        (data_dir / "tunediff.db").write_bytes(database)
        shutil.copy(self.folder / "secret.key", data_dir)
        return data_dir


RELEASES = [Release(path.parent) for path in sorted(FOLDER.glob("*/release.json"))]


def migration_digests():
    paths = sorted((MIGRATIONS / "versions").glob("*.py"))
    return {path.name: sha256(path.read_bytes()).hexdigest() for path in paths}
