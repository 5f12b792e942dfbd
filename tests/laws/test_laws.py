"""Every law encloses the true value of a method, whichever methods state it."""

import math

import numpy as np
import pytest
from checks.auditing import case_of, having
from scipy import stats

import distcheck
from distcheck.laws.law import Divergent, Points

GAMMA = stats.gamma(2.5, scale=0.5)
STATISTICS = {"mean": GAMMA.mean(), "variance": GAMMA.var(), "skewness": 2 / math.sqrt(2.5)}
X = GAMMA.ppf([1e-6, 0.01, 0.5, 0.99])


@pytest.fixture(autouse=True)
def quiet():
    with np.errstate(all="ignore"):  # An audit does the same.
        yield


def stated_by(method, law=GAMMA):
    subject = having(**{method: lambda self, x: getattr(law, method)(x)})
    return case_of(distcheck.distribution({}, distcheck.interval(*law.support()))(subject)).law


def law_of(method):
    if method != "reference":
        return stated_by(method)
    return case_of(distcheck.implements("Gamma")(having(mean=lambda self: 1)), shape=2.5, rate=2.0).law


def encloses(bounds, truth):
    reach = 1e-12 * np.abs(truth)
    return np.all((bounds.low - reach <= truth) & (truth <= bounds.high + reach))


@pytest.mark.parametrize("stating", ["reference", "pdf", "logpdf", "cdf", "logsf", "ppf", "isf"])
def test_statistics_are_enclosed_closely(stating):
    law = law_of(stating)
    for method, truth in STATISTICS.items():
        bounds = law.enclose(method)
        assert encloses(bounds, truth) and bounds.narrow.all()


@pytest.mark.parametrize("stating", ["reference", "pdf", "cdf", "logsf"])
@pytest.mark.parametrize("method", ["cdf", "sf", "logcdf", "logsf"])
def test_tails_are_enclosed_closely(stating, method):
    bounds = law_of(stating).enclose(method, Points(X, "ordinary", np.zeros(len(X))))
    assert encloses(bounds, getattr(GAMMA, method)(X)) and bounds.narrow.all()


def test_a_tail_that_a_method_has_no_digits_for_is_enclosed_but_not_judged():
    far = GAMMA.isf([1e-20])
    bounds = stated_by("cdf").at("sf", far)
    assert encloses(bounds, 1e-20) and not bounds.narrow.any()


@pytest.mark.parametrize("stating", ["pdf", "sf", "isf"])
def test_a_moment_that_does_not_exist_has_no_bounds(stating):
    assert isinstance(stated_by(stating, stats.pareto(1.5)).enclose("variance"), Divergent)


def test_a_density_that_stops_far_out_does_not_bound_a_moment_on_the_brink():
    """This one drops to 0 at 3e8, by when it has shown only 260 of a variance of 7.5e11."""
    bounds = stated_by("pdf", stats.jf_skew_t(1 + 1e-11, 5)).enclose("variance")
    assert not bounds.high[0] < 7.5e11
