"""The rules on bundles that the real agent recorded in the lab (`make lab-record`)."""

import pytest

from lab.recording import RECORDED
from lab.scenarios import SCENARIOS
from lab.score import judge, judge_repaired
from tunediff.engine.analysis import analyze_bundle

FAULTS = [name for name, scenario in SCENARIOS.items() if scenario.causes]
HEALTHY = [name for name, scenario in SCENARIOS.items() if scenario.healthy]


def report_of(name):
    return analyze_bundle((RECORDED / f"{name}.tar.gz").read_bytes())


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_diagnosis_is_right(name):
    assert list(judge(SCENARIOS[name], report_of(name))) == []


@pytest.mark.parametrize("name", FAULTS)
def test_the_cause_is_gone_once_repaired(name):
    assert judge_repaired(SCENARIOS[name], report_of(f"{name}-repaired")) == []


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_host_gets_no_diff(name):
    assert report_of(name).changes == ()


def test_a_container_is_never_tuned_through_its_host():
    report = report_of("own-namespace")
    assert not any("somaxconn" in change.diff for change in report.changes)
    assert any("somaxconn" in (step.snippet or "") for step in report.manual)


@pytest.mark.parametrize(
    ("rule", "problems"), [("cpu-steal", []), ("cpu-saturated", ["cpu-saturated ranks first"])]
)
def test_only_the_hypervisor_may_rank_above_the_true_cause(rule, problems):
    report = report_of("no-keepalive")
    above = report.findings[0].model_copy(update={"rule": rule})
    outranked = report.model_copy(update={"findings": (above, *report.findings)})
    assert list(judge(SCENARIOS["no-keepalive"], outranked)) == problems
