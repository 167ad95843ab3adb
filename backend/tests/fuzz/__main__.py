"""`make fuzz`: each fuzzer in turn, for a fixed time. What they have learnt is kept in .build/."""

import argparse
import os
import re
import secrets
import subprocess
import sys
from importlib import import_module

from tests.fuzz.api import ROOT, fuzz_api
from tests.fuzz.targets import FOUND, TARGETS


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="for each fuzzer but the API's")
    parser.add_argument("--examples", type=int, default=25, help="for each route")
    parser.add_argument("--only", default="", help="a pattern for the fuzzers' names")
    parser.add_argument("--child", choices=TARGETS, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        run_atheris(options.child, options.seconds)
    os.nice(19)
    fuzzers = {name: (fuzz_python, name, options.seconds) for name in TARGETS}
    fuzzers |= {f"go/{t[0]}/{t[1]}": (fuzz_go, *t, options.seconds) for t in go_targets()}
    fuzzers["api"] = (fuzz_routes, options.examples)
    failed = []
    for name, (fuzz, *arguments) in fuzzers.items():
        if re.search(options.only, name):
            print(f"== {name}", flush=True)
            failed += [name] * bool(fuzz(*arguments).returncode)
    sys.exit(f"These found a fault: {', '.join(failed)}" if failed else 0)


def fuzz_python(name, seconds):
    child = [sys.executable, "-m", "tests.fuzz", "--child", name, "--seconds", str(seconds)]
    return subprocess.run(child, check=False)


def run_atheris(name, seconds):
    """An input that fails is saved in found/, from where `make test` replays it."""
    import atheris

    with atheris.instrument_imports(include=TARGETS[name] or ["nothing"]):
        target = import_module(f"tests.fuzz.{name}")
    corpus = ROOT / ".build/fuzz" / name
    for folder in (corpus, FOUND / name):
        folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    flags = [f"-max_total_time={seconds}", f"-artifact_prefix={FOUND / name}/", "-timeout=300"]
    flags += [
        "-rss_limit_mb=1024",
        "-verbosity=0",
        "-print_final_stats=1",
        "-report_slow_units=300",
    ]
    atheris.Setup([name, str(corpus), *flags], target.check)
    atheris.Fuzz()


def go_targets():
    agent = ROOT / "agent"
    for path in sorted(agent.rglob("*_test.go")):
        for function in re.findall(r"^func (Fuzz\w*)\(", path.read_text(), re.MULTILINE):
            yield str(path.parent.relative_to(agent)), function


def fuzz_go(package, function, seconds):
    """Go saves an input that fails in the package's testdata, and `go test` replays it."""
    flags = ["-run=^$", f"-fuzz=^{function}$", f"-fuzztime={seconds}s", "-parallel=1"]
    flags += ["-fuzzminimizetime=100x"]
    return subprocess.run(["go", "test", f"./{package}", *flags], cwd=ROOT / "agent", check=False)


def fuzz_routes(examples):
    seed = int(os.environ.get("FUZZ_SEED") or secrets.randbelow(2**31))
    print(f"FUZZ_SEED={seed}", flush=True)
    return fuzz_api(seed=seed, examples=examples, boundaries=True)


main()
