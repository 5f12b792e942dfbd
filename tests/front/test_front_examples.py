"""The examples, and every command and snippet of docs/ci.md."""

import re
import shlex
import shutil
import subprocess

import pytest
from front_project import ROOT, python, saved

PAGE = (ROOT / "docs/ci.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, flags=re.DOTALL)


@pytest.fixture
def example(project):
    shutil.copytree(ROOT / "examples/ci", project, dirs_exist_ok=True)
    return project


@pytest.mark.parametrize("name", ["custom_distribution.py", "conjugate_update.py"])
def test_a_correct_example_has_no_error(cli, name):
    ran = cli("audit", ROOT / "examples" / name)
    assert ran.status == 0, ran.out
    passed = {r["implementation"] for r in saved("reports/latest")["results"] if r["status"] == "pass"}
    assert len(passed) == 2


def test_the_ci_example_is_green_only_through_its_baseline(example, cli):
    assert cli("audit").status == 0
    assert not any(result["fixed"] for result in saved("distcheck-report")["results"])
    ran = cli("audit", "--no-baseline")
    assert ran.status == 1 and "Arrivals entropy" in ran.out


def test_the_ci_example_turns_red_when_its_known_fault_gets_worse(example, cli):
    assert subprocess.run(["git", "apply", "worse.patch"], cwd=example).returncode == 0
    ran = cli("audit")
    assert (ran.status, "Arrivals entropy" in ran.out, "It grew" in ran.out) == (1, True, True)
    assert python("-m", "pytest", cwd=example).returncode == 1


def test_the_page_shows_the_examples_own_files():
    assert blocks("yaml") == [(ROOT / "examples/ci/.github/workflows/distcheck.yml").read_text()]
    assert blocks("toml")[0] in (ROOT / "examples/ci/pyproject.toml").read_text()


def test_the_pages_test_module_passes(example):
    (example / "test_page.py").write_text(blocks("python")[0])
    ran = python("-m", "pytest", "test_page.py", cwd=example)
    assert ran.returncode == 0 and "passed" in ran.stdout, ran.stdout


def test_the_pages_commands_succeed(example, cli):
    commands = [shlex.split(line) for block in blocks("sh") for line in block.splitlines()]
    assert {words[0] for words in commands} == {"distcheck", "pytest"}
    for program, *words in commands:
        if program == "distcheck":
            assert cli(*words).status == 0, words
        else:
            assert python("-m", program, *words, cwd=example).returncode == 0, words
