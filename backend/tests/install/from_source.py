"""Installs with pip and without the lock files, as a user does. Run by `make test-install`."""

import sys

from tests.install.clean import ROOT, assert_it_works, build, run


def assert_it_installs(source, folder):
    venv = folder / "venv"
    run(sys.executable, "-m", "venv", venv, cwd=folder)
    run(venv / "bin/pip", "install", "--no-compile", source, cwd=folder)
    assert_it_works(venv, folder / "home")


def test_the_last_commit(tmp_path):
    assert_it_installs(f"git+{ROOT.as_uri()}", tmp_path)


def test_the_sdist(tmp_path):
    assert_it_installs(build("sdist", tmp_path), tmp_path)
