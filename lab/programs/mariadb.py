"""MariaDB, with a user for the shop and one for the agent."""

from dataclasses import dataclass

from lab.host import LabHost
from lab.programs.program import Program

PASSWORD = "lab-database-password"
USERS = f"""\
CREATE DATABASE IF NOT EXISTS shop;
CREATE USER IF NOT EXISTS shop@'%' IDENTIFIED BY '{PASSWORD}';
GRANT SELECT ON shop.* TO shop@'%';
CREATE USER IF NOT EXISTS tunediff@'%' IDENTIFIED BY '{PASSWORD}';
GRANT PROCESS, CONNECTION ADMIN ON *.* TO tunediff@'%';
"""


@dataclass(frozen=True, kw_only=True)
class MariaDB(Program):
    max_connections: int | None = None

    def command(self) -> list[str]:
        return ["mariadbd"]

    def agent_access(self) -> dict[str, str]:
        address = f"127.0.0.1:{self.port}"
        return {"kind": "mariadb", "address": address, "user": "tunediff", "password": PASSWORD}

    def install(self, host: LabHost) -> None:
        limit = f"max_connections = {self.max_connections}\n" if self.max_connections else ""
        host.write("/etc/mysql/my.cnf", "!includedir /etc/mysql/mariadb.conf.d/\n")
        host.write(
            "/etc/mysql/mariadb.conf.d/50-server.cnf",
            f"""\
[mysqld]
user = mysql
datadir = /var/lib/mysql
socket = /tmp/mysqld.sock
bind-address = 127.0.0.1
port = {self.port}
skip-name-resolve
innodb_log_file_size = 4M
{limit}""",
        )
        host.run("mariadb-install-db", "--user=mysql", "--skip-test-db")
        host.run("mariadbd", "--bootstrap", stdin=f"FLUSH PRIVILEGES;\n{USERS}")
