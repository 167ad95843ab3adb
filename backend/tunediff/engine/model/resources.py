"""The USE table: utilisation, saturation and errors for each resource and limit."""

from typing import Literal

from tunediff.engine.model.base import Model


class Measure(Model):
    label: str
    value: str
    """For people, with its unit: "84%", "1,128/s"."""
    number: float
    high: bool = False
    """Worth a look. Only a finding says that it does harm."""


class Resource(Model):
    """One row. A cell is None when it was not measured, or when the resource has no such thing."""

    area: Literal["cpu", "memory", "disk", "network", "limits"]
    name: str
    fill: float | None = None
    """How near it came to its limit, as a fraction."""
    utilisation: Measure | None = None
    saturation: Measure | None = None
    errors: Measure | None = None
