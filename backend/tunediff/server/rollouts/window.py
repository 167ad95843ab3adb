"""A maintenance window, as people write it: wall-clock times in a named zone."""

from datetime import UTC, datetime
from typing import Self
from zoneinfo import ZoneInfo

from pydantic import Field, NaiveDatetime, field_validator, model_validator

from tunediff.server.platform.schemas import Schema


class MaintenanceWindow(Schema):
    start: NaiveDatetime
    """On the clocks of `time_zone`, with no offset: `2027-01-09T22:00`."""
    end: NaiveDatetime
    time_zone: str = Field(max_length=64)
    """An IANA name, such as `Europe/Berlin`."""

    @field_validator("time_zone")
    @classmethod
    def _is_known(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError(
                f"There is no time zone {name!r}. Use a name such as Europe/Berlin or UTC."
            ) from None
        return name

    @model_validator(mode="after")
    def _is_a_span(self) -> Self:
        if self.opens_at >= self.closes_at:
            raise ValueError("The window must end after it starts.")
        return self

    @property
    def opens_at(self) -> datetime:
        return _instant(self.start, self.time_zone)

    @property
    def closes_at(self) -> datetime:
        return _instant(self.end, self.time_zone)


def _instant(wall: datetime, zone: str) -> datetime:
    if not 2000 <= wall.year < 3000:
        raise ValueError(f"The year {wall.year} is out of range.")
    first, second = (wall.replace(tzinfo=ZoneInfo(zone), fold=fold) for fold in (0, 1))
    if first.utcoffset() != second.utcoffset():
        raise ValueError(
            f"The clocks change in {zone} then, so {wall:%Y-%m-%d %H:%M} comes twice or never. "
            "Choose another time, or give the window in UTC."
        )
    return first.astimezone(UTC)
