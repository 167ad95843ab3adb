"""A rule as the catalogue describes it."""

from tunediff.engine.model.base import Model


class ThresholdInfo(Model):
    name: str
    default: float
    description: str


class RuleInfo(Model):
    id: str
    area: str
    title: str
    explanation: str
    """Paragraphs with a blank line between them. Backticks mark code."""
    reference: str = ""
    thresholds: tuple[ThresholdInfo, ...] = ()
    seen_live: bool = False
    """It has fired on a real fault in the lab, and not only on constructed bundles."""
