"""Fits: a user's may be any consistent estimator, and SciPy's must be a maximum of the likelihood."""

import math

import numpy as np
import pytest
from checks.auditing import (
    Slip,
    accounts,
    assert_caught_until_mended,
    audit,
    case_of,
    errors,
    faults,
    having,
    run_reproducer,
)
from scipy import stats

import distcheck
from distcheck.checks.fits.populations import Numbers
from distcheck.model.source import evaluate

GUMBEL = """
import numpy as np
import distcheck

@distcheck.implements("Gumbel", ranges={"loc": distcheck.real(-5, 5), "scale": distcheck.positive(0.1, 10)})
class Gumbel:
    def __init__(self, loc, scale):
        self.loc, self.width = loc, scale

    @classmethod
    def fit(cls, data):
        scale = np.std(data) * np.sqrt(6) / np.pi
        return cls(np.mean(data) - np.euler_gamma * scale, scale)
"""
SLIPS = {
    "sign": Slip("fit.consistency", "fit", "wrong", ("- np.euler_gamma", "+ np.euler_gamma")),
    "factor": Slip("fit.consistency", "fit", "wrong", ("np.sqrt(6)", "np.sqrt(8)")),
    "one regime": Slip("fit.consistency", "fit", "wrong", ("scale, scale)", "scale, min(scale, 5))")),
}


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_caught(name, tmp_path):
    assert_caught_until_mended(tmp_path, GUMBEL, SLIPS[name])


def fitted(fit, declare=None, **methods):
    declare = declare or distcheck.implements("Exponential", ranges={"rate": distcheck.positive(0.5, 500)})
    return audit(declare(having(fit=staticmethod(fit), **methods)), "fit", profile="small")


@pytest.mark.parametrize(
    "fit",
    [
        lambda x: {"rate": 1 / np.std(x)},
        lambda x: {"rate": (len(x) - 1) / np.sum(x), "converged": "yes"},
        lambda x: {"rate": (len(x) + 2) / (np.sum(x) + 1)},
        lambda x: {"rate": math.log(2) / np.median(x[::2])},
    ],
    ids=["moments", "unbiased", "a prior", "half of the data"],
)
def test_a_consistent_estimator_passes(fit):
    report = fitted(fit)
    assert report.ok and accounts(report) == {"fit": "judged"}


@pytest.mark.parametrize(
    ("fit", "kind"),
    [
        (lambda x: {"rate": 1 / np.sum(x)}, "wrong"),
        (lambda x: {"rate": -1 / np.mean(x)}, "wrong"),
        (lambda x: {"rate": math.nan}, "nan"),
        (lambda x: {"rate": 1 / x.average()}, "exception"),
    ],
)
def test_a_fit_that_runs_away_or_gives_no_law_is_a_finding(fit, kind):
    assert faults(fitted(fit)) == {("fit", kind)}


@pytest.mark.parametrize(("factor", "found"), [(1, set()), (1.2, {("fit", "wrong")})])
def test_with_no_reference_the_stated_law_gives_the_data(factor, found):
    """Only the product of the parameters fixes this law, so a right fit need not return the true ones."""
    params = {"a": distcheck.positive(1, 3), "b": distcheck.positive(1, 3)}
    report = fitted(
        lambda x: {"a": 1.0, "b": factor / np.mean(np.log1p(x))},
        distcheck.distribution(params, distcheck.interval(0, math.inf)),
        pdf=lambda self, x: np.where(x < 0, 0, self.a * self.b * (1 + np.abs(x)) ** (-self.a * self.b - 1)),
    )
    assert faults(report) == found and accounts(report)["fit"] != "unjudged"


@pytest.mark.parametrize(("offset", "found"), [(0, set()), (1, {("fit", "wrong")})])
def test_a_fit_of_counts(offset, found):
    report = fitted(lambda x: {"p": 1 / (np.mean(x) + offset)}, distcheck.implements("Geometric"))
    assert faults(report) == found


def test_a_class_on_jax_gets_its_data_whole():
    jnp = pytest.importorskip("jax.numpy")
    report = fitted(lambda x: {"rate": 1 / jnp.mean(x)}, logpdf=lambda s, x: jnp.log(s.rate) - s.rate * x)
    assert report.ok and accounts(report)["fit"] == "judged"


def test_a_fit_that_means_something_else_is_only_listed():
    declare = distcheck.implements("Exponential")
    for fit in (lambda self, data: None, staticmethod(lambda data, weights: None)):
        report = audit(declare(having(fit=fit, mean=lambda self: 1 / self.rate)), ["fit", "accuracy"])
        assert report.ok and "No check knows: Subject fit" in str(report)
    report = fitted(lambda x: (1, 2))
    assert not errors(report) and "neither an object of the class nor a dict" in str(report)


@pytest.mark.parametrize(
    ("family", "params", "law"),
    [
        ("Gamma", {"shape": 0.2, "rate": 3}, stats.gamma(0.2, scale=1 / 3)),
        ("Cauchy", {"loc": 1e3, "scale": 0.1}, stats.cauchy(1e3, 0.1)),
        ("Beta", {"alpha": 0.5, "beta": 40}, stats.beta(0.5, 40)),
        ("Poisson", {"rate": 30}, stats.poisson(30)),
    ],
)
def test_the_data_are_the_quantiles_of_the_law(family, params, law):
    case = case_of(distcheck.implements(family)(having(fit=staticmethod(lambda x: {}))), **params)
    call = Numbers(case).call(4096)
    expected = law.ppf((np.arange(4096) + 0.5) / 4096)
    assert np.abs(law.cdf(np.sort(call.x)) - law.cdf(expected)).max() < 2e-4
    assert np.array_equal(evaluate(call.x_source), call.x)


def test_scipy_solves_the_normal_and_its_search_only_warns():
    report = audit("scipy", "fit", families=["Normal", "foldnorm"], profile="default")
    statuses = {result.implementation: result.status for result in report.results}
    assert statuses == {"scipy.stats.norm": "pass", "scipy.stats.foldnorm": "warn"}
    assert "SciPy documents" in report.findings[0].message
    assert "observed" in run_reproducer(report.findings[0]).stdout
