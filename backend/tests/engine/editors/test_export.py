"""Exports are run for real, inside a lab host."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from lab.processes import wait_until
from tests.engine.editors.hosts import (
    NGINX_CONF,
    apply,
    finding,
    host_with,
    nginx_host,
    with_sysctls,
    write_tree,
)
from tunediff.engine.editors.export.ansible import export_ansible
from tunediff.engine.editors.export.script import export_script
from tunediff.engine.editors.planner import make_plan
from tunediff.engine.model.fixes import SetNginxBacklog, SetSysctl

KEY, OURS = "net.core.somaxconn", "/etc/sysctl.d/99-tunediff.conf"
HOSTILE = "'\"$(touch /tmp/run)`touch /tmp/run` {{ 7 * 7 }} \\n %s\x1b[2J\u2028\r\ntouch /tmp/run"
SITE = (
    b"pid /run/nginx.pid; # caf\xe9\r\nevents {}\r\nhttp {\r\n"
    b"\taccess_log off; client_body_temp_path /tmp/t; proxy_temp_path /tmp/t;\r\n"
    b"\tfastcgi_temp_path /tmp/t; uwsgi_temp_path /tmp/t; scgi_temp_path /tmp/t;\r\n"
    b"\tserver {\r\n\t\tproxy_set_header Authorization <redacted>;\r\n"
    b"\t\tlisten 80; # it's $(touch /tmp/run) {{ 7 * 7 }} \\n %s \xe4\xb8\xad\r\n\t}\r\n}"
)
INTENTS = (
    SetSysctl(key=KEY, value="2048", restart=("nginx",), reason=HOSTILE),
    SetNginxBacklog(service="nginx", address="0.0.0.0", port=80, backlog=2048, reason=""),
)


def real(data, secret=b"hunter2"):
    return data.replace(b"<redacted>", secret)


@pytest.fixture(scope="module")
def done():
    return apply(with_sysctls(nginx_host(SITE), {KEY: "128"}), *INTENTS)


@pytest.fixture
def host(lab):
    write_tree(lab.folder, {NGINX_CONF: real(SITE), "/var/log/nginx/error.log": b""})
    yield lab
    assert not lab.path("/tmp/run").exists()
    assert not list(lab.folder.glob("etc/**/.tunediff.*"))


def script(host, plan, *arguments):
    host.write("/srv/tune.sh", export_script(plan, HOSTILE))
    command = host.command("sh", "/srv/tune.sh", *arguments)
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def is_untouched(host, secret=b"hunter2"):
    return host.path(NGINX_CONF).read_bytes() == real(SITE, secret) and not host.path(OURS).exists()


def wait_for_backlog(host, size):
    wait_until(lambda: host.run("ss", "-Hltn").split()[2:3] == [size], f"a backlog of {size}")


def test_it_applies_activates_and_rolls_back_to_the_values_that_it_found(host, done):
    host.path(NGINX_CONF).chmod(0o640)
    host.run("chown", "7:8", NGINX_CONF)
    host.run("sysctl", "-w", f"{KEY}=256")
    host.spawn("nginx")
    wait_for_backlog(host, "256")
    wait_until(host.path("/run/nginx.pid").exists, "nginx's PID")
    assert script(host, done.plan, "check").stdout.count("not applied") == 2
    assert is_untouched(host)

    for _ in range(2):
        result = script(host, done.plan, "apply")
        assert result.returncode == 0, result.stderr
    for file in done.host.files:
        assert host.path(file.path).read_bytes() == real(file.data)
    assert host.run("stat", "-c", "%a %u %g", NGINX_CONF, OURS) == "640 7 8\n644 0 0\n"
    wait_for_backlog(host, "2048")

    assert script(host, done.plan, "rollback").returncode == 0
    assert is_untouched(host)
    wait_for_backlog(host, "256")


@pytest.mark.parametrize("stray", ["edited", "created", "missing", "link", "linked folder"])
def test_a_file_that_differs_stops_it_before_any_write(host, done, stray):
    commands = {
        "edited": f"echo >> {NGINX_CONF}",
        "created": f"touch {OURS}",
        "missing": f"rm {NGINX_CONF}",
        "link": f"mv {NGINX_CONF} /etc/other && ln -s ../other {NGINX_CONF}",
        "linked folder": "mv /etc/sysctl.d /etc/other && ln -s other /etc/sysctl.d",
    }
    host.run("sh", "-c", commands[stray])
    listing = ("find", "/etc", "-printf", "%p %s %T@\n")
    before = host.run(*listing)
    for mode in ("check", "apply", "rollback"):
        result = script(host, done.plan, mode)
        assert (result.returncode, result.stdout.count("DIFFERS")) == (1, 1)
    assert host.run(*listing) == before


def test_a_new_password_neither_stops_it_nor_is_lost(host, done):
    host.path(NGINX_CONF).write_bytes(real(SITE, b"other"))
    assert script(host, done.plan, "apply", "--no-activate").returncode == 0
    assert b"Authorization other;" in host.path(NGINX_CONF).read_bytes()
    assert script(host, done.plan, "rollback", "--no-activate").returncode == 0
    assert is_untouched(host, b"other")


def test_failed_validation_puts_the_files_back(host, done):
    host.path(NGINX_CONF).write_bytes(real(SITE, b"too many words"))
    result = script(host, done.plan, "apply")
    assert (result.returncode, "Validation failed" in result.stderr) == (1, True)
    assert is_untouched(host, b"too many words")


def test_failed_activation_rolls_everything_back(host, done):
    before = host.run("sysctl", KEY)
    result = script(host, done.plan, "apply")  # nginx is not running, so it cannot reload.
    assert result.returncode == 1
    assert is_untouched(host)
    assert host.run("sysctl", KEY) == before


def test_a_folder_that_cannot_be_written_leaves_every_file_alone(host, done):
    host.run("mount", "--bind", "-o", "ro", "/etc/nginx", "/etc/nginx")
    assert "No file was replaced" in script(host, done.plan, "apply").stderr
    assert is_untouched(host)


def test_a_restart_runs_only_on_request(host):
    plan = make_plan(nginx_host(SITE, unit="nginx.service"), [finding(INTENTS[0])])
    host.write("/usr/local/bin/systemctl", '#!/bin/sh\necho "$*" >> /tmp/calls\n')
    host.path("/usr/local/bin/systemctl").chmod(0o755)
    assert "TO DO: Restart nginx" in script(host, plan, "apply").stdout
    assert not host.path("/tmp/calls").exists()
    script(host, plan, "apply", "--restart")
    assert host.path("/tmp/calls").read_text() == "restart nginx.service\n"


def test_real_ansible_checks_applies_and_rolls_back_on_a_scratch_root(host, done):
    root = host.path("/srv/root")
    write_tree(root, {NGINX_CONF: real(SITE)})
    host.write("/srv/tune.yml", export_ansible({"web-1": done.plan}, HOSTILE))

    def play(*arguments):
        program = str(Path(sys.executable).with_name("ansible-playbook"))
        settings = ("HOME=/tmp", "ANSIBLE_REMOTE_TMP=/tmp", "ANSIBLE_PIPELINING=1")
        variables = f"tunediff_root=/srv/root ansible_python_interpreter={sys.executable}"
        common = ("-i", "web-1,", "-c", "local", "-e", variables, "/srv/tune.yml")
        return host.run("env", *settings, program, *common, *arguments)

    assert "changed=1" in play("--check")
    assert (root / NGINX_CONF[1:]).read_bytes() == real(SITE)
    assert "changed=1" in play()
    for file in done.host.files:
        assert (root / file.path[1:]).read_bytes() == real(file.data)
    assert "changed=0" in play()
    assert "changed=1" in play("-e", "tunediff_action=rollback")
    assert (root / NGINX_CONF[1:]).read_bytes() == real(SITE)
    assert not (root / OURS[1:]).exists()


def test_hosts_with_one_plan_share_a_play_and_a_name_is_never_a_pattern():
    same = make_plan(host_with({}), [finding(INTENTS[0])])
    other = make_plan(host_with({OURS: "#\n"}), [finding(INTENTS[0])])
    plans = {"a": same, "b": other, "c": same, "all": same, "{{ x }}": other}
    plays = yaml.load(export_ansible(plans), yaml.BaseLoader)
    unnamed = "{{ tunediff_hosts }}"
    assert [play["hosts"] for play in plays] == [["a", "c"], ["b"], unnamed, unnamed]
    assert plays[0]["vars"]["tunediff_script"] == export_script(same)
