from sqlalchemy.orm import Session

from tunediff.server.agents import orders
from tunediff.server.jobs.registry import periodic


@periodic("agents.purge", seconds=3600)
def purge(db: Session) -> None:
    orders.purge(db)
