"""`nproc`, `lscpu` and `/proc/cpuinfo`: how many CPUs there are, and their mitigations."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.frames import natural
from tunediff.engine.formats.observed import Reading
from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.seen import Seen

NAME = "cpus"
TURN = 70

_FIELD = re.compile(r"([A-Za-z][\w ()/-]{1,50}?)\s*+: *+(.*)")
_COUNTED = re.compile(r"nproc|_NPROCESSORS_|-c \S*processor|processor.*wc -l")
_MOST = 8192


def read(block: Block, seen: Seen) -> Iterator[Line]:
    inside, processors = False, set()
    for line, command in block.bare_numbers():
        if (count := natural(line.text)) and count <= _MOST and _COUNTED.search(command):
            seen.cpus = count
            yield line
    for line in block.lines:
        if match := _FIELD.fullmatch(line.text):
            name, value = match.groups()
            if name == "processor" and value.isdecimal():
                processors.add(value)
                seen.cpus = len(processors)
            inside = _read_field(name, value, line, seen) or inside or bool(processors)
            if inside:
                yield line


def _read_field(name: str, value: str, line: Line, seen: Seen) -> bool:
    if name == "CPU(s)":
        seen.cpus = natural(value) or seen.cpus
    elif name.startswith("Vulnerability "):
        flaw = name.removeprefix("Vulnerability ").lower().replace(" ", "_")
        # lscpu prints the kernel's colons as semicolons.
        state = re.sub(r"^(\w+);", r"\1:", value)
        seen.settings[f"/sys/devices/system/cpu/vulnerabilities/{flaw}"] = Reading(
            state, line.source
        )
    elif node := re.fullmatch(r"NUMA (node\d+) CPU\(s\)", name):
        seen.settings[f"/sys/devices/system/node/{node[1]}/cpulist"] = Reading(value, line.source)
    else:
        return name == "Architecture"
    return True
