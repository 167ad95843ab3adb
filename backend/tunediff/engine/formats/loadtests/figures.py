"""A run's figures as text for people, the same in the terminal and in tickets."""

from tunediff.engine.formats.loadtests.run import LoadTestRun

ABSENT = "not reported"


def figures(run: LoadTestRun) -> dict[str, str]:
    """Label → value, with the same labels in the same order for every run."""
    return {
        "Successful requests": _number(run.ok_rps, "/s"),
        "All requests": _number(run.rps, "/s"),
        "Errors": _errors(run),
        "Mean latency": _number(run.mean_ms, " ms"),
        "p50 latency": _number(run.p50_ms, " ms"),
        "p99 latency": _number(run.p99_ms, " ms"),
        "Max latency": _number(run.max_ms, " ms"),
        "Connections": _number(run.connections, ""),
        "Duration": _number(run.seconds, " s"),
    }


def _number(value: float | None, unit: str) -> str:
    if value is None:
        return ABSENT
    return (f"{value:,.0f}" if value >= 100 else f"{value:.3g}") + unit


def _errors(run: LoadTestRun) -> str:
    count = _number(run.errors, "")
    if not run.error_rate:
        return count
    return f"{count} (under 0.1%)" if run.error_rate < 0.001 else f"{count} ({run.error_rate:.1%})"
