"""Whether a capture that lacks a finding shows it to be gone."""

from tunediff.engine.model.findings import Finding, Workload
from tunediff.engine.model.report import CheckStatus, Report

# A capture clears a fault that needs load only if it was at least this busy, in proportion.
COMPARABLE_LOAD = 0.5


def why_unproven(finding: Finding, report: Report) -> str | None:
    """None if the report proves it gone."""
    check = next((check for check in report.checks if check.rule == finding.rule), None)
    if check is None:
        return "Its rule did not run on the latest capture."
    if check.status not in (CheckStatus.PASSED, CheckStatus.FIRED):
        ending = "was skipped" if check.status == CheckStatus.SKIPPED else "failed"
        return f"Its rule {ending} on the latest capture: {check.reason}"
    if check.status == CheckStatus.FIRED and check.reason:
        return f"Its rule could not judge everything in the latest capture: {check.reason}"
    if (then := finding.seen_under) is None:
        return None
    label, load = then.label or then.name, report.workloads.get(then.name)
    if load is None:
        return f"It shows only under load, and the latest capture did not measure {label}."
    if load >= then.value * COMPARABLE_LOAD:
        return None
    return (
        f"The latest capture did not show it, but was too quiet to prove it gone: {label} "
        f"reached {_amount(load, then)}, against {_amount(then.value, then)} when it was seen. "
        f"It resolves at {_amount(then.value * COMPARABLE_LOAD, then)} or more. "
        "A repaired host can look less busy under the same clients, since fewer of them wait. "
        "If you have fixed it, capture under more load, or resolve it by hand."
    )


def _amount(value: float, of: Workload) -> str:
    if of.unit.startswith("of "):
        return f"{value:.0%} {of.unit}"
    number = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{number}{of.unit}" if of.unit.startswith("/") else f"{number} {of.unit}".strip()
