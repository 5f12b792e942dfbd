"""Evidence against a method fails the run, and right code that defeats one judge gets the next."""

import math
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from checks.auditing import Slip, accounts, assert_caught_until_mended, audit, errors, faults, having
from scipy import special, stats

import distcheck
from distcheck.checks import few_draws, repeats
from distcheck.checks.joint import masses
from distcheck.checks.moments import formulas
from distcheck.frontends.cli.main import main
from distcheck.stats import confirm
from distcheck.stats.bounds import needed

DOUBTS = Path(__file__).parents[2] / "benchmarks" / "doubts"
LINE, HALF_LINE = distcheck.interval(-math.inf, math.inf), distcheck.interval(0, math.inf)
SCALE = {"s": distcheck.positive(1, 4)}
BOUNDED = """
import numpy as np
import distcheck

@distcheck.distribution({"s": distcheck.positive(1, 4)}, lambda s: distcheck.interval(0, s))
class Triangle:
    def __init__(self, s): self.s = s
    def mean(self): return self.s / 2
    def std(self): return self.s / 24**0.5
    def moment(self, k): return self.s**k * (2 ** (k + 2) - 2) / (k + 1) / (k + 2) / 2**k
    def sample(self, n, rng): return self.s * rng.random((n, 2)).mean(axis=1)
"""


def declared(support, params=SCALE, **methods):
    return distcheck.distribution(params, support)(having(**methods))


def normal(self, n, rng):
    return rng.normal(0, self.s, n)


def doubted(report):
    return {gap.method for gap in report.gaps if any(each.reason == "doubt" for each in gap.omissions)}


@pytest.mark.parametrize(
    ("method", "change"),
    [
        ("mean", ("s / 2\n", "s / 1.95\n")),
        ("std", ("24**", "22**")),
        ("moment", ("k + 2) - 2", "k + 2) - 1")),
    ],
)
def test_a_bounded_support_proves_a_moment_too_large(tmp_path, method, change):
    assert_caught_until_mended(tmp_path, BOUNDED, Slip("moments.draws", method, "inconsistent", change))


@pytest.mark.parametrize(
    ("method", "right", "wrong"),
    [
        ("variance", lambda s: s * s, lambda s: 1.5 * s * s),
        ("skewness", lambda s: 0.0, lambda s: 1.0),
        ("kurtosis", lambda s: 0.0, lambda s: 3.0),
        ("mean", lambda s: 0.0, lambda s: math.inf),
        ("mean", lambda s: 0.0, lambda s: 1 / 0),
    ],
)
def test_a_formula_that_draws_contradict_in_a_part_of_the_range_is_in_doubt(method, right, wrong):
    faulty = declared(LINE, sample=normal, **{method: lambda self: (wrong if self.s > 3 else right)(self.s)})
    report = audit(faulty, "moments.draws")
    assert not report.ok and not errors(report) and doubted(report) == {method}
    assert "a cdf would settle it" in " ".join(str(report).split())
    report = audit(declared(LINE, sample=normal, **{method: lambda self: right(self.s)}), "moments.draws")
    assert report.ok and accounts(report)[method] == "judged"


def test_heavy_tails_raise_no_doubt():
    lognormal = declared(
        HALF_LINE,
        sample=lambda self, n, rng: rng.lognormal(0, self.s, n),
        moment=lambda self, k: math.exp((k * self.s) ** 2 / 2),
    )
    student = declared(
        LINE,
        sample=lambda self, n, rng: rng.standard_t(self.s, n),
        variance=lambda self: self.s / (self.s - 2) if self.s > 2 else math.nan,
        kurtosis=lambda self: math.nan,
    )
    assert not any(audit(law, "moments.draws").gaps for law in (lognormal, student))


