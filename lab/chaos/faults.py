"""Each fault strikes while uploads arrive, and returns once it is over."""

from collections.abc import Callable

from lab.chaos.rigged import POISON
from lab.chaos.scene import Scene
from lab.chaos.traffic import PATIENCE
from lab.processes import wait_until

Fault = Callable[[Scene], None]


def kill_worker(scene: Scene) -> None:
    with scene.ticket_in_flight(), scene.analysis_in_flight():
        scene.deployment.kill("worker")


def kill_api(scene: Scene) -> None:
    scene.deployment.kill("api")


def flush_redis(scene: Scene) -> None:
    # With no worker listening, nudges stay in Redis until they are flushed.
    with scene.ticket_in_flight(), scene.deployment.frozen("worker"):
        _await_uploads(scene)
        scene.deployment.flush_redis()


def kill_redis(scene: Scene) -> None:
    with scene.ticket_in_flight(), scene.analysis_in_flight(), scene.deployment.unsupervised():
        scene.deployment.kill("redis")
        _await_uploads(scene)


def restart_postgres(scene: Scene) -> None:
    with scene.ticket_in_flight(), scene.analysis_in_flight():
        scene.deployment.restart("postgres")


def crash_postgres(scene: Scene) -> None:
    with scene.deployment.unsupervised():
        with scene.ticket_in_flight(), scene.analysis_in_flight():
            scene.deployment.kill("postgres")
        _await_refusals(scene)


def fill_disk(scene: Scene) -> None:
    with scene.deployment.full_disk() as fill:
        with scene.ticket_in_flight():
            _await_refusals(scene, meanwhile=fill)
        _await_refusals(scene, meanwhile=fill)


def poison(scene: Scene) -> None:
    scene.traffic.upload(scene.traffic.enrol(POISON))


def kill_while_filing(scene: Scene) -> None:
    with scene.ticket_in_flight():
        scene.deployment.kill("api")


def kill_while_analysing(scene: Scene) -> None:
    with scene.analysis_in_flight():
        scene.deployment.kill("api")


def _await_uploads(scene: Scene) -> None:
    wanted = len(scene.traffic.acknowledged) + 2
    wait_until(lambda: len(scene.traffic.acknowledged) >= wanted, "uploads", PATIENCE)


def _await_refusals(scene: Scene, meanwhile: Callable[[], None] = lambda: None) -> None:
    wanted = scene.traffic.statuses[503] + 2

    def refused() -> bool:
        meanwhile()
        return scene.traffic.statuses[503] >= wanted

    wait_until(refused, "uploads to be refused with 503", PATIENCE)


# Poison comes last, since it goes on killing after it has returned.
FLEET: tuple[Fault, ...] = (
    kill_worker,
    kill_api,
    flush_redis,
    kill_redis,
    restart_postgres,
    crash_postgres,
    fill_disk,
    poison,
)
EMBEDDED: tuple[Fault, ...] = (kill_while_filing, kill_while_analysing, fill_disk, poison)
SHORT_FLEET: tuple[Fault, ...] = (kill_worker, flush_redis, crash_postgres, poison)
SHORT_EMBEDDED: tuple[Fault, ...] = (kill_while_filing, fill_disk)
