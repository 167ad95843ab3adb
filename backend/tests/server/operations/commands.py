"""The `tunediff` command as a real process, with none of this shell's settings."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lab.processes import await_ready, free_port, running

TUNEDIFF = [sys.executable, "-m", "tunediff.cli.main"]


def environment(**settings):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("TUNEDIFF_")}
    return kept | {f"TUNEDIFF_{name.upper()}": str(value) for name, value in settings.items()}


def tunediff(*arguments, **settings):
    command, env = [*TUNEDIFF, *arguments], environment(**settings)
    return subprocess.run(command, capture_output=True, text=True, env=env, timeout=300)


@dataclass
class Serving:
    port: int
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def setup_token(self):
        return re.search(r"/setup#token=(\w+)\n", self.log.read_text())[1]


@contextmanager
def serving(data_dir, port=None, **settings):
    port, log = port or free_port(), data_dir.with_suffix(".log")
    command = [*TUNEDIFF, "serve", f"--data-dir={data_dir}", f"--port={port}"]
    with running(command, log=log, env=environment(**settings)) as process:
        await_ready(process, "the server", lambda: "is running" in log.read_text(), log)
        yield Serving(port, log)
