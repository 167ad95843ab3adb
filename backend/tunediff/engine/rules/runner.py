"""Runs rules on a host. One that fails never stops the others."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.formats.config.file import printable
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.report import Check, CheckStatus
from tunediff.engine.rules.ranking import rank
from tunediff.engine.rules.rule import Rule, Symptom

Overrides = Mapping[str, Mapping[str, float]]
"""Thresholds to use in place of the defaults, by rule id and then by name."""

logger = logging.getLogger(__name__)


def run_rules(
    rules: Iterable[Rule], host: Host, overrides: Overrides | None = None
) -> tuple[tuple[Finding, ...], tuple[Check, ...]]:
    """The findings in rank order, and how each rule ended."""
    symptoms, checks = [], []
    for rule in rules:
        try:
            found, gaps = _run(rule, host, (overrides or {}).get(rule.id, {}))
        except Exception as error:
            logger.debug("Rule %s failed", rule.id, exc_info=True)
            reason = printable(f"{type(error).__name__}: {error}"[:300])
            checks.append(Check(rule=rule.id, status=CheckStatus.ERRORED, reason=reason))
            continue
        symptoms += found
        status = CheckStatus.FIRED if found else CheckStatus.SKIPPED if gaps else CheckStatus.PASSED
        checks.append(Check(rule=rule.id, status=status, reason=" ".join(dict.fromkeys(gaps))))
    return rank(symptoms), tuple(checks)


def _run(rule: Rule, host: Host, overrides: Mapping[str, float]) -> tuple[list[Symptom], list[str]]:
    found, gaps = [], []
    try:
        for outcome in rule.run(host, overrides):
            if isinstance(outcome, Missing):
                gaps.append(str(outcome))
                continue
            symptom = outcome if isinstance(outcome, Symptom) else Symptom(outcome, ())
            finding = symptom.finding.model_copy(update={"rule": rule.id})
            found.append(replace(symptom, finding=finding))
    except Missing as missing:
        gaps.append(str(missing))
    return found, gaps
