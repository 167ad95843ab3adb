from datetime import datetime
from typing import Any

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from tunediff.server.platform.models import OwnedRow


class FleetTotals(OwnedRow):
    """What the fleet page shows of a large fleet, counted in the background."""

    __tablename__ = "fleet_totals"
    __table_args__ = (UniqueConstraint("organisation_id"),)

    counted_at: Mapped[datetime]
    totals: Mapped[dict[str, Any]]
