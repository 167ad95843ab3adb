from enum import StrEnum
from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tunediff.server.changes.models import Change
from tunediff.server.platform.models import OwnedRow


class LoadTestPhase(StrEnum):
    BEFORE = "before"
    AFTER = "after"


class LoadTestFile(OwnedRow):
    """The original, byte for byte. It stays for as long as any of its runs does."""

    __tablename__ = "load_test_files"

    name: Mapped[str]
    sha256: Mapped[str]
    data: Mapped[bytes] = mapped_column(deferred=True)


class LoadTest(OwnedRow):
    """One run. A file can hold several."""

    __tablename__ = "load_tests"
    __table_args__ = (Index(None, "host_id", "created_at"), UniqueConstraint("file_id", "position"))

    host_id: Mapped[UUID] = mapped_column(ForeignKey("hosts.id", ondelete="CASCADE"))
    change_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("changes.id", ondelete="SET NULL"), index=True
    )
    phase: Mapped[LoadTestPhase]
    name: Mapped[str]
    uploaded_by: Mapped[str]
    file_id: Mapped[UUID] = mapped_column(ForeignKey("load_test_files.id"))
    position: Mapped[int]
    """Its place in the file, from 1."""
    run: Mapped[dict[str, Any]]

    file: Mapped[LoadTestFile] = relationship()
    change: Mapped[Change | None] = relationship()
