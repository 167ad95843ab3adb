"""A CPU quota or a memory limit, in a cgroup that the lab makes and removes."""

import contextlib
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lab.processes import wait_until

ROOT = Path("/sys/fs/cgroup")
PERIOD_US = 100_000


@dataclass(frozen=True)
class Limits:
    cores: float | None = None
    memory_mib: int | None = None


@contextlib.contextmanager
def cgroup(limits: Limits) -> Iterator[list[str]]:
    """Yield a command prefix that starts a program under the limits."""
    folders: list[Path] = []
    try:
        for folder, settings in _layout(limits, f"tunediff-lab-{secrets.token_hex(4)}").items():
            folder.mkdir()
            folders.append(folder)
            for name, value in settings.items():
                (folder / name).write_text(value)
        joins = "".join(f"echo $$ > {folder}/cgroup.procs; " for folder in folders)
        yield ["sh", "-c", f'{joins}exec "$@"', "sh"] if folders else []
    finally:
        for folder in folders:
            _remove(folder)


def _layout(limits: Limits, name: str) -> dict[Path, dict[str, str]]:
    quota = limits.cores and int(limits.cores * PERIOD_US)
    memory = limits.memory_mib and limits.memory_mib * 2**20
    if not (quota or memory):
        return {}
    if (ROOT / "cgroup.controllers").exists():
        unified = {"cpu.max": f"{quota or 'max'} {PERIOD_US}", "memory.max": f"{memory or 'max'}"}
        return {ROOT / name: unified}
    return {
        _own("cpu") / name: {"cpu.cfs_quota_us": f"{quota or -1}"},
        _own("memory") / name: {"memory.limit_in_bytes": f"{memory or -1}"},
    }


def _own(controller: str) -> Path:
    """Our own version 1 cgroup. Nesting in it keeps whatever limits we are under."""
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(","):
            return ROOT / controller / path.lstrip("/")
    return ROOT / controller


def _remove(folder: Path) -> None:
    def removed() -> bool:
        # It is busy until its last process has been reaped.
        with contextlib.suppress(OSError):
            folder.rmdir()
        return not folder.exists()

    wait_until(removed, f"{folder} to empty")
