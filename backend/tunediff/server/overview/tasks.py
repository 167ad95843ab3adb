from sqlalchemy.orm import Session

from tunediff.server.jobs.registry import periodic
from tunediff.server.overview import totals


@periodic("overview.count", seconds=totals.COUNTED_EVERY.total_seconds())
def count_large_fleets(db: Session) -> None:
    totals.count_large_fleets(db)
