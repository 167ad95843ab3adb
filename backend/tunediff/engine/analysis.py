"""The engine's entry points."""

from collections.abc import Sequence
from datetime import UTC

from tunediff.engine.editors.planner import make_plan
from tunediff.engine.facts.conversations import own_addresses
from tunediff.engine.facts.host import Host, does_not_apply
from tunediff.engine.facts.measures import level
from tunediff.engine.facts.resources import resources
from tunediff.engine.facts.settings import effective_settings
from tunediff.engine.facts.vitals import vitals
from tunediff.engine.facts.workloads import Workloads
from tunediff.engine.formats.bundle.archive import MAX_BUNDLE_BYTES
from tunediff.engine.formats.bundle.errors import NewerVersion, NotABundle, TooLarge, Truncated
from tunediff.engine.formats.bundle.reader import Bundle
from tunediff.engine.formats.observed import Observations
from tunediff.engine.formats.pasted.files import MAX_UPLOAD_BYTES, UserFile
from tunediff.engine.formats.pasted.next_commands import next_commands
from tunediff.engine.formats.pasted.stored import (
    NothingRecognised,
    import_files,
    input_formats,
    observations_of,
)
from tunediff.engine.model.bundle import BundleInfo
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.plan import Plan, PlanOptions
from tunediff.engine.model.report import Capture, Report
from tunediff.engine.model.rules import RuleInfo
from tunediff.engine.rules.across_hosts import HostFindings, HostLink, link_across_hosts
from tunediff.engine.rules.catalogue import all_rules
from tunediff.engine.rules.request_path import request_paths
from tunediff.engine.rules.runner import Overrides, run_rules

__all__ = [
    "MAX_BUNDLE_BYTES",
    "MAX_UPLOAD_BYTES",
    "BundleInfo",
    "HostFindings",
    "HostLink",
    "NewerVersion",
    "NotABundle",
    "NothingRecognised",
    "PlanOptions",
    "RuleInfo",
    "TooLarge",
    "Truncated",
    "UserFile",
    "analyze",
    "analyze_bundle",
    "does_not_apply",
    "import_files",
    "input_formats",
    "inspect_bundle",
    "link_across_hosts",
    "observations_of",
    "plan_bundle",
    "rule_catalogue",
]


def inspect_bundle(data: bytes) -> BundleInfo:
    """Validate a bundle without analysing it. An InputError names what is wrong with it."""
    manifest = Bundle(data).manifest
    return BundleInfo(
        id=manifest.id,
        hostname=manifest.host.hostname,
        machine_id=manifest.host.machine_id,
        agent_version=manifest.agent.version,
        started_at=manifest.capture.started_at.astimezone(UTC),
        seconds=manifest.capture.duration_ms / 1000,
        trigger=manifest.capture.trigger,
    )


def analyze_bundle(data: bytes, thresholds: Overrides | None = None) -> Report:
    return analyze(observations_of(data), thresholds)


def analyze(observed: Observations, thresholds: Overrides | None = None) -> Report:
    host = Host(observed)
    findings, checks = run_rules(all_rules(), host, thresholds)
    plan = make_plan(observed, [finding for finding in findings if not finding.fix.opt_in])
    return Report(
        capture=_capture(observed),
        findings=findings,
        checks=checks,
        changes=plan.changes,
        steps=plan.steps,
        manual=plan.manual,
        inputs=observed.inputs,
        next_commands=next_commands(observed, findings),
        vitals=vitals(host),
        request_paths=request_paths(host, findings),
        resources=resources(host),
        settings=effective_settings(host),
        workloads=host.need(Workloads).values,
    )


def plan_bundle(
    data: bytes, findings: Sequence[Finding], options: PlanOptions | None = None
) -> Plan:
    """The diffs of this bundle's files that carry out these findings' fixes."""
    return make_plan(observations_of(data), findings, options)


def rule_catalogue() -> tuple[RuleInfo, ...]:
    return tuple(rule.info() for rule in all_rules())


def _capture(observed: Observations) -> Capture:
    memory = level(observed.metrics, "meminfo.MemTotal")
    return Capture(
        hostname=observed.hostname,
        kernel=observed.kernel,
        cpus=observed.cpus,
        memory_bytes=int(memory.last) if memory and 0 < memory.last < 2**63 else None,
        started_at=observed.started_at,
        seconds=observed.seconds,
        services=tuple(service.name for service in observed.services),
        addresses=own_addresses(observed),
        collectors=observed.collectors,
    )
