"""Faults of other programs: a leak, an OOM kill, a full Redis."""

from lab.cgroups import Limits
from lab.load import Trickle
from lab.programs.redis import Redis
from lab.programs.script import Script
from lab.scenarios.scenario import Variant, scenario
from lab.stack import Stack


@scenario("fd-leak")
def leaking_server(v: Variant) -> Stack:
    """A server never closes its clients' sockets."""
    behaviour = v.fault("leak", "leak", repaired="close")
    return Stack(
        programs=[
            Script(name="leaky", port=v.back, arguments=(behaviour,), nofile=v.pick(4096, 8000))
        ],
        load=Trickle(v.back, rate=v.pick(150, 90)),
        warm_up=1,
    )


@scenario("oom-kills")
def oom_kill(v: Variant) -> Stack:
    """Workers need more memory than their cgroup allows."""
    return Stack(
        limits=Limits(memory_mib=v.fault(48, 64, repaired=512)),
        programs=[Script(name="hungry", port=v.back, arguments=(v.pick("80", "100"),))],
        load=Trickle(v.back, rate=1),
    )


@scenario("redis-limits")
def redis_clients(v: Variant) -> Stack:
    """Redis turns clients away at maxclients."""
    port = v.pick(6379, 7001)
    return Stack(
        programs=[Redis(port=port, maxclients=v.fault(100, 160, repaired=10000))],
        load=Trickle(port, rate=v.pick(60, 80), keep=v.pick(180, 260)),
    )
