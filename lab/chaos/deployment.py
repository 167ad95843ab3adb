"""A server whose data is on a small disk, and whose parts are started again when they end."""

import errno
import os
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import RLock

import redis

from lab.chaos.rigged import Handles, is_alive
from lab.processes import LabError, free_port, running, wait_until
from lab.services import private_postgres, private_redis
from tunediff.server.platform.schema_version import migrate
from tunediff.server.platform.settings import Settings
from tunediff.server.runtime import Runtime

DISK_SIZE = "256m"
# Two can be held in a fault's path while the third sweeps.
WORKER_PROCESSES = 3

Start = Callable[[ExitStack], int]
"""Starts a part, and returns its PID."""


class Deployment:
    def __init__(self, stack: ExitStack, folder: Path, *, fleet: bool, hurry: bool) -> None:
        self.folder, self.fleet, self.hurry = folder, fleet, hurry
        self.disk = stack.enter_context(_small_disk(folder / "disk"))
        self.handles = Handles(folder)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.starts: Counter[str] = Counter()
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._parts: dict[str, tuple[Start, ExitStack, int]] = {}
        self._lock = RLock()
        self._env = {"TUNEDIFF_DATA_DIR": str(self.disk), "TUNEDIFF_OUTBOUND_ALLOW": "127.0.0.1"}
        stack.callback(self.stop)
        if fleet:
            self._add_store("postgres", "TUNEDIFF_DATABASE_URL", private_postgres, _postgres_pid)
            self._add_store("redis", "TUNEDIFF_REDIS_URL", private_redis, _redis_pid)
        settings = Settings(data_dir=self.disk, database_url=self._env.get("TUNEDIFF_DATABASE_URL"))
        self.runtime = stack.enter_context(closing(Runtime(settings)))
        migrate(self.runtime.engine)

    def start_server(self) -> None:
        self._add_command("api", "serve", f"--port={self.port}")
        if self.fleet:
            self._add_command("worker", "worker", f"--concurrency={WORKER_PROCESSES}")
            self._add_command("beat", "beat")

    def kill(self, name: str) -> None:
        """Every process of the part, as the kernel or a power cut would."""
        with self._lock:
            pid = self._parts[name][2]
            if name == "postgres":
                # Its children lead their own groups. This ends them all without a checkpoint.
                os.kill(pid, signal.SIGQUIT)
            else:
                os.killpg(pid, signal.SIGKILL)
            wait_until(lambda: not is_alive(pid), f"{name} to die")

    @contextmanager
    def unsupervised(self) -> Iterator[None]:
        """What ends during the block stays down until after it."""
        with self._lock:
            yield

    def restart(self, name: str) -> None:
        with self._lock:
            start, stack, _ = self._parts[name]
            stack.close()
            self._start(name, start)

    def restart_the_dead(self) -> None:
        """As Compose or systemd would. On a full disk it may take several tries."""
        with self._lock, suppress(LabError, OSError, redis.RedisError):
            for name, (_, _, pid) in list(self._parts.items()):
                if not is_alive(pid):
                    self.restart(name)

    def stop(self) -> None:
        with self._lock:
            while self._parts:
                self._parts.popitem()[1][1].close()

    @contextmanager
    def frozen(self, name: str) -> Iterator[None]:
        group = self._parts[name][2]
        os.killpg(group, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(group, signal.SIGCONT)

    def flush_redis(self) -> None:
        with redis.Redis.from_url(self._env["TUNEDIFF_REDIS_URL"]) as client:
            client.flushall()

    @contextmanager
    def full_disk(self) -> Iterator[Callable[[], None]]:
        """Yields a function that takes whatever space has come free since."""
        ballast = self.disk / "ballast"
        with ballast.open("wb", buffering=0) as file:

            def fill() -> None:
                try:
                    while True:
                        file.write(bytes(2**20))
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise

            try:
                yield fill
            finally:
                ballast.unlink()

    def _add_store(
        self,
        name: str,
        variable: str,
        store: Callable[..., AbstractContextManager[str]],
        find_pid: Callable[[Path, str], int],
    ) -> None:
        folder, port = self.disk / name, free_port()

        def start(stack: ExitStack) -> int:
            url = self._env[variable] = stack.enter_context(store(folder, port=port))
            return find_pid(folder, url)

        self._start(name, start)

    def _add_command(self, name: str, *arguments: str) -> None:
        pace = "hurry" if self.hurry else "wait"
        command = [sys.executable, "-m", "lab.chaos.rigged", str(self.folder), pace, *arguments]

        def start(stack: ExitStack) -> int:
            log, env = self.folder / f"{name}.log", os.environ | self._env
            self.processes[name] = stack.enter_context(running(command, log=log, env=env))
            return self.processes[name].pid

        self._start(name, start)

    def _start(self, name: str, start: Start) -> None:
        with self._lock:
            stack = ExitStack()
            self._parts[name] = start, stack, start(stack)
            self.starts[name] += 1


def _postgres_pid(folder: Path, _url: str) -> int:
    return int((folder / "data/postmaster.pid").read_text().split()[0])


def _redis_pid(_folder: Path, url: str) -> int:
    with redis.Redis.from_url(url) as client:
        return int(client.info("server")["process_id"])


@contextmanager
def _small_disk(path: Path) -> Iterator[Path]:
    if os.getpid() != 1:
        raise LabError("Chaos mounts its disk only in namespaces of its own: run `make chaos`.")
    path.mkdir(parents=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_SIZE}", "chaos", path], check=True)
    try:
        yield path
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)
