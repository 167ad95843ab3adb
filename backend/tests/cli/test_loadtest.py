import json
import subprocess
import sys

from tests.engine.formats.loadtests.results import FIXTURES, wrk


def show(*arguments, stdin=""):
    command = [sys.executable, "-m", "tunediff.cli.main", "loadtest", "show", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


def test_json_is_one_document_with_nulls_for_what_is_absent():
    result = json.loads(show("/dev/stdin", "--json", stdin=wrk("plain") + wrk("flaky")).stdout)
    public = ("tool", "rps", "ok_rps", "mean_ms", "p50_ms", "p99_ms", "errors")
    assert [result[key] for key in public] == ["wrk", 3363.92, 3363.92, 2.37, None, None, 0]
    assert [run["errors"] for run in result["other_runs"]] == [170]


def test_text_for_people():
    words = " ".join(show(FIXTURES / "wrk-plain.txt").stdout.split())
    assert "Successful requests 3,364/s" in words
    assert "p99 latency not reported" in words
    assert "wrk leaves out connect time" in words


def test_unreadable_input_exits_with_2_and_the_cause(tmp_path):
    for result, cause in (
        (show(tmp_path / "missing", "--json"), "No such file"),
        (show("/dev/stdin", "--json", stdin=wrk("plain")[:150]), "cut off"),
    ):
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr
