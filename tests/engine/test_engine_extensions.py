"""A user's own family, relation and check, from a file outside the package."""

import subprocess
import sys

import pytest

import distcheck

EXTENSION = '''
import math

import numpy as np
from flint import arb

import distcheck
from distcheck.catalog import FAMILIES, INF, Continuous, Identity, Side
from distcheck.domains import Scale


class Rayleigh(Continuous):
    """The length of a centred normal vector in the plane."""

    sigma = Scale()

    def support(self):
        return 0, INF

    def logpdf(self, x):
        return (x / self.sigma**2).log() - (x / self.sigma) ** 2 / 2

    def tails(self, x):
        exponent = -((x / self.sigma) ** 2) / 2
        return -exponent.expm1(), exponent.exp()

    def mean(self):
        return self.sigma * (arb.pi() / 2).sqrt()

    def variance(self):
        return self.sigma**2 * (2 - arb.pi() / 2)


Identity(
    name="rayleigh_is_weibull",
    statement="A Rayleigh is a Weibull of shape 2.",
    parameters={"sigma": Scale(0.1, 10)},
    left=Side(Rayleigh, lambda sigma: {"sigma": sigma}),
    right=Side(FAMILIES["Weibull"], lambda sigma: {"shape": 2, "scale": sigma * math.sqrt(2)}),
)


@distcheck.check("signs.variance", needs="variance")
def variance_is_not_negative(case):
    """A variance is never negative."""
    yield from case.expect(case.statistic("variance"), 0, math.inf, "a variance is never negative")


@distcheck.check("signs.cdf", needs="cdf")
def cdf_is_between_its_chords(case):
    """The cdf lies between bounds that differ from point to point."""
    x = case.params["sigma"] * np.array([1.0, 2.0])
    yield from case.expect(case.values("cdf", x), [0.39, 0.86], np.array([0.4, 0.87]), "tables differ")


@distcheck.implements("Rayleigh")
class Right:
    def __init__(self, sigma):
        self.sigma = sigma

    def cdf(self, x):
        return -np.expm1(-((np.maximum(x, 0) / self.sigma) ** 2) / 2)

    def variance(self):
        return self.sigma * self.sigma * (2 - math.pi / 2)


@distcheck.implements("Rayleigh")
class Wrong(Right):
    def cdf(self, x):
        return super().cdf(x * math.sqrt(2))

    def variance(self):
        return -super().variance()
'''
CHECKS = ["accuracy.points", "relations.identity.rayleigh_is_weibull", "signs.variance", "signs.cdf"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """From another process, since an extension stays in the catalog of the one that loads it."""
    folder = tmp_path_factory.mktemp("extension")
    (folder / "rayleigh.py").write_text(EXTENSION)
    command = [
        sys.executable,
        "-m",
        "distcheck",
        "audit",
        "rayleigh.py",
        "--profile=quick",
        "-j1",
        "--out=out",
    ]
    command += [f"--check={check}" for check in CHECKS]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert run.returncode == 1, run.stdout + run.stderr
    return {(r.implementation, r.check): r for r in distcheck.Report.load(folder / "out").results}


@pytest.mark.parametrize("check", CHECKS)
def test_an_extension_tells_right_from_wrong(results, check):
    assert (results["Right", check].status, results["Wrong", check].status) == ("pass", "fail")


def test_an_own_check_reports_in_its_own_words(results):
    result = results["Wrong", "signs.variance"]
    assert result.law == "A variance is never negative."
    assert result.findings[0].message.endswith("but a variance is never negative.")
    assert result.findings[0].reproducer


@pytest.mark.parametrize(
    "source",
    [
        "@distcheck.check('normalization')\ndef mine(case):\n    yield from ()",
        "Identity(name='exponential_is_gamma', statement='Mine.', parameters={}, left=None, right=None)",
    ],
    ids=["a check", "a relation"],
)
def test_a_plugin_cannot_take_a_name_that_is_in_use(source, tmp_path):
    (tmp_path / "plugin.py").write_text(EXTENSION.partition("class Rayleigh")[0] + source)
    with pytest.raises(distcheck.UsageError, match=r"plugin\.py.*there is already a"):
        distcheck.audit("random", plugins=tmp_path / "plugin.py")


def test_two_plugins_cannot_share_a_family_but_one_may_hide_the_catalogs(tmp_path):
    source = "from distcheck.catalog import *\nfrom distcheck.domains import Scale\n"
    source += "class Chi(Defined):\n    a = Scale()\n    law = Formula('a * Chi(2)')\n"
    for name in ("first.py", "second.py"):
        (tmp_path / name).write_text(source)
    script = "import first, distcheck; print(distcheck.exact('Chi', a=3).mode()); import second"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert float(done.stdout) == pytest.approx(3) and "there is already a family named 'Chi'" in done.stderr


@pytest.mark.parametrize(
    ("base", "words"),
    [
        ("Continuous", "must also define support,"),
        ("distcheck.catalog.Multivariate", "must also define contains, points"),
        ("distcheck.catalog.Family", "must derive from Defined"),
    ],
)
def test_a_family_with_only_a_density_is_told_what_it_lacks(base, words, tmp_path):
    source = f"class Bare({base}):\n    rate = Scale()\n    def logpdf(self, x): return -self.rate * x\n"
    (tmp_path / "bare.py").write_text(EXTENSION.partition("class Rayleigh")[0] + source)
    with pytest.raises(distcheck.UsageError, match=words):
        distcheck.audit("random", plugins=tmp_path / "bare.py")
