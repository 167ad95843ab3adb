"""Recognises config files, and works out where each one is on its host."""

import posixpath
import re
from dataclasses import dataclass

from tunediff.engine.formats.pasted.blocks import LONGEST_LINE, Block
from tunediff.engine.formats.pasted.readers.sysctl import KEY


@dataclass(frozen=True)
class ConfigFormat:
    name: str
    description: str
    secrets: str
    """The redactor's name for its syntax."""
    line: str
    """A line that only this format has."""
    share: float = 0
    """Of the lines that are no comment, how many at least look like that."""


_SPRING = r"(?:server|spring|management|logging)"
_NGINX = (
    r"(?:events|http|stream|server|upstream \S++|location [^{]++)\s*+\{|(?:worker_\w++|listen"
    r"|proxy_\w++|fastcgi_\w++|keepalive\w*+|server_name|ssl_\w++|gzip\w*+|load_module)\s[^;]*+;"
)
FORMATS = {
    config.name: config
    for config in (
        ConfigFormat("nginx-conf", "nginx's config files, or `nginx -T`", "nginx", _NGINX),
        ConfigFormat(
            "systemd-unit", "A systemd unit or drop-in", "systemd", r"\[(?:Service|Unit)\]$"
        ),
        ConfigFormat("mysql-conf", "`my.cnf`", "properties", r"\[(?:mysqld|mariadbd?)\]$"),
        ConfigFormat("logback", "`logback.xml`", "xml", r"<appender(?:-ref)?\s"),
        ConfigFormat(
            "spring-yaml", "`application.yml`", "yaml", rf"{_SPRING}(?::\s*+(?:#|$)|\.[\w.-]++:\s)"
        ),
        ConfigFormat(
            "spring-properties",
            "`application.properties`",
            "properties",
            rf"{_SPRING}\.[\w.\[\]-]++\s*+=",
        ),
        ConfigFormat(
            "sysctl-conf", "`sysctl.conf` or a file of `sysctl.d`", "sysctl", rf"-?{KEY}\s*+=", 0.6
        ),
        ConfigFormat(
            "limits-conf",
            "`limits.conf`",
            "properties",
            r"\S++\s++(?:soft|hard|-)\s++[a-z]++\s++\S",
            0.6,
        ),
        ConfigFormat(
            "fstab",
            "`fstab`",
            "properties",
            r"(?:(?:PART)?(?:UUID|LABEL)=|/|[\w.-]++:/|tmpfs|proc|sysfs|devpts)\S*+\s++(?:/\S*+|none|swap)\s++[\w.,]++\s++[a-z_]",
            0.6,
        ),
    )
}
_BY_NAME = {
    r"(?:^|[/-])sysctl\.conf$|/sysctl\.d/[^/]+\.conf$": "sysctl-conf",
    r"(?:^|[/-])limits\.conf$|/limits\.d/[^/]+\.conf$": "limits-conf",
    r"(?:^|/)application[\w-]*\.ya?ml$": "spring-yaml",
    r"(?:^|/)application[\w-]*\.properties$": "spring-properties",
}
NGINX_MAIN = "/etc/nginx/nginx.conf"
_NGINX_NAME = re.compile(r"(?:\.conf|mime\.types|_params|sites-\w++/[^/]++)$")
_NAMED_AS_ONE = re.compile(r"\.(?:conf|cnf|ya?ml|properties|service|xml)$|(?:^|/)fstab$")
_SHOWN = re.compile(r"(?:sudo )?(?:cat|less|more|e?grep|head|tail)\b[^|]*?([^\s|'\"]++) *+(?:\||$)")
_READ_ONLY = re.compile(
    r"kernel\.os(?:release|type)|fs\.file-nr|\S*_(?:conntrack_count|available_)"
)
_ROOTED = re.compile(r"(?:^|/)((?:etc|usr/(?:local|lib)|lib/systemd|opt|srv)/.*)")


def file_name(block: Block) -> str:
    """The path that a block is the content of, as far as anything says."""
    match = _SHOWN.match(block.command)
    return match[1] if match else "" if block.command else block.name


def is_named_as_config(name: str) -> bool:
    return bool(_NAMED_AS_ONE.search(name))


