"""Assertions whose law is a reference expression, or an object of the user's own."""

import math

import numpy as np
import pytest
from scipy import special, stats

import distcheck
from distcheck import testing
from distcheck.errors import UsageError


class OnlyADensity:
    support = distcheck.interval(0, math.inf)

    def log_prob(self, x):
        return stats.gamma.logpdf(x, 3)


LAWS = [
    distcheck.exact("(k - 1) * log(x) - x", support=distcheck.interval(0, math.inf), k=3.0),
    stats.gamma(3),
    OnlyADensity(),
]
ASSERTIONS = {
    "cdf": lambda law, k: testing.assert_accurate(lambda x: special.gammainc(k, x), law, "cdf"),
    "pdf": lambda law, k: testing.assert_accurate(lambda x: stats.gamma.pdf(x, k), law, "pdf"),
    "ppf": lambda law, k: testing.assert_accurate(lambda q: special.gammaincinv(k, q), law, "ppf"),
    "mean": lambda law, k: testing.assert_accurate(k, law, "mean"),
    "total": lambda law, k: testing.assert_totals_one(lambda x: stats.gamma.pdf(x, 3) * k / 3, law),
    "draws": lambda law, k: testing.assert_draws_follow(lambda n, rng: rng.standard_gamma(k, n), law),
    "moments": lambda law, k: testing.assert_moments_match(lambda n, rng: rng.standard_gamma(k, n), law),
}


@pytest.mark.parametrize("law", LAWS, ids=["expression", "scipy", "own"])
@pytest.mark.parametrize("name", ASSERTIONS)
def test_right_code_passes_and_wrong_code_fails(name, law):
    ASSERTIONS[name](law, 3.0)
    with pytest.raises(AssertionError):
        ASSERTIONS[name](law, 3.3)


def test_an_object_of_counts_is_a_law_too():
    testing.assert_draws_follow(lambda n, rng: rng.poisson(4, n), stats.poisson(4))
    with pytest.raises(AssertionError):
        testing.assert_accurate(lambda k: stats.poisson.cdf(k - 1, 4), stats.poisson(4), "cdf")


def test_an_object_that_cannot_serve_is_refused():
    class Bare:
        cdf = staticmethod(special.ndtr)

    with pytest.raises(UsageError, match="give it a `support`"):
        testing.assert_accurate(0.0, Bare(), "mean")
    with pytest.raises(UsageError, match="is no law"):
        testing.assert_accurate(np.exp, "Gamma", "cdf")
