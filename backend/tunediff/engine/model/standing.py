"""How a host stands against a plan that was made from an earlier capture."""

from typing import Literal

from tunediff.engine.model.base import Model


class FileStanding(Model):
    path: str
    state: Literal["before", "after", "other", "unknown"]
    """Whether it is the file that the diff was made from, the diff's result, or neither."""


class LiveValue(Model):
    setting: str
    expected: str
    live: str | None
    """None where a capture does not show it."""
    matches: bool | None


class Standing(Model):
    files: tuple[FileStanding, ...]
    values: tuple[LiveValue, ...]

    @property
    def in_effect(self) -> bool:
        """Nothing contradicts the plan, and either its files or all its live values prove it."""
        states = {file.state for file in self.files}
        matches = {value.matches for value in self.values}
        if "before" in states or False in matches:
            return False
        return states == {"after"} or matches == {True}