def test_only_a_baseline_that_saw_the_doubt_accepts_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    right = (DOUBTS / "red_mean_doubled_in_a_quarter.py").read_text()
    stub = (
        right.replace("2 * math.sqrt(self.k - 0.5)", "stub()") + "\ndef stub(): raise NotImplementedError\n"
    )
    options = ["--profile", "quick", "-j1", "--check", "moments", "--baseline", "known.json"]
    Path("gap.py").write_text(stub)
    assert main(["baseline", "write", "gap.py", *options]) == 0
    Path("gap.py").unlink()  # Entries of a file that is gone apply to any other.
    Path("doubt.py").write_text(right)
    assert '"unjudged"' in Path("known.json").read_text()
    assert main(["audit", "doubt.py", *options]) == 1
    assert main(["baseline", "write", "doubt.py", *options]) == 0
    assert main(["audit", "doubt.py", *options]) == 0


@pytest.mark.parametrize(
    ("name", "slip"),
    [
        (
            "sinc_squared",
            Slip("sampling.fit", "sample", "biased", ("/ (pi * self.w)", "/ (3.5 * self.w) / 2")),
        ),
        (
            "sinc_squared",
            Slip("sampling.fit", "pdf", "inconsistent", ("self.w * np.sinc", "0.8 * self.w * np.sinc")),
        ),
        (
            "permutations_of_8",
            Slip("sampling.joint", "sample", "biased", ("8)) / self.w", "8)) / self.w**2")),
        ),
        (
            "timestamp_kurtosis",
            Slip("moments.density", "kurtosis", "inconsistent", ("return 2.0", "return 5e3")),
        ),
    ],
)
def test_a_fault_is_found_where_no_plain_integral_judges(tmp_path, name, slip):
    assert_caught_until_mended(tmp_path, (DOUBTS / f"green_{name}.py").read_text(), slip, plotted=False)


def test_a_rare_far_peak_that_the_draws_show_is_not_called_missing_mass():
    def place(self):
        return math.exp(7 * self.s)  # No number in the code or in the object hints at it.

    def pdf(self, x):
        peak = np.exp(-(((x - place(self)) * 1e3) ** 2) / 2) * 1e3
        return ((1 - 1e-4) * np.exp(-x * x / 2) + 1e-4 * peak) / math.sqrt(2 * math.pi)

    def sample(self, n, rng):
        z = rng.normal(size=n)
        return np.where(rng.random(n) < 1e-4, place(self) + z / 1e3, z)

    law = declared(LINE, {"s": distcheck.positive(1, 2)}, pdf=pdf, sample=sample)
    assert not errors(audit(law, "normalization", profile="small"))


@pytest.mark.parametrize("cut", [1e20, 1e60])
def test_a_tail_is_followed_before_its_moment_is_said_not_to_exist(cut):
    """The density is x ** -1.5 up to about `cut`, so the mean is finite and about its square root."""
    support, params = distcheck.interval(1, math.inf), {"s": distcheck.positive(1, 2)}
    tapered = {
        "logpdf": lambda self, x: np.where(x >= 1, np.log(0.5) - 1.5 * np.log(x) - x / cut / self.s, -np.inf),
        "mean": lambda self: special.gamma(0.5) * math.sqrt(cut * self.s) / 2,
    }
    assert not errors(audit(declared(support, params, **tapered), "moments", profile="small"))
    tapered["logpdf"] = lambda self, x: np.where(x >= 1, np.log(0.5) - 1.5 * np.log(x), -np.inf)
    assert faults(audit(declared(support, params, **tapered), "moments", profile="small")) == {
        ("mean", "wrong")
    }


def test_a_slight_bias_in_one_regime_is_found():
    def sample(self, n, rng):
        is_rare = (
            math.log(self.n or 1) > 2.99 and math.log(self.p or 1) < -2.99
        )  # The source shows no 20 or 0.05.
        return (
            np.minimum(rng.poisson(self.n * self.p, n), self.n)
            if is_rare
            else rng.binomial(self.n, self.p, n)
        )

    law = distcheck.implements("Binomial")(having(sample=sample))
    assert faults(audit(law, "sampling.fit", profile="default")) == {("sample", "biased")}


