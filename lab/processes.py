"""Starting, awaiting and stopping child processes."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

STOP_SECONDS = 15


class LabError(Exception):
    """Something that the lab needs is missing or did not start."""


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until(condition: Callable[[], object], what: str, seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(f"Gave up after {seconds:.0f} s of waiting for {what}.")
        time.sleep(0.05)


@contextlib.contextmanager
def running(
    command: Sequence[str | Path],
    *,
    log: Path | None = None,
    env: Mapping[str, str] | None = None,
    stop_signal: signal.Signals = signal.SIGTERM,
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command for the length of the block.

    It gets its own session, so that Ctrl-C reaches only us and things stop in order.
    """
    with log.open("ab") if log else contextlib.nullcontext() as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=env,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.send_signal(stop_signal)
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def await_ready(
    process: subprocess.Popen[bytes],
    name: str,
    ready: Callable[[], object],
    log: Path | None = None,
) -> None:
    """Wait for a server, and fail at once, with the end of its log, if it exits."""

    def alive_and_ready() -> object:
        if process.poll() is not None:
            tail = log.read_text(errors="replace")[-2000:] if log else ""
            raise LabError(f"{name} exited with status {process.returncode}.\n{tail}".strip())
        return ready()

    wait_until(alive_and_ready, name)


def exit_on_termination() -> None:
    """Make SIGTERM and a closed terminal unwind the stack, as Ctrl-C does."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
