"""The line that decides a server option of MySQL, PostgreSQL or Redis."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from tunediff.engine.facts.config.setting import Setting
from tunediff.engine.formats.config.entry import Entry
from tunediff.engine.formats.config.file import ConfigFile, Files, printable
from tunediff.engine.formats.config.options import Option, parse_options
from tunediff.engine.model.base import Source

_DEFAULTS = {
    "mysql": {"max_connections": "151"},
    "postgresql": {"max_connections": "100", "superuser_reserved_connections": "3"},
    "redis": {"maxclients": "10000", "tcp_backlog": "511"},
}
_INCLUDES = {"!include", "include", "include_if_exists"}
_FOLDER_INCLUDES = {"!includedir": "*.cnf", "include_dir": "*.conf"}
_MAX_DEPTH = 10
POSTGRES_AUTO = "postgresql.auto.conf"


class DatabaseConfig:
    """`paths` are the service's files in the order that it reads them, included or not."""

    def __init__(
        self, files: Files, product: str, paths: Sequence[str], cmdline: Sequence[str] = ()
    ) -> None:
        self._files, self._product, self._cmdline = files, product, cmdline
        self.files: list[ConfigFile] = []
        self.options: list[Option] = []
        """Those that the server reads, in order."""
        present = [files[path] for path in paths if path in files]
        included = {
            other.real_path
            for file in present
            for option in parse_options(file)
            for other in self._included(option.entry)
        }
        tops = [file for file in present if file.real_path not in included] or present[:1]
        for file in sorted(tops, key=lambda file: file.path.endswith(POSTGRES_AUTO)):
            self._read(file, 0)

    def get(self, name: str) -> Setting | None:
        """A default stands only where some file was read. A live value can differ."""
        if given := self.on_command_line(name):
            return given
        if entry := self.winner(name):
            return Setting(printable(entry.value), entry.source)
        default = _DEFAULTS.get(self._product, {}).get(_canonical(name))
        return Setting.default(default) if default and self.files else None

    def winner(self, name: str) -> Entry | None:
        entries = (option.entry for option in reversed(self.options))
        return next((entry for entry in entries if _canonical(entry.key) == _canonical(name)), None)

    def on_command_line(self, name: str) -> Setting | None:
        spelled = "[-_]".join(map(re.escape, _canonical(name).split("_")))
        pattern = rf"(?<!\S)(?:--|-c ?){spelled}[= ](\S+)"
        found = list(re.finditer(pattern, printable(" ".join(self._cmdline))))
        if not found:
            return None
        return Setting(found[-1][1], Source(path="command line", text=found[-1][0]), "command-line")

    def _read(self, file: ConfigFile, depth: int) -> None:
        if depth > _MAX_DEPTH or any(file.real_path == seen.real_path for seen in self.files):
            return
        self.files.append(file)
        for option in parse_options(file):
            for other in self._included(option.entry):
                self._read(other, depth + 1)
            is_server = option.section in ("mysqld", "server", "mariadb", "mariadbd")
            if self._product != "mysql" or (is_server and not option.entry.key.startswith("!")):
                self.options.append(option)

    def _included(self, entry: Entry) -> Iterator[ConfigFile]:
        if entry.key not in _INCLUDES and entry.key not in _FOLDER_INCLUDES:
            return
        folder = posixpath.dirname(entry.file.path)
        named = posixpath.join(folder, entry.value, _FOLDER_INCLUDES.get(entry.key, ""))
        pattern = posixpath.normpath(named)
        for path in sorted(self._files):
            if path.count("/") == pattern.count("/") and fnmatchcase(path, pattern):
                yield self._files[path]


def _canonical(name: str) -> str:
    return name.lower().replace("-", "_").removeprefix("loose_")
