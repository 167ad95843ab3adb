import pytest

from lab.host import booted


@pytest.fixture
def lab(tmp_path):
    """Exported scripts and real programs run only here, over a scratch /etc."""
    with booted(tmp_path / "host", "web-1") as host:
        yield host
