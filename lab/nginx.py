"""nginx in a lab host."""

from lab.host import LabHost
from lab.processes import wait_until

PID_FILE = "/run/nginx.pid"


def start(host: LabHost) -> None:
    for folder in ("/var/log/nginx", "/var/lib/nginx"):
        host.path(folder).mkdir(exist_ok=True)
    host.run("sh", "-c", "nginx -t -q && nginx >>/var/log/nginx/error.log 2>&1")
    wait_until(host.path(PID_FILE).exists, "nginx to start")


def restart(host: LabHost) -> None:
    """A reload keeps the listening socket, and so the queue limit that it was made with."""
    host.run("nginx", "-s", "stop")
    wait_until(lambda: "nginx" not in host.run("ss", "-Hlntp"), "nginx to stop")
    start(host)
