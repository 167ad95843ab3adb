"""The log of a Spring Boot service: Tomcat's and Hikari's lines, with their stack traces."""

import re
from collections.abc import Iterator

from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.logs import logged_at
from tunediff.engine.formats.pasted.seen import Seen

NAME = "spring-log"
TURN = 12

_SPRING = re.compile(
    r"(?:ERROR|WARN|INFO|DEBUG|TRACE) ++(?:\[[^\]]*+\] )?(?P<pid>\d{1,7}) --- \["
    r"|org\.apache\.(?:tomcat|catalina|coyote)|o\.a\.(?:t|c)\w*+\.|com\.zaxxer|HikariPool"
    r"|org\.springframework|:: Spring Boot ::"
)
_LEVEL = re.compile(r"\b(?:SEVERE|FATAL|ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE)\b")
_FRAME = re.compile(r"at [\w.$/<>@-]++\(|\.\.\. \d++ (?:more|common frames)")
_THROWN = re.compile(r"(?:Caused by: |Suppressed: )?(?:[a-z]\w*+\.)++[A-Z][\w$]*+(?::|$)")
_VERSION = re.compile(r"Spring Boot(?: :: ++\(| )v(\d++\.\d++\.\d++)|using Java (\d[\d._]*+)")
_METER = re.compile(r"\w++\{|# (?:HELP|TYPE) |\{\"name\"|[\w.-]++[=:] ?(?!.* )")


def read(block: Block, seen: Seen) -> Iterator[Line]:
    lines = [line for line in block.lines if not _METER.match(line.text)]
    if not any(_SPRING.search(line.text) for line in lines):
        return
    time = None
    for line in lines:
        if _FRAME.match(line.text):
            yield line
            continue
        spring, stamp = _SPRING.search(line.text), logged_at(line.text)
        if spring or _THROWN.match(line.text) or (stamp and _LEVEL.search(line.text)):
            service = seen.services["spring-boot"]
            time = stamp or time
            service.logged(line, time)
            if spring and spring["pid"]:
                service.pid = int(spring["pid"])
            if version := _VERSION.search(line.text):
                service.versions["spring-boot" if version[1] else "java"] = version[1] or version[2]
            yield line
