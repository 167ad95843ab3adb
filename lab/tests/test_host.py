from pathlib import Path

import pytest

from lab.host import LabHost, booted
from lab.processes import LabError

SOMAXCONN = Path("/proc/sys/net/core/somaxconn")


@pytest.mark.lab
def test_tuning_a_lab_host_leaves_the_machine_alone(tmp_path):
    before = SOMAXCONN.read_text()
    with booted(tmp_path, "lab-1") as host:
        host.run("sysctl", "--write", "net.core.somaxconn=77")
        assert host.run("cat", str(SOMAXCONN)) == "77\n"
        assert host.run("hostname") == "lab-1\n"
        assert host.run("ls", "/sys/class/net") == "lo\n"
        probe = 'for path; do test -w "$path" && echo "$path"; done; true'
        paths = ["/etc", "/usr", "/proc/sys/vm/swappiness", "/sys/kernel/mm"]
        assert host.run("sh", "-c", probe, "sh", *paths) == "/etc\n"
        assert host.run("cat", "/etc/machine-id") == host.path("/etc/machine-id").read_text()
    assert SOMAXCONN.read_text() == before


@pytest.mark.lab
def test_a_second_boot_keeps_files_and_forgets_live_settings(tmp_path):
    with booted(tmp_path, "lab-1") as host:
        host.run("sh", "-c", "echo kept > /etc/note; sysctl --write net.core.somaxconn=77")
    with booted(tmp_path, "lab-1") as host:
        assert host.run("cat", "/etc/note") == "kept\n"
        assert host.run("cat", str(SOMAXCONN)) != "77\n"


@pytest.mark.lab
def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(LabError, match="not empty"), booted(tmp_path, "lab-1"):
        pass


def test_a_stale_pid_is_never_entered(tmp_path):
    (tmp_path / "etc").mkdir()
    (tmp_path / "init.pid").write_text("1")
    with pytest.raises(LabError, match="No lab host is running"):
        LabHost(tmp_path).command("true")
