"""Which line of a host's sysctl files decides a key."""

import re
from fnmatch import fnmatchcase

from tunediff.engine.facts.config.drop_ins import drop_ins
from tunediff.engine.facts.config.setting import Setting
from tunediff.engine.formats.config.entry import Entry
from tunediff.engine.formats.config.file import Files, printable
from tunediff.engine.formats.config.sysctl import dotted_key, parse_sysctl

SYSCTL_CONF = "/etc/sysctl.conf"
_DIRECTORIES = [f"{top}/sysctl.d" for top in ("/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib")]


class SysctlFiles:
    """The two loaders differ: systemd reads /etc/sysctl.conf only through a link in sysctl.d."""

    def __init__(self, files: Files) -> None:
        self._systemd = [e for file in drop_ins(files, _DIRECTORIES) for e in parse_sysctl(file)]
        last = parse_sysctl(files[SYSCTL_CONF]) if SYSCTL_CONF in files else []
        self._procps = self._systemd + last

    def at_boot(self, key: str) -> Setting | None:
        """What systemd-sysctl sets."""
        return _setting(self.systemd_winner(key))

    def on_reload(self, key: str) -> Setting | None:
        """What `sysctl --system` sets."""
        return _setting(self.procps_winner(key))

    def systemd_winner(self, key: str) -> Entry | None:
        return _winner(self._systemd, dotted_key(key))

    def procps_winner(self, key: str) -> Entry | None:
        return _winner(self._procps, dotted_key(key))


def plain_value(entry: Entry) -> str:
    """The value without a trailing comment, and with single spaces between a list's numbers."""
    return " ".join(re.split("[#;]", entry.value)[0].split())


def _winner(entries: list[Entry], key: str) -> Entry | None:
    """The last line that names the key. A glob counts only when no line does."""
    named = [entry for entry in entries if entry.key == key]
    matching = named or [
        entry
        for entry in entries
        if entry.key.count(".") == key.count(".") and fnmatchcase(key, entry.key)
    ]
    return matching[-1] if matching else None


def _setting(entry: Entry | None) -> Setting | None:
    return Setting(printable(plain_value(entry)), entry.source) if entry else None
