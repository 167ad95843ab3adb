"""Whether a change that is on trial has earned its place.

A block is the runs of one state of the host, made one after another. Runs in a block share
whatever else the machine was doing, so two blocks can differ with no change at all. Only a large
difference is believed at once. For a small one the sides alternate: old, new, old, new.
"""

from collections.abc import Sequence
from enum import StrEnum
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from tunediff.engine.compare import wording
from tunediff.engine.compare.changes import value_of
from tunediff.engine.compare.results import SHARES, Comparison, FigureChange, FigureEffect, Verdict
from tunediff.engine.compare.targets import Targets, TargetStatus, check_targets
from tunediff.engine.compare.verdict import compare
from tunediff.engine.formats.loadtests import LoadTestRun
from tunediff.engine.model.base import Model

Block = Sequence[LoadTestRun]

BEYOND_DRIFT = 1.5
"""The factor between the nearest runs of two blocks that drift is not taken to explain."""
MOST_BLOCKS = 3
"""Of each side."""
MOST_SPREAD = 2
"""The factor by which a percentile may grow as the price of a shorter mean wait."""
_MANY_ERRORS = 0.01
_ERRORS_BEYOND_DRIFT = 10


class Call(StrEnum):
    KEEP = "keep"
    HARMFUL = "harmful"
    TRADE_OFF = "trade-off"
    NO_GAIN = "no-gain"
    ALTERNATE = "alternate"
    """Too close to call. Measure the side that was not measured last."""


class Ruling(Model):
    call: Call
    reason: str
    comparison: Comparison
    """Of all the runs of each side."""


class _Terms(NamedTuple):
    """What decides whether a gain is worth its loss."""

    broken_target: str | None
    mean_wait_held: bool


def rule_on(old: Sequence[Block], new: Sequence[Block], targets: Targets) -> Ruling:
    """Blocks are in the order of their measuring, which alternates and starts with the old."""
    before, after = [*chain(*old)], [*chain(*new)]
    comparison = compare(before, after)
    terms = _Terms(_broken_target(before, after, targets), _mean_wait_held(comparison, after))
    if any(mismatch.blocks for mismatch in comparison.mismatches):
        call, reason = Call.NO_GAIN, "The runs were not the same test, so they show nothing."
    elif len(old) == 1:
        call, reason = _first_look(comparison, terms)
    else:
        call, reason = _later_look(comparison, old, new, terms)
    return Ruling(call=call, reason=reason, comparison=comparison)


def _first_look(comparison: Comparison, terms: _Terms) -> tuple[Call, str]:
    better, worse = _shown(comparison)
    call, reason = _weigh(better, worse, terms)
    deciding = {Call.KEEP: better, Call.HARMFUL: worse}.get(call, [])
    if any(map(_beyond_drift, deciding)):
        return call, reason
    return Call.ALTERNATE, "The difference is small enough to be drift."


def _later_look(
    comparison: Comparison, old: Sequence[Block], new: Sequence[Block], terms: _Terms
) -> tuple[Call, str]:
    better, worse = _shown(comparison)
    # A loss needs less proof than a gain: doubt leaves the host as it was.
    call, reason = _weigh([f for f in better if _always_ahead(f, old, new)], worse, terms)
    ahead = [figure for figure in comparison.figures if _always_ahead(figure, old, new)]
    may_pay = not terms.broken_target and _is_only_spread(ahead, worse, terms)
    if call in (Call.HARMFUL, Call.TRADE_OFF) and not (may_pay and len(new) < MOST_BLOCKS):
        return call, reason
    is_ahead = bool(ahead)
    if is_ahead and len(new) < len(old):
        return Call.ALTERNATE, "It was ahead of the old state both before and after."
    if call == Call.KEEP:
        return call, f"{reason} The gain held each time that the sides alternated."
    if is_ahead and len(new) < MOST_BLOCKS:
        return Call.ALTERNATE, "It was ahead each time, but its runs vary too much to prove it."
    if better:
        return call, "Its lead was no larger than the drift between measurements."
    if comparison.verdict == Verdict.NO_CHANGE:
        return call, "It made no difference: every figure stayed inside its margin."
    return call, f"No gain was shown. {_not_ruled_out(comparison)}".strip()


def _shown(comparison: Comparison) -> tuple[list[FigureChange], list[FigureChange]]:
    """The figures that are better and worse, with the verdict's own distrust of new errors."""
    figures = comparison.figures
    better = [figure for figure in figures if figure.effect == FigureEffect.BETTER]
    worse = [figure for figure in figures if figure.effect == FigureEffect.WORSE]
    if comparison.verdict in (Verdict.MIXED, Verdict.REGRESSED):
        worse += [f for f in figures if f.name == "error_rate" and f not in worse and _all_above(f)]
    if comparison.verdict in (Verdict.REGRESSED, Verdict.INCONCLUSIVE):
        better = []
    return better, worse


