"""What an editor gives back: edited files and the work around them, or a refusal."""

import re
from dataclasses import dataclass

from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.formats.observed import Observations, Service
from tunediff.engine.model.base import Activation, Source
from tunediff.engine.model.plan import Step


class OverriddenError(UnsafeEditError):
    """What the service is started with decides the value: `prefix` followed by `old`."""

    def __init__(
        self, message: str, prefix: str, old: str, value: str, *, beats_files: bool = True
    ) -> None:
        super().__init__(message, prefix + value)
        self.prefix, self.old, self.value, self.beats_files = prefix, old, value, beats_files


@dataclass(frozen=True)
class Note:
    message: str
    snippet: str | None = None


@dataclass(frozen=True)
class Outcome:
    draft: Draft
    """The same draft as before when the files already hold the value."""
    setting: str
    old: str | None
    new: str | None
    """None for a removal."""
    activation: Activation
    steps: tuple[Step, ...] = ()
    """All but reloads and restarts, which are merged for each service."""
    services: tuple[str, ...] = ()
    """The services that need `activation`."""
    units: tuple[str, ...] = ()
    """The units that need a restart."""
    notes: tuple[str | Note, ...] = ()
    key: str | None = None
    """The running program's name for the setting, where that is not the intent's."""
    export_only: bool = False
    """No agent may make this edit, whatever the allowlist says of the setting's name."""


def place(source: Source) -> str:
    return source.path if source.line is None else f"{source.path}:{source.line}"


def require_plain(*texts: str) -> None:
    """Refuse a name or value that would need quoting in some file, and so could escape its line."""
    for text in texts:
        if not re.fullmatch(r"[\w./][\w ./,:=@+-]*", text, re.ASCII):
            raise UnsafeEditError(f"{text!r} is not a plain name or value.")


def require_words(*texts: str) -> None:
    """As `require_plain`, for what goes unquoted into a column, a udev rule or a command."""
    for text in texts:
        if not re.fullmatch(r"[\w/][\w./,:=@+-]*", text, re.ASCII) or ".." in text:
            raise UnsafeEditError(f"{text!r} is not a plain name or value.")


def require_service(host: Observations, name: str) -> Service:
    service = host.service(name)
    if service is None:
        raise UnsafeEditError(f"The configuration of {name} was not captured or supplied.")
    return service
