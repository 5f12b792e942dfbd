"""The snippets and commands of the manual run as they are written.

A Python block whose first line is a comment with a file name is saved under that name; any other is run.
"""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from distcheck.checks import CHECKS
from distcheck.model.profiles import PROFILES

ROOT = Path(__file__).parents[1]


def python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)


def follow(page, folder):
    """Do what the page shows, and return all that it printed."""
    printed = ""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL):
        if saved := re.match(r"# (\w+\.py)\n", block):
            (folder / saved[1]).write_text(block, "utf-8")
        elif language == "python":
            done = python(folder, "-c", block)
            assert done.returncode == 0, done.stderr
        for line in block.splitlines() if language == "sh" else ():
            if line.startswith(("distcheck ", "pytest ")):
                done = python(folder, "-m", *shlex.split(line, comments=True))
                assert done.returncode == int("exit status 1" in line), line + done.stdout + done.stderr
                printed += done.stdout
    return printed


def test_the_guide_finds_the_slip_that_it_plants(tmp_path):
    assert "rate is read as a scale" in follow("docs/validating.md", tmp_path)
    slip = (tmp_path / "waits.py").read_text("utf-8")
    (tmp_path / "waits.py").write_text(slip.replace("exponential(self", "exponential(1 / self"), "utf-8")
    assert python(tmp_path, "-m", "distcheck", "audit", "waits.py", "--profile", "quick").returncode == 0


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/auditing.md",
        "docs/architecture.md",
        "docs/properties.md",
        "docs/others-code.md",
        "docs/packages.md",
        "docs/conventions.md",
        "docs/atoms.md",
        "docs/vectors.md",
        "docs/posteriors.md",
    ],
)
def test_the_page_can_be_followed(page, tmp_path):
    assert "report.html" in follow(page, tmp_path)


def test_the_page_on_torch_finds_the_slip_that_it_plants(tmp_path):
    pytest.importorskip("torch")
    assert "rsample has a derivative of 0 by scale" in follow("docs/autodiff.md", tmp_path)


def test_the_checks_page_names_every_check_and_the_profiles_sizes():
    page = (ROOT / "docs/checks.md").read_text("utf-8")
    for name, check in CHECKS.items():
        if check.function.__module__.startswith("distcheck."):
            assert re.search(".*".join(f"`{part}`" for part in name.split(".")), page), name
    for name in PROFILES.keys() - {"small"}:  # The tests add that one.
        profile = PROFILES[name]
        sizes = " | ".join(
            f"{size:,}"
            for size in (profile.cover, profile.brief, profile.screen, profile.thorough, profile.confirm)
        )
        assert re.search(rf"`{name}` .* {re.escape(sizes)}", page), name


def test_the_lowest_versions_that_tox_tries_are_those_declared():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    tried = (ROOT / "tests/lowest.txt").read_text("utf-8").splitlines()[1:]
    assert tried == [requirement.replace(">=", "==") for requirement in declared]


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", prose):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


FAULT_SETUPS = {
    "SciPy": "from scipy import stats",
    "NumPy": "import random",
    "torch": "import torch, torch.distributions as D; T = torch.tensor; torch.manual_seed(0)",
    "JAX": "import jax, jax.scipy.stats as S, numpyro.distributions as D",
}


@pytest.mark.parametrize("library", FAULT_SETUPS)
def test_the_listed_faults_give_what_the_page_says(library, tmp_path):
    pytest.importorskip(
        "numpyro" if library == "JAX" else library.lower(), "1.17" if library == "SciPy" else None
    )
    section = (ROOT / "docs/faults.md").read_text("utf-8").split(f"## {library}")[1].split("## ")[0]
    rows = re.findall(r"^\| `(.+)` \| (\S+) \|", section, re.MULTILINE)
    script = ["import numpy as np", FAULT_SETUPS[library], *(f"print(float({call}))" for call, _ in rows)]
    done = python(tmp_path, "-c", "\n".join(script))
    expected = pytest.approx([float(gives) for _, gives in rows], rel=0.05, nan_ok=True)
    assert rows and [float(line) for line in done.stdout.split()] == expected, done.stderr
