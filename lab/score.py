"""Run scenarios with the real agent, and judge what the rules say of them."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lab.recording import record
from lab.scenarios.scenario import Scenario, Variant
from lab.stack import Running, started
from tunediff.engine.analysis import analyze_bundle
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.report import CheckStatus, Report

CAPTURE_SECONDS = 6
MAX_ROUNDS = 4
# True of any machine that a load generator shares, and no claim about a setting.
HONEST_WHEN_HEALTHY = {"cpu-saturated", "cpu-steal"}
# The hypervisor's doing. No scenario causes it or can prevent it, so it may rightly come first.
FROM_OUTSIDE_THE_LAB = {"cpu-steal"}


@dataclass(frozen=True)
class Score:
    first: Finding | None
    repair: str
    problems: list[str]


def urgent(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.priority is not Priority.P2]


def judge(scenario: Scenario, report: Report) -> Iterator[str]:
    """What is wrong with the diagnosis of a scenario as it starts."""
    for check in report.checks:
        if check.status is CheckStatus.ERRORED:
            yield f"{check.rule} errored: {check.reason}"
    if scenario.healthy:
        yield from (f"false {f.rule}" for f in urgent(report) if f.rule not in HONEST_WHEN_HEALTHY)
    fired = [f.rule for f in report.findings if f.rule not in FROM_OUTSIDE_THE_LAB]
    yield from (f"missed {cause}" for cause in scenario.causes if cause not in fired)
    if scenario.causes and fired and fired[0] not in scenario.causes:
        yield f"{fired[0]} ranks first"


def judge_repaired(scenario: Scenario, report: Report) -> list[str]:
    return [f"{f.rule} stays {f.priority}" for f in urgent(report) if f.rule in scenario.causes]


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    other: bool = False
    record: Path | None = None
    """A folder that gets the bundles."""
    by_hand: bool = False
    """Use the scenario's own repair even where TuneDiff offers a diff."""

    def run(self) -> Score:
        scenario = self.scenario
        with tempfile.TemporaryDirectory() as scratch:
            with started(scenario.build(Variant(self.other)), Path(scratch, "a")) as running:
                before = self._capture(running, "")
                first, problems = next(iter(before.findings), None), list(judge(scenario, before))
                if not scenario.causes:
                    return Score(first, "", problems)
                after, rounds = self._apply_diffs(running, before)
            repair = f"diff ×{rounds}"
            if not rounds:
                stack = scenario.build(Variant(self.other, repaired=True))
                with started(stack, Path(scratch, "b")) as running:
                    after, repair = self._capture(running, "-repaired"), "by hand"
        return Score(first, repair, problems + judge_repaired(scenario, after))

    def _apply_diffs(self, running: Running, report: Report) -> tuple[Report, int]:
        """Apply the whole default plan, for as long as it has something for a true cause."""
        rounds = 0
        while not self.by_hand and rounds < MAX_ROUNDS and self._has_diff(report):
            running.apply("".join(change.diff for change in report.changes))
            report, rounds = self._capture(running, "-repaired"), rounds + 1
            if not judge_repaired(self.scenario, report):
                break
        return report, rounds

    def _has_diff(self, report: Report) -> bool:
        return any(set(change.rules) & set(self.scenario.causes) for change in report.changes)

    def _capture(self, running: Running, suffix: str) -> Report:
        bundle = running.measure(CAPTURE_SECONDS).bundle
        if self.record:
            name = f"{self.scenario.name}{'-other' if self.other else ''}{suffix}.tar.gz"
            record(bundle, self.record / name)
        return analyze_bundle(bundle.read_bytes())
