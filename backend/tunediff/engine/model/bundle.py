"""What is known of a bundle before it is analysed."""

from datetime import datetime

from tunediff.engine.model.base import Model


class BundleInfo(Model):
    id: str
    hostname: str
    machine_id: str
    """Empty when the host has none."""
    agent_version: str
    started_at: datetime
    seconds: float
    trigger: str
