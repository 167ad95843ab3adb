"""Makes a lab bundle fit to keep: its measurements stay, and what names the machine goes."""

import gzip
import io
import platform
import re
import tarfile
from pathlib import Path

from lab.host import LAB

RECORDED = LAB / "recorded"
_ABOUT_THE_MACHINE = ("host/proc/cmdline", "host/proc/self/mountinfo", "host/sys/class/dmi/id")


def record(bundle: Path, target: Path) -> None:
    output = io.BytesIO()
    with tarfile.open(bundle) as source, tarfile.open(fileobj=output, mode="w") as copy:
        for member in source:
            content = source.extractfile(member)
            if content is None or member.name in _ABOUT_THE_MACHINE:
                continue
            data = content.read()
            if member.name == "host/kernel-log":
                data = _without_old_lines(data)
            if not member.name.startswith("files/"):
                data = _anonymous(data)
            member.size = len(data)
            copy.addfile(member, io.BytesIO(data))
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(gzip.compress(output.getvalue(), mtime=0))


def _anonymous(data: bytes) -> bytes:
    """Without the kernel build's name and the cgroups that the lab itself was started in."""
    release = platform.release()
    data = data.replace(release.encode(), release.partition("-")[0].encode())
    for line in Path("/proc/self/cgroup").read_bytes().splitlines():
        path = line.split(b":", 2)[2]
        if path != b"/":
            data = data.replace(path, b"/lab")
    return data


def _without_old_lines(log: bytes) -> bytes:
    """The kernel's log is the whole machine's, so only the capture's own lines are the lab's."""
    frame, header, *rows = log.splitlines(keepends=True)
    captured_ms = int(frame.split()[1])
    ages = (re.match(rb"\d+", row) for row in rows)
    recent = [
        row for row, age in zip(rows, ages, strict=True) if age and int(age[0]) <= captured_ms
    ]
    return b"".join([frame, header, *recent])
