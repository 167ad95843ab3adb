import json

import pytest
from typer.testing import CliRunner

from tunediff.cli.main import build_app
from tunediff.engine.analysis import rule_catalogue
from tunediff.engine.model.base import InputError


def explain(*arguments):
    return CliRunner().invoke(build_app("explain"), ["explain", *arguments], catch_exceptions=False)


def test_it_lists_every_rule():
    words = explain().stdout.split()
    assert all(rule.id in words for rule in rule_catalogue())


def test_a_findings_key_prints_its_rule_with_thresholds():
    text = explain("fd-limit:nginx").stdout
    assert "worker_rlimit_nofile" in text
    assert "0.99" in text


def test_json_is_one_document():
    assert json.loads(explain("fd-leak", "--json").stdout)["area"] == "limits"
    assert len(json.loads(explain("--json").stdout)["rules"]) == len(rule_catalogue())


def test_a_wrong_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean conntrack-full"):
        explain("conntrak-full")
