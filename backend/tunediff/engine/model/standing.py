"""How a host stands against a plan that was made from an earlier capture."""

from typing import Literal

from tunediff.engine.model.base import Model

FileState = Literal["before", "after", "other", "unknown"]


class FileStanding(Model):
    path: str
    state: FileState
    """Whether it is the file that the diff was made from, the diff's result, or neither."""
    is_live: bool = False
    """Every one of its edits was read back from the running host."""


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
    def contradicted(self) -> bool:
        untouched = any(file.state == "before" for file in self.files)
        return untouched or any(value.matches is False for value in self.values)

    @property
    def in_effect(self) -> bool:
        """Nothing contradicts the plan, and each file is proved by its text or its live values."""
        proved = [file.state == "after" or file.is_live for file in self.files]
        return bool(proved) and all(proved) and not self.contradicted
