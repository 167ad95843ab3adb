"""`make run` and `make run-stack`: a server and this machine's agent, until Ctrl-C."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Annotated

import httpx
import typer
import yaml

from lab.processes import LabError, await_ready, exit_on_termination, running
from lab.services import private_postgres, private_redis

ROOT = Path(__file__).parent.parent
TUNEDIFF = str(ROOT / "bin" / "tunediff")
AGENT = str(ROOT / "bin" / "tunediff-agent")


class Supervisor:
    """Starts programs in order, stops them in reverse, and gives up when one exits."""

    def __init__(self, stack: contextlib.ExitStack, data_dir: Path) -> None:
        self.stack = stack
        self.data_dir = data_dir
        self.env = {**os.environ, "TUNEDIFF_DATA_DIR": str(data_dir)}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, command: list[str]) -> subprocess.Popen[bytes]:
        self.processes[name] = self.stack.enter_context(running(command, env=self.env))
        return self.processes[name]

    def call(self, *command: str) -> str:
        result = subprocess.run(command, env=self.env, stdout=subprocess.PIPE, text=True)
        if result.returncode:
            raise LabError(f"{Path(command[0]).name} {command[1]} failed.")
        return result.stdout.strip()

    def watch(self) -> None:
        while True:
            for name, process in self.processes.items():
                if process.poll() is not None:
                    raise LabError(f"The {name} exited with status {process.returncode}.")
            time.sleep(0.2)


def compose_command(service: str) -> list[str]:
    """Taken from the Compose file itself, so that the two stacks cannot drift apart."""
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    _program, *arguments = services[service]["command"]
    return [TUNEDIFF, *arguments]


def start_fleet_services(supervisor: Supervisor) -> None:
    enter, folder = supervisor.stack.enter_context, supervisor.data_dir
    supervisor.env["TUNEDIFF_DATABASE_URL"] = enter(private_postgres(folder / "postgres"))
    supervisor.env["TUNEDIFF_REDIS_URL"] = enter(private_redis(folder / "redis"))
    supervisor.call(*compose_command("migrate"))
    for service in ("worker", "beat"):
        supervisor.start(service, compose_command(service))


def start_agent(supervisor: Supervisor, port: int) -> None:
    # An agent's state names its server, so each port has its own.
    state = supervisor.data_dir / f"agent-{port}"
    if not any(state.glob("*.json")):
        token = supervisor.call(TUNEDIFF, "token", "create", "--kind", "enroll")
        server = ["--server", f"http://127.0.0.1:{port}", "--token", token]
        supervisor.call(AGENT, "enroll", *server, "--state-dir", str(state))
    supervisor.start("agent", [AGENT, "run", "--state-dir", str(state)])


def is_ready(port: int) -> bool:
    with contextlib.suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).is_success
    return False


def require_free(port: int) -> None:
    """Otherwise another server's answer would pass for ours, and get our agent."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise LabError(f"Cannot use port {port}: {cause}. Choose one with PORT=8080.") from error


def main(
    data_dir: Annotated[Path, typer.Option()],
    port: int = 8000,
    stack: Annotated[bool, typer.Option(help="PostgreSQL, Redis and Celery workers.")] = False,
    agent: Annotated[bool, typer.Option(help="Enrol and run this machine's agent.")] = True,
) -> None:
    exit_on_termination()
    try:
        require_free(port)
        with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as resources:
            supervisor = Supervisor(resources, data_dir.resolve())
            if stack:
                start_fleet_services(supervisor)
            serve = compose_command("api") if stack else [TUNEDIFF, "serve"]
            api = supervisor.start("server", [*serve, "--host", "127.0.0.1", "--port", str(port)])
            await_ready(api, "The server", lambda: is_ready(port))
            if agent:
                start_agent(supervisor, port)
            supervisor.watch()
    except LabError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    typer.run(main)
