"""What follows from a change's plans alone: its hash, risk, title, diffs and runbook."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from uuid import UUID

from tunediff.engine.editors.export.patch import group_diffs
from tunediff.engine.model.base import Activation, Risk
from tunediff.engine.model.plan import Edit, Plan, Step
from tunediff.server.changes.schemas import Runbook, SharedDiff

# No fuzz, so a hunk never lands among other lines than the reviewer saw. No .orig or .rej file,
# which a pattern such as sites-enabled/* would load. No questions, and no guess that a patch is
# meant in reverse.
_PATCH = "patch -d / -p1 --batch --forward --fuzz=0 --no-backup-if-mismatch --reject-file=-"


def content_hash(plans: Mapping[UUID, Plan]) -> str:
    """Covers hosts, paths and diffs. New measurements that lead to the same diffs keep it."""
    diffs = sorted(
        (str(host_id), file.path, file.diff)
        for host_id, plan in plans.items()
        for file in plan.changes
    )
    return "sha256:" + hashlib.sha256(json.dumps(diffs).encode()).hexdigest()


def edits_of(plans: Iterable[Plan]) -> list[Edit]:
    return [edit for plan in plans for file in plan.changes for edit in file.edits]


def highest_risk(plans: Iterable[Plan]) -> Risk:
    return max((edit.risk for edit in edits_of(plans)), key=list(Risk).index, default=Risk.LOW)


def hardest_activation(plans: Iterable[Plan]) -> Activation | None:
    needed = (edit.activation for edit in edits_of(plans))
    return max(needed, key=list(Activation).index, default=None)


def default_title(plans: Iterable[Plan], hostnames: list[str]) -> str:
    settings = list(dict.fromkeys(edit.setting for edit in edits_of(plans)))
    what = " and ".join(settings) or "trade-offs"
    if len(settings) > 2:
        what = f"{settings[0]} and {len(settings) - 1} other settings"
    where = hostnames[0] if len(hostnames) == 1 else f"{len(hostnames)} hosts"
    return f"Tune {what} on {where}"[:200]


def diff_key(diff: str) -> str:
    return hashlib.sha256(diff.encode()).hexdigest()[:16]


def shared_diffs(plans: Mapping[UUID, Plan]) -> list[SharedDiff]:
    return [
        SharedDiff(
            key=diff_key(group.change.diff),
            file=group.change,
            host_ids=[UUID(host) for host in group.hosts],
        )
        for group in group_diffs({str(host): plan for host, plan in plans.items()})
    ]


def file_name(number: int, hostname: str, extension: str) -> str:
    """Needs no quoting in a shell or a header."""
    return f"change-{number}-{re.sub(r'[^A-Za-z0-9.-]+', '_', hostname)[:100]}.{extension}"


def runbook(plan: Plan, patch_file: str) -> Runbook:
    def steps(*phases: str) -> list[Step]:
        return [step for step in plan.steps if step.phase in phases]

    def patch_command(options: str) -> str:
        command = f"{_PATCH}{options}"
        return f"{command} --dry-run < {patch_file} &&\n{command} < {patch_file}"

    implement, back_out = steps("validate", "activate"), steps("rollback")
    if plan.changes:
        apply = "Copy the patch to the host and apply it. Nothing is written unless all of it fits."
        implement.insert(0, Step(phase="activate", description=apply, command=patch_command("")))
        # A plan's first rollback step says to restore the files, but cannot name the patch.
        undo = patch_command(" --reverse")
        back_out[:1] = [Step(phase="rollback", description="Restore the files.", command=undo)]
    return Runbook(implement=implement, verify=steps("verify"), back_out=back_out)
