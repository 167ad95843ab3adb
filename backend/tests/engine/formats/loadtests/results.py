"""What real wrk printed against a small loopback server."""

from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"


def wrk(name):
    return (FIXTURES / f"wrk-{name}.txt").read_text()
