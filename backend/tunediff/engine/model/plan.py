"""A plan: the diffs that carry out some findings' fixes on one host, and the steps around them."""

from typing import Literal

from tunediff.engine.model.base import Activation, Model, Risk


class Edit(Model):
    """One setting's change."""

    id: str
    """Stable for a setting, so that a user's choice survives regenerating the plan."""
    setting: str
    old: str | None
    new: str | None
    reason: str
    risk: Risk
    activation: Activation
    findings: tuple[str, ...]
    """The keys of the findings that ask for it."""
    line: int | None = None
    """Its first line in the new file."""


class FileChange(Model):
    path: str
    diff: str
    rules: tuple[str, ...]
    edits: tuple[Edit, ...]
    base_fingerprint: str | None
    """The fingerprint of the file that the diff was made from; None when it creates the file."""
    needs_unidiff_zero: bool = False
    """A hunk beside a redacted line has no context, so `git apply` needs `--unidiff-zero`."""


class Step(Model):
    phase: Literal["validate", "activate", "verify", "rollback"]
    description: str
    command: str | None = None
    drops_connections: bool = False


class ManualStep(Model):
    """A fix that could not safely become a diff, and what to do instead."""

    finding: str
    message: str
    snippet: str | None = None


class Plan(Model):
    changes: tuple[FileChange, ...] = ()
    steps: tuple[Step, ...] = ()
    manual: tuple[ManualStep, ...] = ()
