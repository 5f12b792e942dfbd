from dataclasses import dataclass

import pytest
from front_project import WAITS

from distcheck.frontends.cli.main import main


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "waits.py").write_text(WAITS)
    (tmp_path / "pyproject.toml").write_text('[tool.distcheck]\nprofile = "quick"\njobs = 1\n')
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(project, capsys):
    """Run the command line in this process, inside the project."""

    def run(*words):
        return Ran(main([str(word) for word in words]), *capsys.readouterr())

    return run
