"""Plans as patches."""

from collections.abc import Mapping

from tunediff.engine.model.plan import DiffGroup, FileChange, Plan


def export_patch(plan: Plan) -> str:
    """For `patch -p1` or `git apply`, from `/`."""
    return "".join(change.diff for change in plan.changes)


def group_diffs(plans: Mapping[str, Plan]) -> tuple[DiffGroup, ...]:
    """Each distinct diff once, from plans by host: by path, and the most common first."""
    groups: dict[str, tuple[FileChange, list[str]]] = {}
    for host, plan in plans.items():
        for change in plan.changes:
            groups.setdefault(change.diff, (change, []))[1].append(host)
    ordered = sorted(groups.values(), key=lambda group: (group[0].path, -len(group[1])))
    return tuple(DiffGroup(change=change, hosts=tuple(hosts)) for change, hosts in ordered)
