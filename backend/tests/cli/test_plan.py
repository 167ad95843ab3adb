import json

import pytest
import yaml
from typer.testing import CliRunner

from tests.engine.builders import overloaded_nginx, repaired_nginx
from tunediff.cli.plan import app
from tunediff.engine.model.base import InputError

SOMAXCONN = "sysctl:host:net.core.somaxconn"


@pytest.fixture
def run(tmp_path):
    def plan(*options, host=overloaded_nginx):
        path = tmp_path / "bundle.tar.gz"
        path.write_bytes(host().build())
        return CliRunner().invoke(app, [str(path), *options], catch_exceptions=False)

    return plan


def test_the_text_has_the_ids_the_diffs_and_the_steps(run):
    output = run().stdout
    for expected in (f"{SOMAXCONN}: 128 → ", "\n+net.core.somaxconn = ", "$ nginx -t"):
        assert expected in output


def test_a_patch_is_only_the_diffs(run):
    changes = json.loads(run("--json").stdout)["changes"]
    assert run("--format", "patch").stdout == "".join(change["diff"] for change in changes)
    empty = run("--format", "patch", host=repaired_nginx)
    assert (empty.stdout, empty.stderr) == ("", "No file needs to change.\n")


def test_options_reach_every_format(run):
    assert "somaxconn=9000" in run("--format", "script", "--set", f"{SOMAXCONN}=9000").stdout
    assert "+net.core.somaxconn" not in run("--format", "patch", "--drop", SOMAXCONN).stdout
    (play,) = yaml.load(run("--format", "ansible").stdout, yaml.BaseLoader)
    assert play["vars"]["tunediff_script"].startswith("#!/bin/sh\n")
    assert run("--format", "patch", "--rule", "swapping").stdout == ""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--drop", "somaxconn"], "no edit somaxconn"),
        (["--set", SOMAXCONN], "EDIT=VALUE"),
        (["--set", f"{SOMAXCONN}=lots"], "from 1 to 65,535"),
        (["--rule", "nope"], "no rule named nope"),
        (["--each", "--format", "script"], "for one host"),
        (["--json", "--format", "patch"], "not both"),
    ],
)
def test_bad_options_are_refused_with_the_cause(run, options, cause):
    with pytest.raises(InputError, match=cause):
        run(*options)


def test_each_host_gets_its_own_plan_and_one_diff_is_shown_once(tmp_path):
    paths = [tmp_path / name / "sysctl.conf" for name in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text("# tuning\nnet.core.default_qdisc = fq # paced\n")
    output = CliRunner().invoke(app, ["--each", *map(str, paths)], catch_exceptions=False).stdout
    assert output.count("+++ b/etc/sysctl.conf") == 1
    assert f"on ({paths[0]}), ({paths[1]})" in output
