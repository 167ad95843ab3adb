"""Whatever a release wrote or promised, this version still opens and keeps."""

import gzip
import json
from contextlib import closing

import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select
from sqlalchemy.orm import undefer

from migrations import generate
from tests.server.compatibility.breaking import breaking_changes
from tests.server.compatibility.releases import FOLDER, RELEASES, migration_digests
from tests.server.harness import ok
from tests.server.operations.databases import new_postgres, opened
from tunediff.engine.analysis import analyze_bundle, inspect_bundle
from tunediff.engine.formats.bundle.manifest import VERSION
from tunediff.server.app import Api, create_app
from tunediff.server.backups.service import restore
from tunediff.server.integrations.models import Integration
from tunediff.server.integrations.secrets import unseal
from tunediff.server.jobs.models import Job, JobState
from tunediff.server.jobs.runner import Runner
from tunediff.server.jobs.service import is_due
from tunediff.server.platform.models import Base
from tunediff.server.platform.schema_version import migrate

each_release = pytest.mark.parametrize("release", RELEASES, ids=str)


def test_a_bundle_of_each_format_version_is_stored():
    """The version being developed may be one ahead, and the recorded bundles cover that."""
    stored = {path.name for path in FOLDER.glob("*/bundle-v*")}
    wanted = {f"bundle-v{number}.tar.gz" for number in range(1, max(VERSION, 2))}
    assert stored >= wanted, "run `make release-fixtures`"


@each_release
def test_released_migrations_are_untouched(release):
    released = release.facts["migrations"]
    assert {name: migration_digests().get(name) for name in released} == released, (
        "Databases were made from these. Put them back, and add a migration (docs/releasing.md)."
    )


@each_release
def test_its_clients_still_work(release):
    stored = json.loads(gzip.decompress((release.folder / "openapi.json.gz").read_bytes()))
    assert breaking_changes(stored, Api().openapi()) == []


@each_release
def test_its_bundle_is_analysed(release):
    [path] = release.folder.glob("bundle-v*")
    assert inspect_bundle(path.read_bytes()).id == release.facts["bundle_id"]
    report = analyze_bundle(path.read_bytes())
    assert report.findings
    assert [check.rule for check in report.checks if check.status == "errored"] == []


@each_release
def test_its_database_opens_whole(release, tmp_path):
    with closing(opened(release.unpack_data_dir(tmp_path / "data"))) as runtime:
        migrate(runtime.engine)
        assert_whole(runtime, release.facts)
        with runtime.sessions() as db:
            waiting = db.scalars(select(Job.id).filter_by(state=JobState.QUEUED)).all()
            assert waiting
            while db.scalar(select(Job.id).where(Job.id.in_(waiting), is_due()).limit(1)):
                Runner(runtime.sessions).run_next()
            assert db.scalars(select(Job.error).where(Job.id.in_(waiting))).all() == []


@each_release
def test_its_backup_restores_into_postgres(release, tmp_path, postgres_url):
    with (
        closing(opened(tmp_path, new_postgres(postgres_url))) as runtime,
        (release.folder / "backup.gz").open("rb") as file,
    ):
        restore(runtime.engine, runtime.settings, file, replace=False)
        assert_whole(runtime, release.facts)


def assert_whole(runtime, facts):
    with runtime.sessions() as db:
        for mapper in Base.registry.mappers:
            rows = db.scalars(select(mapper).options(undefer("*"))).unique().all()
            assert len(rows) >= facts["rows"].get(mapper.local_table.name, 0), mapper
        sealed = db.scalars(select(Integration).where(Integration.sealed_secret.is_not(None)))
        assert {unseal(runtime.settings, row.id, row.sealed_secret) for row in sealed} == {"token"}
    # Without its lifespan no worker runs, so nothing expires or is sent.
    client = TestClient(create_app(runtime))
    admin = {"Authorization": f"Bearer {facts['admin_token']}"}
    answers = {page: client.get(page, headers=admin) for page in facts["pages"]}
    assert {page: answer.text for page, answer in answers.items() if not answer.is_success} == {}
    ok(client.post("/api/v1/session", json=facts["user"]))


def test_a_released_baseline_is_not_rewritten(tmp_path, monkeypatch, capsys):
    (tmp_path / "1.0.0").mkdir()
    (tmp_path / "1.0.0/release.json").touch()
    monkeypatch.setattr(generate, "RELEASED", tmp_path)
    monkeypatch.setattr(generate, "VERSIONS", tmp_path)
    monkeypatch.setattr("sys.argv", ["generate.py", "--baseline"])
    with pytest.raises(SystemExit):
        generate.main()
    assert "add a migration" in capsys.readouterr().err
