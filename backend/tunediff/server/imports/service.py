"""Turns a user's files into a redacted bundle, and finds the host that it belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine import analysis
from tunediff.engine.analysis import BundleInfo, UserFile
from tunediff.engine.model.report import CheckStatus
from tunediff.engine.rules.runner import Overrides
from tunediff.server.bundles.models import IMPORT_TRIGGER
from tunediff.server.hosts.models import Host
from tunediff.server.imports.schemas import FindingOutline, ImportPreview
from tunediff.server.jobs.isolation import run_isolated
from tunediff.server.platform.database import insert_if_new
from tunediff.server.platform.errors import ConflictError, InvalidError, TooLargeError
from tunediff.server.platform.models import now
from tunediff.server.platform.schemas import Name

_UNNAMED = "unnamed"
_NAME = TypeAdapter(Name)


@dataclass(frozen=True)
class Import:
    data: bytes
    info: BundleInfo

    @property
    def is_bundle(self) -> bool:
        return self.info.trigger != IMPORT_TRIGGER

    @property
    def hostname(self) -> str | None:
        try:
            name: str = _NAME.validate_python(self.info.hostname)
        except ValidationError:
            return None
        return None if name == _UNNAMED else name


def read(files: Sequence[UserFile], read_as: Sequence[str]) -> Import:
    chosen = {}
    for choice in read_as:
        name, _, kind = choice.rpartition("=")
        if not name:
            raise InvalidError(f"read_as must look like NAME=FORMAT, not {choice[:100]!r}.")
        chosen[name] = kind
    try:
        data = run_isolated(analysis.import_files, files, at=now(), read_as=chosen)
        return Import(data, run_isolated(analysis.inspect_bundle, data))
    except analysis.TooLarge as error:
        raise TooLargeError(str(error)) from None
    except analysis.NothingRecognised as error:
        raise InvalidError(str(error), code="nothing-recognised") from None


def preview(imported: Import, thresholds: Overrides) -> ImportPreview:
    report = run_isolated(analysis.analyze_bundle, imported.data, thresholds)
    ran = sum(check.status in (CheckStatus.PASSED, CheckStatus.FIRED) for check in report.checks)
    return ImportPreview(
        hostname=imported.hostname,
        is_bundle=imported.is_bundle,
        inputs=list(report.inputs),
        findings=[FindingOutline.model_validate(finding) for finding in report.findings],
        next_commands=list(report.next_commands),
        checks_run=ran,
        checks_skipped=len(report.checks) - ran,
    )


def require_same_machine(host: Host, imported: Import) -> None:
    """Another machine's files must not become this host's diffs."""
    info = imported.info
    if not imported.is_bundle or not host.machine_id:
        return
    if info.machine_id != host.machine_id and info.hostname != host.hostname:
        raise ConflictError(
            f"This bundle was collected on {info.hostname}, not on {host.hostname}. "
            "Import it to that host, or as a new one."
        )


def host_named(db: Session, organisation_id: UUID, name: str | None, imported: Import) -> Host:
    """The host of that name, made if there is none. The name defaults to the inputs' own."""
    if not (name := name or imported.hostname):
        raise InvalidError("The inputs do not name their host. Give its name.", code="no-host")
    machine_id = imported.info.machine_id
    named = select(Host).filter_by(organisation_id=organisation_id, hostname=name)
    hosts = db.scalars(named.where(~Host.is_demo)).all()
    if imported.is_bundle:
        exact = [host for host in hosts if host.machine_id == machine_id]
        hosts = exact or [host for host in hosts if not host.machine_id]
    if len(hosts) > 1:
        raise ConflictError(f"{len(hosts)} hosts are named {name}. Choose one by its id.")
    if hosts:
        return hosts[0]
    identity = {"organisation_id": organisation_id, "hostname": name, "machine_id": machine_id}
    insert_if_new(db, Host, **identity, agent_version="")
    return db.scalars(select(Host).filter_by(**identity)).one()
