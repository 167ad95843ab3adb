"""One Spring Boot service, and its configuration in a draft."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from tunediff.engine.editors.diff import diffs_between
from tunediff.engine.editors.draft import Draft
from tunediff.engine.editors.splice import Splice
from tunediff.engine.facts.config.spring import SpringConfig
from tunediff.engine.formats.config.file import ConfigFile
from tunediff.engine.formats.observed import Observations, Process, Service


@dataclass(frozen=True)
class Application:
    service: Service
    process: Process | None
    guess_profile: bool

    @classmethod
    def of(cls, host: Observations, service: Service) -> "Application":
        return cls(service, host.main_process(service), guess_profile=bool(host.inputs))

    @property
    def override_path(self) -> str | None:
        """Where Boot would find a new file. None when that would be in the root directory."""
        cwd = self.service.cwd
        return posixpath.join(cwd, "config/application.properties") if cwd and cwd != "/" else None

    def config(self, draft: Draft) -> SpringConfig:
        created = [self.override_path] if self.override_path in draft.files else []
        return SpringConfig(
            draft.files,
            list(dict.fromkeys([*self.service.config, *filter(None, created)])),
            self.process.cmdline if self.process else (),
            self.process.environ if self.process else {},
            self.service.versions.get("spring-boot"),
            self.service.cwd or "/",
            guess_profile=self.guess_profile,
        )


def source_diff(packaged: ConfigFile, splices: Callable[[ConfigFile], Iterable[Splice]]) -> str:
    """An edit of a file in the jar, as a diff for the usual layout of its source repository."""
    inside = packaged.path.rpartition("!/")[2].removeprefix("BOOT-INF/classes/")
    path = f"/src/main/resources/{inside}"
    copy = replace(packaged, path=path, real_path=path)
    draft = Draft({path: copy})
    return diffs_between(draft, draft.apply(splices(copy)))
