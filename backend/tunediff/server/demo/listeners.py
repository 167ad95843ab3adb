from sqlalchemy.orm import Session

from tunediff.engine.model.report import Report
from tunediff.server.bundles.models import Bundle
from tunediff.server.bundles.service import HOST_ANALYSED
from tunediff.server.demo import service, story
from tunediff.server.hosts.models import Host
from tunediff.server.jobs.service import enqueue


@HOST_ANALYSED.listen
def continue_story(db: Session, host: Host, _bundle: Bundle, _report: Report) -> None:
    part = story.HOSTS.get(host.hostname)
    if host.is_demo and part and part.change:
        enqueue(db, host.organisation_id, service.MAKE_CHANGE, host_id=str(host.id))
