"""Posteriors of a user's own model."""

import math

import numpy as np
import pytest
from checks.auditing import Slip, accounts, assert_caught_until_mended, audit, errors, faults, having
from scipy import stats

import distcheck
from distcheck.model.calls import Call
from distcheck.stats.bounds import BettingTest, needed
from distcheck.targets.connect import connect, specs

MODEL = """
import numpy as np
import distcheck

class Normal:
    def __init__(self, mu, sigma):
        self.mu, self.sigma = mu, sigma

    def logpdf(self, x):
        return -(((x - self.mu) / self.sigma) ** 2) / 2 - np.log(self.sigma * np.sqrt(2 * np.pi))

    def sample(self, n, rng):
        return rng.normal(self.mu, self.sigma, n)

@distcheck.posterior(prior=Normal(0, 1), likelihood=lambda mu: Normal(mu, 1))
def infer(y):
    return Normal(y / 2, 0.5**0.5)
"""
SLIPS = {
    "density": Slip("conjugacy.posterior", "update", "wrong", ("y / 2", "y / 2.01")),
    "too narrow": Slip("conjugacy.calibration", "sample", "biased", ("0.5**0.5", "0.5")),
    "the prior itself": Slip("conjugacy.calibration", "sample", "biased", ("y / 2, 0.5**0.5", "0, 1")),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_caught(name, tmp_path):
    assert_caught_until_mended(tmp_path, MODEL, SLIPS[name])


def counts(function, **more):
    return distcheck.posterior(**{"prior": stats.gamma(3), "likelihood": stats.poisson} | more)(function)


def test_a_density_that_is_only_proportional_fails():
    subject = counts(lambda y: having(logpdf=lambda self, x: (2 + y) * np.log(x) - 2 * x)())
    assert faults(audit(subject, ["normalization", "conjugacy"])) == {("logpdf", "inconsistent")}


def test_a_chain_is_called_dependent_and_not_biased():
    def sample(self, n, rng):
        """It starts far off, and forgets slowly."""
        steps, x = rng.standard_normal(n), np.full(n, 5.0)
        for i in range(1, n):
            x[i] = 0.9 * x[i - 1] + math.sqrt(1 - 0.81) * steps[i]
        return self.mu + x * 0.5**0.5

    model = {"prior": stats.norm(), "likelihood": stats.norm}
    report = audit(
        counts(lambda y: having(sample=sample)(mu=y / 2), **model), ["independence.within", "conjugacy"]
    )
    assert faults(report) == {("sample", "dependent")} and "Markov chain" in errors(report)[0].message
    assert "dependent chain" in str(report)


MODELS = {
    "many observations": (
        stats.norm(),
        lambda mu: stats.norm(np.full(3, mu)),
        lambda y: stats.norm(y.sum() / 4, 0.5),
    ),
    "shares": (
        stats.dirichlet([1, 2]),
        lambda p: stats.multinomial(5, p),
        lambda y: stats.dirichlet(y + np.array([1, 2])),
    ),
    "a narrower support": (
        stats.pareto(3),
        lambda top: stats.uniform(0, top),
        lambda y: stats.pareto(4, scale=max(y, 1)),
    ),
    "a count": (stats.poisson(5), lambda n: stats.binom(n, 0.3), lambda y: stats.poisson(3.5, loc=y)),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_right_posterior_is_judged_and_passes(name):
    prior, likelihood, infer = MODELS[name]
    report = audit(counts(infer, prior=prior, likelihood=likelihood))
    assert report.ok and accounts(report) == {"update": "judged"}


@pytest.mark.parametrize(("trials", "found"), [(10, set()), (9, {("update", "wrong")})])
def test_a_model_in_torch(trials, found):
    laws = pytest.importorskip("torch").distributions
    model = {"prior": laws.Beta(2.0, 3.0), "likelihood": lambda p: laws.Binomial(10, p)}
    report = audit(counts(lambda y: laws.Beta(2 + y, 3 + trials - y), **model))
    assert faults(report) == found and accounts(report)["update"] != "unjudged"


def test_verdicts_keep_a_loose_level(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    target = connect(specs([tmp_path / "model.py"], None, None, None)[0])
    signs = target.call(Call("infer", "sample", {"dataset": 1}, of="signs", size=10_000, seeds=(0,)), 100)
    tests = []
    for values in signs.T.reshape(-1, 50):
        for stake in (-0.5, 0.5):
            tests.append(BettingTest(stake, 0))
            tests[-1].add(values)
    print(len(tests), np.mean([test.strength > needed(0.01) for test in tests]))
    assert np.mean([test.strength > needed(0.01) for test in tests]) <= 0.01


@pytest.mark.parametrize(
    ("function", "more", "words"),
    [
        (stats.gamma, {"prior": stats.gamma}, "give it its parameters"),
        (stats.gamma, {"prior": 3}, "has no sample"),
        (stats.gamma, {"likelihood": lambda rate: 1 / 0}, "likelihood= fails on a draw from the prior"),
        (lambda y: y[0], {}, "fails on the observation"),
        (lambda y: {"shape": 3 + y}, {}, "must return a distribution"),
        (stats.gamma, {"likelihood": None}, "a function from the parameter"),
    ],
)
def test_a_wrong_declaration_says_how_to_mend_it(function, more, words):
    with pytest.raises(distcheck.UsageError, match=words):
        audit(counts(lambda y: function(y), **more))
