from dataclasses import replace

from tests.engine.editors.hosts import (
    apply,
    apply_findings,
    finding,
    host_with,
    limited,
    nginx_host,
    spring_host,
    with_sysctls,
)
from tunediff.engine.formats.observed import Service
from tunediff.engine.model import fixes
from tunediff.engine.model.plan import PlanOptions

PROPERTIES = "/srv/shop/application.properties"
SITE = """\
events {
}
http {
  upstream app {
    server 127.0.0.1:8080;
  }
  server {
    listen 80;
    location / { proxy_pass http://app; }
  }
}
"""
CONNECTIONS = fixes.SetNginxDirective(
    service="nginx", context="events", name="worker_connections", value="4096", reason=""
)
POOL = fixes.PoolNginxUpstream(service="nginx", upstream="app", connections=32, reason="")


def spring(key, value):
    return fixes.SetSpringProperty(service="shop", key=key, value=value, reason="")


def together(first, second):
    return replace(
        first,
        services=first.services + second.services,
        files=first.files + second.files,
        processes={**first.processes, **second.processes},
    )


def cautions(done):
    return " ".join(step.message for step in done.plan.manual if step.kind == "caution")


def test_more_connections_bring_the_descriptors_that_they_need():
    host = nginx_host(SITE, limits=limited(1024, 524288))
    done = apply(host, CONNECTIONS)
    assert done.lines("+") == ["worker_rlimit_nofile 8192;", "worker_connections 4096;"]
    assert done.plan.manual == ()
    options = PlanOptions(drop=["nginx-directive:nginx:main:worker_rlimit_nofile"])
    dropped = apply_findings(host, [finding(CONNECTIONS)], options)
    assert dropped.lines("+") == ["worker_connections 4096;"]
    assert "may open only 1,024 files" in cautions(dropped)


def test_enough_descriptors_add_nothing():
    done = apply(nginx_host(SITE, limits=limited(65536, 65536)), CONNECTIONS)
    assert done.lines("+") == ["worker_connections 4096;"]


def test_a_descriptor_limit_brings_nr_open():
    intent = CONNECTIONS.model_copy(update={"context": "main", "name": "worker_rlimit_nofile"})
    done = apply(with_sysctls(nginx_host(SITE), {"fs.nr_open": "2048"}), intent)
    assert "fs.nr_open = 4096" in done.lines("+")


def test_a_backlog_is_compared_with_somaxconn_as_the_plan_leaves_it():
    host = with_sysctls(spring_host({}), {"net.core.somaxconn": "128"})
    backlog = spring("server.tomcat.accept-count", "1024")
    assert "caps the queue at 128" in cautions(apply(host, backlog))
    raised = fixes.SetSysctl(key="net.core.somaxconn", value="1024", reason="")
    assert cautions(apply(host, backlog, raised)) == ""


def test_tomcats_connections_are_compared_with_its_hard_limit():
    intent = spring("server.tomcat.max-connections", "20000")
    assert "only 4,096" in cautions(apply(spring_host({}, limits=limited(1024, 4096)), intent))
    assert cautions(apply(spring_host({}, limits=limited(1024, 524288)), intent)) == ""


def test_a_new_pool_gives_up_a_connection_before_the_backend_does():
    def pooled(properties):
        return apply(together(nginx_host(SITE), spring_host({PROPERTIES: properties})), POOL)

    assert "keepalive_timeout 15s;" in pooled("server.tomcat.connection-timeout=20000\n").lines("+")
    assert "keepalive_timeout" not in pooled("server.tomcat.keep-alive-timeout=2m\n").text()
    elsewhere = "server.port=9\nserver.tomcat.keep-alive-timeout=20s\n"
    assert "keepalive_timeout" not in pooled(elsewhere).text()


def test_pools_are_compared_with_the_database():
    url = "spring.datasource.url=jdbc:mariadb://127.0.0.1:3306/shop\n"
    server = Service("db", "mysql", config=("/etc/my.cnf",))
    database = host_with({"/etc/my.cnf": "[mysqld]\nmax_connections=50\n"}, services=(server,))
    host = together(spring_host({PROPERTIES: url}), database)
    pool = spring("spring.datasource.hikari.maximum-pool-size", "64")
    assert "add up to 64 connections, and db takes 50" in cautions(apply(host, pool))
    more = fixes.SetDatabaseOption(
        product="mysql", service="db", name="max_connections", value="100", reason=""
    )
    assert cautions(apply(host, pool, more)) == ""


def test_a_wider_port_range_warns_when_its_reservations_are_dropped():
    wanted = {"ip_local_port_range": "1024 65535", "ip_local_reserved_ports": "8080"}
    intents = [fixes.SetSysctl(key=f"net.ipv4.{k}", value=v, reason="") for k, v in wanted.items()]
    options = PlanOptions(drop=["sysctl:host:net.ipv4.ip_local_reserved_ports"])
    assert "widens without" in cautions(apply_findings(host_with({}), [finding(*intents)], options))