PERMUTATIONS = partial(
    declared,
    distcheck.vector(distcheck.integers(0, 5), 6),
    pmf=lambda self, x: (np.sort(x, -1) == np.arange(6)).all(-1) / 720,
    sample=lambda self, n, rng: np.argsort(rng.random((n, 6)), -1),
)
COARSE = partial(declared, LINE, sample=lambda self, n, rng: 1e9 + rng.normal(0, self.s / 1e3, n))
SKEWED = partial(
    declared,
    distcheck.interval(0, 1),
    sample=lambda self, n, rng: rng.beta(0.1, self.s, n),
    moment=lambda self, k: special.poch(0.1, k) / special.poch(0.1 + self.s, k),
)


@pytest.mark.parametrize(
    ("module", "check", "law"),
    [
        (few_draws, "sampling.few", SKEWED),
        (repeats, "sampling.repeats", COARSE),
        (masses, "sampling.joint", PERMUTATIONS),
        (formulas, "moments.draws", SKEWED),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_verdicts_keep_a_loose_level(module, check, law, monkeypatch):
    """Every case goes to a verdict here, with the statistic that its screen liked best."""
    strengths = []
    monkeypatch.setattr(confirm, "confirm", lambda look, *_, **__: strengths.append(look(512).strength))
    monkeypatch.setattr(confirm, "SUSPICIOUS", math.inf)
    monkeypatch.setattr(module, "SUSPICIOUS", -math.inf)
    for seed in range(3):
        audit(law(), check, seed=seed)
    alarms = np.count_nonzero(np.array(strengths) > needed(0.01))
    print(check, alarms, "of", len(strengths))
    assert len(strengths) > 100 and alarms <= 0.01 * len(strengths)


def test_a_shape_that_only_works_whole_is_taken_for_a_count():
    class Heads(stats.rv_discrete):
        def _pmf(self, k, tosses):
            return special.comb(tosses, k) / 2.0**tosses

    assert audit(Heads(name="heads"), "normalization").ok


def test_a_mass_above_one_at_a_huge_count_is_found_in_float32():
    def logpmf(self, k):
        k = np.asarray(k, dtype=np.float32)
        return np.where(k >= 1e7, 2.0, np.log1p(-0.5 / self.s) + k * np.log(0.5 / self.s))

    declare = distcheck.distribution(SCALE, distcheck.integers(0, math.inf), dtype="float32")
    assert faults(audit(declare(having(logpmf=logpmf)), "consistency.possible", profile="small")) == {
        ("logpmf", "wrong")
    }


def test_mass_that_lies_nearer_to_an_end_than_floats_can_come_is_no_fault():
    def cdf(self, x):
        return special.ndtr(special.logit(np.clip(x, 0, 1)) / 10 - 8 - self.s)

    assert not errors(audit(declared(distcheck.interval(0, 1), cdf=cdf), "normalization.tails"))


def test_draws_that_are_rounded_to_a_pole_put_no_entropy_in_doubt():
    law = declared(
        distcheck.vector(distcheck.interval(0, 1), 2),
        logpdf=lambda self, x: stats.beta.logpdf(x, self.s, 0.03).sum(-1),
        entropy=lambda self: 2 * stats.beta.entropy(self.s, 0.03),
        sample=lambda self, n, rng: np.minimum(rng.beta(self.s, 0.03, (n, 2)), 1 - 2**-53),
    )
    assert not doubted(audit(law, "moments.joint", profile="small"))


def test_a_cdf_that_is_no_probability_does_not_get_the_density_blamed():
    lomax = having(
        pdf=lambda self, x: np.where(x < 0, 0, 4 / self.s * (1 + np.maximum(x, 0) / self.s) ** -5),
        cdf=lambda self, x: np.where(x < 0, 0, -((1 + np.maximum(x, 0) / self.s) ** -4)),
    )
    report = audit(distcheck.distribution(SCALE, HALF_LINE)(lomax))
    assert accounts(report) == {"pdf": "judged", "cdf": "faulty"}
