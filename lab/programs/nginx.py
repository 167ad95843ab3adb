"""nginx, laid out as Debian does it."""

from dataclasses import dataclass
from textwrap import indent

from lab.host import LabHost
from lab.programs.program import Program

PLANTED_SECRET = "lab-planted-secret"


@dataclass(frozen=True, kw_only=True)
class Nginx(Program):
    """By default it has room for every load in the lab, so a scenario names only its fault."""

    name: str = "nginx"
    address: str = "127.0.0.1"
    workers: int = 1
    connections: int = 8192
    rlimit_nofile: int | None = 16384
    backlog: int | None = 4096
    upstream: str | None = None
    """The address to proxy to. Without one, nginx answers by itself."""
    keepalive: int | None = None
    http11: bool | None = None
    """Speak HTTP/1.1 to the upstream, which a pool needs. By default, only with a pool."""
    multi_accept: bool = False
    log_level: str = "warn"
    http_settings: str = ""

    def command(self) -> list[str]:
        config = [] if self.name == "nginx" else ["-c", f"/etc/{self.name}/nginx.conf"]
        return ["nginx", *config, "-g", "daemon off;"]

    def install(self, host: LabHost) -> None:
        folder = f"/etc/{self.name}"
        for path in ("/var/log/nginx", "/var/lib/nginx", f"{folder}/sites-enabled"):
            host.path(path).mkdir(parents=True, exist_ok=True)
        host.write(f"{folder}/nginx.conf", self._main_config())
        host.write(f"{folder}/sites-available/shop", self._site())
        host.path(f"{folder}/sites-enabled/shop").symlink_to("../sites-available/shop")

    def _main_config(self) -> str:
        rlimit = f"worker_rlimit_nofile {self.rlimit_nofile};\n" if self.rlimit_nofile else ""
        multi_accept = "    multi_accept on;\n" if self.multi_accept else ""
        log = "error" if self.name == "nginx" else self.name
        return f"""\
user www-data;
worker_processes {self.workers};
{rlimit}pid /run/{self.name}.pid;
error_log /var/log/nginx/{log}.log {self.log_level};

events {{
    worker_connections {self.connections};
{multi_accept}}}

http {{
    default_type application/json;
    access_log off;
{indent(self.http_settings, "    ")}
    include /etc/{self.name}/sites-enabled/*;
}}
"""

    def _site(self) -> str:
        backlog = f" backlog={self.backlog}" if self.backlog else ""
        return f"""\
# The storefront.
{self._upstream_block()}server {{
    listen {self.address}:{self.port}{backlog};
    server_name shop.example;

    location / {{
{indent(self._location(), "        ")}    }}

    location = /stub_status {{
        stub_status;
    }}

    location /payments/ {{
        proxy_pass http://127.0.0.1:9;
        # It must never reach a bundle.
        proxy_set_header Authorization "Bearer {PLANTED_SECRET}";
    }}
}}
"""

    def _upstream_block(self) -> str:
        if not self.upstream:
            return ""
        pool = f"    keepalive {self.keepalive};\n" if self.keepalive else ""
        return f"upstream app {{\n    server {self.upstream};\n{pool}}}\n\n"

    def _location(self) -> str:
        if not self.upstream:
            return """return 200 '{"status": "ok"}';\n"""
        text = "proxy_pass http://app;\nproxy_set_header Host $host;\n"
        if self.keepalive if self.http11 is None else self.http11:
            text += 'proxy_http_version 1.1;\nproxy_set_header Connection "";\n'
        return text
