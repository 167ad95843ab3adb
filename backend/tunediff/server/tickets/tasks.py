from sqlalchemy.orm import Session

from tunediff.server.integrations.deliveries import attempt, give_up, job_kind
from tunediff.server.integrations.models import DeliveryPurpose
from tunediff.server.jobs.models import Job
from tunediff.server.jobs.registry import handler
from tunediff.server.tickets import filing


@handler(job_kind(DeliveryPurpose.TICKET), on_failure=give_up)
def create_ticket(db: Session, job: Job) -> None:
    attempt(db, job, filing.create)


@handler(job_kind(DeliveryPurpose.COMMENT), on_failure=give_up)
def comment_on_ticket(db: Session, job: Job) -> None:
    attempt(db, job, filing.comment)
