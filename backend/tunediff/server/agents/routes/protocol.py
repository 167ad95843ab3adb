"""What agents call."""

from fastapi import APIRouter, Request, Response

from tunediff.server.accounts.auth import Agent
from tunediff.server.agents import clones, credentials, polling
from tunediff.server.agents.schemas import Enrollment, EnrollRequest, Poll, PollAnswer
from tunediff.server.audit import service as audit
from tunediff.server.hosts.models import Host
from tunediff.server.platform.dependencies import Db, client_address
from tunediff.server.platform.problems import problem

router = APIRouter()


@router.post("/agent/enroll", status_code=201)
def enroll_agent(body: EnrollRequest, db: Db) -> Enrollment:
    """Exchange an enrolment token for this host's own credential."""
    return credentials.enroll(db, body)


@router.post("/agent/poll", response_model=PollAnswer)
def poll_for_orders(body: Poll, agent: Agent, request: Request, db: Db) -> PollAnswer | Response:
    """Say that the agent is alive, report on its orders, and fetch new ones."""
    audit.skip(db)
    host = db.get_one(Host, agent.host_id)
    if answer := polling.answer(db, host, body, client_address(request)):
        return answer
    # Returned and not raised, so that the note about the clone is committed.
    return problem(409, clones.explain(host), code="cloned")


@router.post("/agent/credential", status_code=201)
def renew_agent_credential(agent: Agent, db: Db) -> Enrollment:
    """A new credential. The old one ends at the first poll after the new one is used."""
    host = db.get_one(Host, agent.host_id)
    audit.note(db, host)
    return credentials.begin_rotation(db, host)
