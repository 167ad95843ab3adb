"""Ids for the test that tries every route."""

from tests.server.experiments.scenes import SHAPE, Machine, ask
from tests.server.harness import ok


def experiment_id(world):
    machine = Machine(world.server, f"{world.name}-tuned", organisation=world.organisation)
    return ok(ask(world.admin, machine))["id"]


def request_start_experiment(world):
    ids = {name: world.get(name) for name in ("driver_id", "change_id")}
    return {"json": {"target": "shop", "shape": SHAPE, **ids}}
