from sqlalchemy.orm import Session

from tunediff.engine.model.report import Report
from tunediff.server.bundles.models import Bundle
from tunediff.server.bundles.service import HOST_ANALYSED
from tunediff.server.hosts.models import Host
from tunediff.server.loadtests.captures import pin_bundles


@HOST_ANALYSED.listen
def pin_evidence(db: Session, host: Host, _bundle: Bundle, _report: Report) -> None:
    pin_bundles(db, host)
