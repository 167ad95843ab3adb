"""What every view of one service has."""

from dataclasses import dataclass

from tunediff.engine.formats.observed import Namespace, Observations, Process, Service


@dataclass(frozen=True, eq=False)
class ServiceView:
    observed: Observations
    service: Service

    @property
    def name(self) -> str:
        return self.service.name

    @property
    def process(self) -> Process | None:
        """Its main one."""
        return self.observed.main_process(self.service)

    @property
    def namespace(self) -> Namespace | None:
        return self.observed.namespace_of(self.service)
