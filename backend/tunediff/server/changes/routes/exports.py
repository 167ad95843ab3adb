"""A change as a patch, a shell script or an Ansible playbook."""

from uuid import UUID

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from tunediff.engine.editors.export.ansible import export_ansible
from tunediff.engine.editors.export.patch import export_patch
from tunediff.engine.editors.export.script import export_script
from tunediff.engine.model.plan import Plan
from tunediff.server.accounts.auth import Viewer
from tunediff.server.changes.content import file_name
from tunediff.server.changes.models import Change
from tunediff.server.changes.plans import plans_of
from tunediff.server.changes.routes.lookup import change_of
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.downloads import download, file_of
from tunediff.server.platform.errors import InvalidError, NotFoundError

DIFF, SHELL, YAML = "text/x-diff", "text/x-shellscript", "application/yaml"
# `patch` and `git apply` skip whatever comes before the first file.
_STALE_PATCH = "# STALE: a file on the host has changed since these diffs were made.\n"

router = APIRouter(prefix="/changes/{change_id}", tags=["changes"], default_response_class=Response)


@router.get("/patch", responses={200: file_of(DIFF)})
def download_patch(
    change_id: UUID, caller: Viewer, db: Db, host_id: UUID | None = None
) -> Response:
    """One host's diffs, for `patch -p1` from `/`. A change of several hosts needs `host_id`."""
    change = change_of(db, caller, change_id)
    name, plan = _one_host(db, change, host_id)
    warning = _STALE_PATCH if _is_stale(change, host_id) else ""
    return download(warning + export_patch(plan), DIFF, file_name(change.number, name, "patch"))


@router.get("/script", responses={200: file_of(SHELL)})
def download_script(
    change_id: UUID, caller: Viewer, db: Db, host_id: UUID | None = None
) -> Response:
    """One host's change as a script with a check mode and a rollback."""
    change = change_of(db, caller, change_id)
    name, plan = _one_host(db, change, host_id)
    script = export_script(plan, f"{_title(change, host_id)}, on {name}")
    return download(script, SHELL, file_name(change.number, name, "sh"))


@router.get("/playbook", responses={200: file_of(YAML)})
def download_playbook(change_id: UUID, caller: Viewer, db: Db) -> Response:
    """Every host's change, by host name."""
    change = change_of(db, caller, change_id)
    hosts = _hosts_with_diffs(db, change, None)
    names = [name for name, _ in hosts]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InvalidError(
            f"Two of these hosts are called {repeated[0]}, so a playbook cannot tell them apart. "
            "Download each host's script."
        )
    return download(
        export_ansible(dict(hosts), _title(change)), YAML, f"change-{change.number}.yml"
    )


def _title(change: Change, host_id: UUID | None = None) -> str:
    """A file outlives the page, so it says what state its content was in."""
    state = f"{change.state}, but STALE" if _is_stale(change, host_id) else change.state
    return f"Change #{change.number}, revision {change.revision} ({state}): {change.title}"


def _is_stale(change: Change, host_id: UUID | None) -> bool:
    chosen = (host for host in change.hosts if host_id in (None, host.host_id))
    return change.stale and any(host.stale_paths for host in chosen)


def _one_host(db: Session, change: Change, host_id: UUID | None) -> tuple[str, Plan]:
    hosts = _hosts_with_diffs(db, change, host_id)
    if len(hosts) > 1:
        raise InvalidError(f"Each of these {len(hosts)} hosts has its own diffs. Pass host_id.")
    return hosts[0]


def _hosts_with_diffs(db: Session, change: Change, host_id: UUID | None) -> list[tuple[str, Plan]]:
    plans = plans_of(db, change)
    hosts = [host for host in change.hosts if host.has_diffs and host_id in (None, host.host_id)]
    if not hosts:
        where = f" for the host {host_id}" if host_id else ""
        raise NotFoundError(f"Change #{change.number} has no diffs{where}.")
    return [(host.name, plans[host.host_id]) for host in hosts]
