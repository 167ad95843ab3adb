"""Faults with a known cause, and healthy hosts."""

from lab.scenarios import healthy, nginx, processes, spring
from lab.scenarios.scenario import Scenario

SCENARIOS = {
    value.name: value
    for module in (nginx, spring, processes, healthy)
    for value in vars(module).values()
    if isinstance(value, Scenario)
}