def _weigh(
    better: list[FigureChange], worse: list[FigureChange], terms: _Terms
) -> tuple[Call, str]:
    gains, losses = (", ".join(map(wording.moved, side)) for side in (better, worse))
    if not better:
        return (Call.HARMFUL, f"It made things worse: {losses}.") if worse else (Call.NO_GAIN, "")
    if not worse:
        return Call.KEEP, f"It helped: {gains}."
    worth_it = _why_worth_it(better, worse, terms)
    if worth_it is None:
        return Call.TRADE_OFF, f"It is a trade-off for a person to make: {gains}, but {losses}."
    if broken := terms.broken_target:
        return Call.TRADE_OFF, f"It gave {gains}, but broke a target that was met: {broken}."
    return Call.KEEP, f"It helped: {gains}. The price is {losses}{worth_it}."


def _why_worth_it(
    better: list[FigureChange], worse: list[FigureChange], terms: _Terms
) -> str | None:
    """The end of the sentence that names the price, or None when a person must weigh it."""
    if any(map(_counts_clients, worse)):
        return None
    if any(figure.name in SHARES for figure in better):
        return ", though latency before counted only those who were served"
    if any(map(_beyond_drift, better)):
        return ""
    if terms.mean_wait_held and [figure.name for figure in worse] == ["p50_ms"]:
        return ", because the waiting is shared more evenly. Its mean did not grow"
    if _is_only_spread(better, worse, terms):
        return ", because the waiting is shared less evenly. Its mean fell"
    return None


def _is_only_spread(gains: list[FigureChange], losses: list[FigureChange], terms: _Terms) -> bool:
    """The same clients got more done, so they waited less in all, though some waited longer."""
    return (
        terms.mean_wait_held
        and any(figure.name == "ok_rps" for figure in gains)
        and not any(_counts_clients(f) or f.after > MOST_SPREAD * f.before for f in losses)
    )


def _mean_wait_held(comparison: Comparison, runs: Block) -> bool:
    """By Little's law, the mean wait of a fixed number of clients is that number / throughput."""
    served = next((f for f in comparison.figures if f.name == "ok_rps"), None)
    is_closed = all(run.pacing == "closed" for run in runs)
    return is_closed and served is not None and served.after >= served.before * (1 - served.margin)


def _counts_clients(figure: FigureChange) -> bool:
    return figure.name in ("ok_rps", *SHARES)


def _all_above(figure: FigureChange) -> bool:
    return min(figure.after_runs) > max(figure.before_runs)


def _beyond_drift(figure: FigureChange) -> bool:
    """Latency alone never is: a tail can double when a neighbour wakes."""
    low, high = sorted((figure.before_runs, figure.after_runs), key=fmean)
    if figure.name in SHARES:
        return min(high) >= max(_MANY_ERRORS, _ERRORS_BEYOND_DRIFT * max(low))
    return figure.name == "ok_rps" and min(high) >= BEYOND_DRIFT * max(low)


def _always_ahead(figure: FigureChange, old: Sequence[Block], new: Sequence[Block]) -> bool:
    """Whether the worst new block beats the best old one, by the margin and by the drift seen."""
    sign = 1 if figure.name == "ok_rps" else -1
    before, after = (
        [sign * fmean(value_of(run, figure.name) or 0 for run in block) for block in side]
        for side in (old, new)
    )
    margin = figure.margin * (1 if figure.name in SHARES else abs(max(before)))
    drift = fmean(max(side) - min(side) for side in (before, after))
    return min(after) - max(before) > max(margin, drift)


def _broken_target(before: Block, after: Block, targets: Targets) -> str | None:
    """A target that every run met before, and some run misses now."""

    def by_target(runs: Block) -> dict[str, bool]:
        columns = zip(*(check_targets(targets, run) for run in runs), strict=True)
        return {
            c[0].requirement: all(each.status == TargetStatus.MET for each in c) for c in columns
        }

    now = by_target(after)
    return next((name for name, met in by_target(before).items() if met and not now[name]), None)


def _not_ruled_out(comparison: Comparison) -> str:
    figure = next((f for f in comparison.figures if f.name == "ok_rps"), None)
    if figure is None or figure.high is None or figure.high <= figure.margin:
        return ""
    return f"These runs cannot rule out up to {figure.high:.0%} more successful requests."
