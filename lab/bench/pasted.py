"""Time and memory to import and analyse pasted text, at two sizes: python -m lab.bench.pasted."""

import resource
import time
from contextlib import suppress
from datetime import UTC, datetime

from tunediff.engine.analysis import NothingRecognised, UserFile, analyze_bundle, import_files

_MIB = 1024 * 1024
_REPEATED = {
    "nginx log": "2025/03/01 11:00:00 [error] 8#8: *1 connect() failed (111: Connection refused) "
    'while connecting to upstream, client: 192.0.2.1, request: "GET /a?b=c HTTP/1.1"\n',
    "ss -tan": "TIME-WAIT  0      0         192.0.2.1:40001      192.0.2.2:8080     \n",
    "prose": "The quick brown fox jumps over the lazy dog, and then does so again.\n",
    "long lines of digits and spaces": "1 " * 999 + "\n",
    "one line of quotes and signs": '"token=a: \\',
}


def main() -> None:
    for name, unit in _REPEATED.items():
        seconds = [_seconds(unit * (size // len(unit))) for size in (_MIB // 4, _MIB)]
        print(f"{name:32} 256 KiB {seconds[0]:5.2f} s   1 MiB {seconds[1]:5.2f} s")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MiB")


def _seconds(text: str) -> float:
    start = time.process_time()
    with suppress(NothingRecognised):
        analyze_bundle(import_files([UserFile("pasted", text.encode())], at=datetime.now(UTC)))
    return time.process_time() - start


if __name__ == "__main__":
    main()
