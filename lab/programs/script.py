"""The small misbehaving programs in lab/scripts."""

import shutil
from dataclasses import dataclass

from lab.host import LAB, LabHost
from lab.programs.program import Program


def install_script(host: LabHost, name: str) -> None:
    shutil.copy(LAB / "scripts" / f"{name}.py", host.path(f"/usr/local/bin/{name}"))


@dataclass(frozen=True, kw_only=True)
class Script(Program):
    name: str
    arguments: tuple[str, ...] = ()

    def command(self) -> list[str]:
        return [self.name, str(self.port), *self.arguments]

    def install(self, host: LabHost) -> None:
        install_script(host, self.name)
