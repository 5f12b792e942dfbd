import os
from pathlib import Path

import pytest

from distcheck import UsageError
from distcheck.frontends import settings
from distcheck.frontends.settings import Settings

TABLE = '[tool.distcheck]\n# naïve\ntargets = ["src/mine.py", "scipy"]\nseed = 7\nbaseline = "known.json"\n'


def load(folder, content):
    (folder / "pyproject.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return settings.load(folder)


def test_paths_start_at_the_file_and_names_stay(project, monkeypatch):
    load(project, TABLE + 'python = "python3"\nplugins = ["more.py", "a.module"]\n')
    (project / "below").mkdir()
    monkeypatch.chdir(project / "below")
    found = settings.load(Path.cwd())
    assert found.targets == (os.path.join("..", "src", "mine.py"), "scipy")
    assert found.plugins == (os.path.join("..", "more.py"), "a.module")
    assert (found.baseline, found.python) == (os.path.join("..", "known.json"), "python3")


def test_flags_win_and_absent_ones_do_not(project):
    found = load(project, TABLE + "strict = true\n").override({"seed": 0, "strict": False, "baseline": None})
    assert (found.seed, found.strict, found.baseline) == (0, False, "known.json")


def test_a_file_saved_on_windows_reads_the_same(project):
    assert load(project, TABLE.replace("\n", "\r\n").encode("utf-8-sig")) == load(project, TABLE)


def test_a_project_without_the_table_has_the_defaults(project):
    assert load(project, '[project]\nname = "other"\n') == Settings()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("[tool.distcheck]\nprofil = 'quick'", "unknown setting 'profil': did you mean 'profile'"),
        ("[tool.distcheck]\nprofile = 'quik'", "did you mean 'quick'"),
        ("[tool.distcheck]\nstrict = 'yes'", "strict must be true or false, not 'yes'"),
        ("[tool.distcheck]\nseed = -1", "seed must be a whole number"),
        ("[tool.distcheck]\njobs = true", "jobs must be a whole number"),
        ("[tool.distcheck]\nchecks = [1]", "checks must be a list of strings"),
        ("[tool.distchek]\nseed = 1", r"did you mean \[tool.distcheck\]"),
        ("[tool]\ndistcheck = 3", "must be a table"),
        ("[tool.distcheck]\nseed 3", "not valid TOML.*line 2"),
        (TABLE.encode("utf-16"), "save it as UTF-8"),
        pytest.param("#" * (settings.SIZE_LIMIT + 1), "limit of 1 MB", id="too large"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(project, content, said):
    with pytest.raises(UsageError, match=said) as caught:
        load(project, content)
    assert "pyproject.toml" in str(caught.value)
