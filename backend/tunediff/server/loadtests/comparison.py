"""Two runs side by side, for the dashboard and for tickets. It claims no gain."""

from collections.abc import Iterator

from tunediff.engine.formats.loadtests import LoadTestRun
from tunediff.engine.formats.loadtests.figures import Figure, figures
from tunediff.server.loadtests.schemas import ComparisonRow, LoadTestComparison

ONE_RUN_A_SIDE = (
    "Inconclusive: one run a side proves nothing, because it cannot tell a change from noise."
)
_DURATION_TOLERANCE = 0.1


def side_by_side(before: LoadTestRun, after: LoadTestRun) -> LoadTestComparison:
    return LoadTestComparison(
        summary=ONE_RUN_A_SIDE,
        rows=[
            ComparisonRow(
                label=old.label, before=old.text, after=new.text, difference=_difference(old, new)
            )
            for old, new in zip(figures(before), figures(after), strict=True)
        ],
        mismatches=list(_mismatches(before, after)),
        caveats=list(dict.fromkeys(before.caveats + after.caveats)),
    )


def _difference(before: Figure, after: Figure) -> str:
    if before.value is None or after.value is None:
        return ""
    if before.value == after.value:
        return "same"
    if before.value == 0:
        return "up from 0"
    return f"{after.value / before.value - 1:+,.1%}".replace("-", "−")


def _mismatches(before: LoadTestRun, after: LoadTestRun) -> Iterator[str]:
    for what, old, new in (
        ("tools", before.tool, after.tool),
        ("targets", before.target, after.target),
        ("numbers of connections", before.connections, after.connections),
    ):
        if old is not None and new is not None and old != new:
            yield f"The runs used different {what}: {old} before, {new} after."
    if (
        before.seconds
        and after.seconds
        and abs(after.seconds / before.seconds - 1) > _DURATION_TOLERANCE
    ):
        yield f"The runs differ in length: {before.seconds:g} s before, {after.seconds:g} s after."
