from sqlalchemy.orm import Session

from tunediff.engine.model.report import Report
from tunediff.server.bundles.models import Bundle
from tunediff.server.bundles.service import HOST_ANALYSED
from tunediff.server.findings import links, mutes
from tunediff.server.hosts.models import Host
from tunediff.server.hosts.tags import TAGS_CHANGED


@HOST_ANALYSED.listen
def index_addresses(db: Session, host: Host, bundle: Bundle, report: Report) -> None:
    links.index_addresses(db, host, bundle.id, report)


@TAGS_CHANGED.listen
def apply_mutes(db: Session, host: Host) -> None:
    mutes.apply_mutes(db, host)
