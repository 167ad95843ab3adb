"""One run of a load test, whichever tool made it. `tunediff loadtest show --json` prints it."""

from pydantic import Field, computed_field

from tunediff.engine.model.base import Model


class Percentile(Model):
    percent: float
    ms: float


class LoadTestRun(Model):
    """What the file does not say is None, never zero."""

    tool: str
    target: str | None = None
    connections: int | None = None
    seconds: float | None = None
    requests: int | None = None
    rps: float | None = None
    """As the tool reports it, which may count error replies."""
    ok_rps: float | None = None
    """Successful requests only."""
    mean_ms: float | None = None
    max_ms: float | None = None
    percentiles: tuple[Percentile, ...] = ()
    errors: int | None = None
    error_rate: float | None = None
    """Errors as a fraction of attempts, from 0 to 1."""
    errors_by_kind: dict[str, int] = Field(default_factory=dict)
    caveats: tuple[str, ...] = ()
    """What this tool's figures hide, for whoever reads them."""

    def percentile(self, percent: float) -> float | None:
        """The latency that the tool printed for this percentile. Nothing is interpolated."""
        return next((point.ms for point in self.percentiles if point.percent == percent), None)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def p50_ms(self) -> float | None:
        return self.percentile(50)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def p95_ms(self) -> float | None:
        return self.percentile(95)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def p99_ms(self) -> float | None:
        return self.percentile(99)
