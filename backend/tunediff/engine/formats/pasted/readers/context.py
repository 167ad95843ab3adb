"""Lines that come with other output: sysstat's banner, `date`, rules and comments."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line, printed_date
from tunediff.engine.formats.pasted.seen import Seen
from tunediff.engine.formats.pasted.sysstat import BANNER

NAME = ""
TURN = 99

_FILLER = re.compile(r"[-+=_*#.… ]++|#.*|\^C|\[sudo\] password for \S++|Every [\d.,]++s: .*")


def read(block: Block, seen: Seen) -> Iterator[Line]:
    for line in block.lines:
        if match := BANNER.match(line.text):
            seen.hostnames.append(match["host"])
            seen.kernel = seen.kernel or match["kernel"]
            seen.cpus = seen.cpus or int(match["cpus"] or 0) or None
        elif not (_FILLER.fullmatch(line.text) or printed_date(line.text, block.command)):
            continue
        yield line