def config_format(block: Block) -> str | None:
    name = file_name(block)
    if block.command and not name and not re.search(r"nginx|systemctl|\bcat\b", block.command):
        return None
    texts = [line.raw.strip()[:LONGEST_LINE] for line in block.all_lines]
    settings = [text for text in texts if text[0] not in "#;"]
    for config in FORMATS.values():
        pattern = re.compile(config.line)
        alike = sum(bool(pattern.match(text)) for text in settings)
        if alike and alike >= config.share * len(settings) and _fits(config, name, texts):
            return config.name
    if _is_nginx_fragment(name, settings):
        return "nginx-conf"
    return next((kind for pattern, kind in _BY_NAME.items() if re.search(pattern, name)), None)


def _is_nginx_fragment(name: str, settings: list[str]) -> bool:
    """An included file may have no telling directive, only nginx's syntax."""
    ending = settings[-1].partition("#")[0].rstrip() if settings else ""
    return bool(_NGINX_NAME.search(name)) and ending.endswith((";", "}"))


def _fits(config: ConfigFormat, name: str, texts: list[str]) -> bool:
    if config.name == "fstab":
        return not name.endswith(("mounts", "mtab"))
    return config.name != "sysctl-conf" or _is_sysctl_file(name, texts)


def _is_sysctl_file(name: str, texts: list[str]) -> bool:
    """`sysctl` prints the same lines, but no comment, and always spaces around the sign."""
    base = posixpath.basename(name)
    if base.endswith(".conf"):
        return True
    if any(_READ_ONLY.match(text) for text in texts):
        return False
    commented = any(re.search(r"(?:^|\s)[#;]", text) for text in texts)
    unspaced = any(re.match(r"[^=\s#]++=", text) for text in texts)
    return "conf" in base or unspaced or (commented and "sysctl" not in base)


def host_path(block: Block, kind: str) -> tuple[str, bool]:
    """Where the file is on its host, and whether that is a guess."""
    name = posixpath.normpath(file_name(block) or ".")
    if block.command and name.startswith("/"):
        return name, False
    if rooted := _ROOTED.search(name):
        return f"/{rooted[1]}", False
    folder, base = posixpath.split(name)
    folder, base = posixpath.basename(folder), re.sub(r"\.txt$|[^\w.@-]", "", base)
    return _usual_path(kind, folder, base, block.text), True


def _usual_path(kind: str, folder: str, base: str, text: str) -> str:
    def named(pattern: str, otherwise: str) -> str:
        return base if re.fullmatch(pattern, base) else otherwise

    if kind == "nginx-conf":
        if base == "nginx.conf" or is_nginx_main(text):
            return NGINX_MAIN
        usual = folder in ("sites-enabled", "sites-available", "snippets", "modules-enabled")
        return (
            f"/etc/nginx/{folder}/{base}"
            if usual
            else f"/etc/nginx/conf.d/{named(r'.+[.]conf', 'site.conf')}"
        )
    if kind == "systemd-unit":
        program = re.search(r"^ExecStart=\S*?([\w-]{1,60})(?!\S)", text, re.MULTILINE)
        unit = f"{program[1] if program else 'app'}.service"
        if base.endswith(".conf"):
            return f"/etc/systemd/system/{folder if folder.endswith('.d') else unit + '.d'}/{base}"
        return f"/etc/systemd/system/{named(r'.+[.]service', unit)}"
    conf = named(r"(?!(?:sysctl|limits)\.conf).+\.conf", "")
    return {
        "sysctl-conf": f"/etc/sysctl.d/{conf}" if conf else "/etc/sysctl.conf",
        "limits-conf": f"/etc/security/limits.d/{conf}" if conf else "/etc/security/limits.conf",
        "spring-yaml": "/app/" + named(r"application.*\.ya?ml", "application.yml"),
        "spring-properties": "/app/"
        + named(r"application.*\.properties", "application.properties"),
        "logback": "/app/" + named(r"logback.*\.xml", "logback-spring.xml"),
        "mysql-conf": "/etc/mysql/" + named(r".+\.cnf", "my.cnf"),
        "fstab": "/etc/fstab",
    }[kind]


def is_nginx_main(text: str) -> bool:
    return bool(re.search(r"(?m)^[ \t]*+(?:events|http)\s{0,80}+\{", text))
