"""Stops a server with SIGTERM in the middle of its work, which it must finish first."""

import socket
from contextlib import suppress

from lab.chaos.scene import Scene
from lab.chaos.traffic import PATIENCE
from lab.processes import wait_until
from tunediff.server.integrations.models import Delivery, DeliveryState


def stop_gracefully(scene: Scene) -> list[str]:
    """Returns each broken promise."""
    deployment, broken = scene.deployment, []
    agent = scene.traffic.enrol("late")
    data = agent.capture()
    head = (
        "POST /api/v1/agent/bundles HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
        f"Authorization: Bearer {agent.credential}\r\nContent-Length: {len(data)}\r\n\r\n"
    )
    address = ("127.0.0.1", deployment.port)
    with deployment.unsupervised():
        with (
            scene.ticket_in_flight() as delivery_id,
            socket.create_connection(address, PATIENCE) as upload,
            upload.makefile("rb") as answer,
        ):
            upload.sendall(head.encode())
            # "100 Continue" and a blank line: the server is now waiting for the body.
            answer.readline(), answer.readline()
            for process in deployment.processes.values():
                process.terminate()
            wait_until(lambda: not _is_listening(address), "the port to close", PATIENCE)
            upload.sendall(data)
            if b" 201 " not in (line := answer.readline()):
                broken.append(f"The upload under way at SIGTERM was answered with {line!r}.")
        for name, process in deployment.processes.items():
            if status := process.wait(PATIENCE):
                broken.append(f"After SIGTERM, the {name} exited with {status}.")
        with deployment.runtime.sessions() as db:
            if db.get_one(Delivery, delivery_id).state != DeliveryState.SENT:
                broken.append("The ticket under way at SIGTERM was left unfinished.")
        deployment.stop()
    return broken


def _is_listening(address: tuple[str, int]) -> bool:
    with suppress(ConnectionError), socket.create_connection(address):
        return True
    return False
