"""A `key = value` pair with its place, for every format that comes down to such pairs."""

from dataclasses import dataclass

from tunediff.engine.formats.config.file import ConfigFile
from tunediff.engine.model.base import Source


@dataclass(frozen=True, eq=False)
class Entry:
    file: ConfigFile
    key: str
    value: str
    start: int
    """The offset of the key."""
    value_start: int
    value_end: int

    @property
    def source(self) -> Source:
        return self.file.source_at(self.start)
