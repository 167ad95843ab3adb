"""Ids for the test that tries every route."""

from tests.server.changes.scenes import approved
from tests.server.harness import ok
from tests.server.rollouts.scenes import Agent, start

ADMINS_ONLY = {"create_preapproval_rule", "delete_preapproval_rule"}


def rollout_id(world):
    agent = Agent(world.server, f"{world.name}-applying", organisation=world.organisation)
    change = approved(world.server, world.admin, world.user("approver"), agent)
    return ok(start(world.admin, change))["id"]


def preapproval_rule_id(world):
    return ok(world.admin.post("/api/v1/preapproval-rules", json={"tag": "staging"}))["id"]
