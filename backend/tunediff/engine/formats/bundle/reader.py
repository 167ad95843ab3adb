"""Turns a bundle into observations. A member is parsed only when a rule asks for it."""

import re

from tunediff.engine.formats import procfs
from tunediff.engine.formats.bundle import manifest as entries
from tunediff.engine.formats.bundle import sockets
from tunediff.engine.formats.bundle.archive import unpack
from tunediff.engine.formats.bundle.errors import Truncated
from tunediff.engine.formats.config.file import ConfigFile
from tunediff.engine.formats.frames import Frame, Frames, natural
from tunediff.engine.formats.observed import (
    LogLine,
    Metrics,
    Namespace,
    Observations,
    Process,
    Service,
)
from tunediff.engine.model.report import CollectorStatus

_ESCAPE = re.compile(r"^\\", re.MULTILINE)


class Bundle:
    """A validated bundle. Opening one raises an InputError that names what is wrong with it."""

    def __init__(self, data: bytes) -> None:
        self._members = unpack(data)
        self.manifest = entries.parse_manifest(self._members.get("manifest.json"))
        self._files = tuple(self._file(entry) for entry in self.manifest.files)

    def observations(self) -> Observations:
        manifest = self.manifest
        return Observations(
            hostname=manifest.host.hostname,
            kernel=manifest.host.kernel,
            cpus=manifest.host.cpus,
            clock_ticks=manifest.host.clock_ticks,
            page_size=manifest.host.page_size,
            started_at=manifest.capture.started_at,
            seconds=manifest.capture.duration_ms / 1000,
            collectors=tuple(CollectorStatus(**c.model_dump()) for c in manifest.collectors),
            metrics=self._host_metrics(),
            sysctls=lambda: procfs.Sysctls(self._frames("host/sysctl", "sysctl")),
            namespaces=tuple(self._namespace(entry) for entry in manifest.namespaces),
            processes={entry.pid: self._process(entry) for entry in manifest.processes},
            services=tuple(self._service(entry) for entry in manifest.services),
            files=self._files,
        )

    def _frames(self, member: str, cited_as: str) -> Frames:
        return Frames(cited_as, lambda: _split_frames(self._members.get(member, b"")))

    def _host_metrics(self) -> Metrics:
        def proc(path: str) -> Frames:
            return self._frames(f"host/proc/{path}", f"/proc/{path}")

        stat = proc("stat")
        stalls = {resource: proc(f"pressure/{resource}") for resource in ("cpu", "memory", "io")}
        return Metrics(
            {
                "cpu": procfs.cpu(stat),
                "stat": procfs.stat(stat),
                "loadavg": procfs.columns(proc("loadavg"), "1", "5", "15"),
                "meminfo": procfs.labelled(proc("meminfo")),
                "vmstat": procfs.vmstat(proc("vmstat")),
                "pressure": procfs.pressure(stalls),
                "file-nr": procfs.columns(proc("sys/fs/file-nr"), "allocated", "free", "max"),
            }
        )

    def _namespace(self, entry: entries.Namespace) -> Namespace:
        def member(name: str, cited_as: str = "") -> Frames:
            return self._frames(f"netns/{entry.id}/{name}", cited_as or f"/{name}")

        netstat, snmp = member("proc/net/netstat"), member("proc/net/snmp")
        return Namespace(
            id=entry.id,
            is_host=entry.host,
            metrics=Metrics(
                {
                    **{name: procfs.snmp(netstat, name) for name in ("TcpExt", "IpExt")},
                    **{name: procfs.snmp(snmp, name) for name in ("Ip", "Icmp", "Tcp", "Udp")},
                    "sockstat": procfs.sockstat(member("proc/net/sockstat")),
                }
            ),
            sysctls=lambda: procfs.Sysctls(member("sysctl", "sysctl")),
            listeners=lambda: sockets.listeners(member("listeners", "listeners"), member("owners")),
            sockets=lambda: sockets.socket_counts(member("sockets", "sockets")),
        )

    def _process(self, entry: entries.Process) -> Process:
        def member(name: str, file: str = "") -> Frames:
            return self._frames(f"process/{entry.pid}/{name}", f"/proc/{entry.pid}/{file or name}")

        return Process(
            **entry.model_dump(),
            metrics=Metrics(
                {
                    "fds": sockets.descriptors(member("fds", "fd")),
                    "status": procfs.labelled(member("status")),
                    "stat": procfs.process_stat(member("stat")),
                }
            ),
            cmdline=lambda: tuple(member("cmdline").last_lines()),
            environ=lambda: _pairs(member("environ"), "="),
            limits=lambda: procfs.limits(member("limits")),
        )

    def _service(self, entry: entries.Service) -> Service:
        def member(name: str) -> Frames:
            return self._frames(f"service/{entry.name}/{name}", f"{entry.name} {name}")

        return Service(
            **entry.model_dump(),
            versions=lambda: _pairs(member("version"), " = "),
            log=lambda: _log(member("error-log")),
        )

    def _file(self, entry: entries.File) -> ConfigFile:
        data = self._members.get(f"files/{entry.root}{entry.path}")
        if data is None:
            raise Truncated(
                f"The bundle is truncated: its manifest lists {entry.path[:200]!r}, "
                "which is not in it."
            )
        return ConfigFile(
            path=entry.path,
            data=data,
            real_path=entry.real_path,
            root=entry.root,
            redacted_lines=entry.redacted_lines,
            recorded_fingerprint=entry.fingerprint,
        )


def _split_frames(member: bytes) -> list[Frame]:
    text = member.decode("utf-8", "replace").replace("\0", "\ufffd")
    frames: list[Frame] = []
    for chunk in f"\n{text}".split("\n@@ ")[1:]:
        stamp, _, body = chunk.partition("\n")
        milliseconds = natural(stamp.strip())
        if milliseconds is None or (frames and milliseconds / 1000 < frames[-1][0]):
            continue
        frames.append((milliseconds / 1000, _ESCAPE.sub("", body) if "\\" in body else body))
    return frames


def _pairs(frames: Frames, separator: str) -> dict[str, str]:
    parts = (line.partition(separator) for line in frames.last_lines())
    return {key: value for key, found, value in parts if found}


def _log(frames: Frames) -> tuple[LogLine, ...] | None:
    if not frames.all:
        return None
    return tuple(LogLine(frames.source(line)) for line in frames.last_lines() if line)
