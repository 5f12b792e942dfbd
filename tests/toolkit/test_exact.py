"""The reference and the strategies, as users get them."""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from scipy import stats

import distcheck
from distcheck import UsageError, exact
from distcheck.catalog import PAIRS, Defined
from distcheck.catalog.family import BUILT_IN
from distcheck.strategies import experiments, parameters, points

quickly = settings(max_examples=10, derandomize=True, database=None, deadline=None)


def examples(strategy, count):
    found = []
    settings(quickly, max_examples=count)(given(strategy)(lambda value: found.append(value)))()
    return found


@pytest.mark.parametrize("method", ["pdf", "logpdf", "cdf", "sf", "logcdf", "logsf", "ppf", "isf"])
def test_pointwise_methods_keep_the_shape_of_their_points(method):
    ours, theirs = (
        getattr(exact("Gamma", shape=2.5, rate=4), method),
        getattr(stats.gamma(2.5, scale=0.25), method),
    )
    x = np.array([[-1, 0, 0.1], [0.5, 1 - 1e-12, math.nan]])
    np.testing.assert_allclose(ours(x), theirs(x), rtol=1e-9)
    assert isinstance(ours(0.5), float)


def test_statistics_counts_and_vectors():
    law = exact("Binomial", n=10, p=0.25)
    assert (law.mean(), law.variance(), law.median(), law.moment(2)) == (2.5, 1.875, 2, 8.125)
    assert law.pmf([0, 0.5]).tolist() == [0.75**10, 0] and law.support() == (0, 10)
    assert law.kl(law) == 0 and math.isnan(exact("Cauchy", loc=0, scale=1).mean())
    shares = exact("Dirichlet", alpha=np.array([1, 1, 1]))
    assert shares.pdf([[0.25, 0.25, 0.5], [1, 1, 1]]).tolist() == [2, 0]
    assert shares.covariance().shape == (3, 3)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: exact("Gama", shape=1, rate=1), "did you mean 'Gamma'"),
        (lambda: exact("Gamma", shape=1, scale=1), "has the parameters shape, rate"),
        (lambda: exact("Gamma", shape=-1, rate=1), "not valid"),
        (lambda: exact("Gamma", shape="many", rate=1), "must be a number"),
        (lambda: exact("Uniform", low=2, high=1), "not valid"),
        (lambda: exact("Dirichlet", alpha=2), "must be a vector"),
        (lambda: exact("Dirichlet", alpha=[1, 2]).cdf([0.5, 0.5]), "law of vectors"),
        (lambda: parameters("Gamma", ranges={"scale": distcheck.positive()}), "unknown parameter"),
        (lambda: parameters({"a": (1, 2)}), "distcheck.positive"),
        (lambda: points(stats.norm()), "no exact law"),
    ],
)
def test_misuse_is_named(make, words):
    with pytest.raises(UsageError, match=words):
        make()


@pytest.mark.parametrize(
    # The families that are given as formulas share their code, so a few of unlike kinds stand for them.
    "family",
    [name for name, kind in BUILT_IN.items() if not (issubclass(kind, Defined) or kind.costly)]
    + ["DoubleWeibull", "GeneralizedExtremeValue", "HurdleGamma", "NegativeHypergeometric", "Trapezoidal"],
)
@quickly
@given(data=st.data())
def test_parameters_are_valid_and_points_have_mass(family, data):
    exact(family, **data.draw(parameters(family, extreme=True)))
    law = exact(family, **data.draw(parameters(family)))
    assert law.logpdf(data.draw(points(law))) > -math.inf


def test_parameters_spread_jointly_and_keep_to_their_ranges():
    drawn = examples(parameters("Gamma", ranges={"rate": distcheck.positive(0.1, 10)}), 200)
    assert all(0.01 <= each["shape"] <= 1e5 and 0.1 <= each["rate"] <= 10 for each in drawn)
    assert len({(math.floor(math.log10(each["shape"])), each["rate"] < 1) for each in drawn}) >= 14
    assert all(
        not 0.01 <= each["a"] <= 1e5
        for each in examples(parameters({"a": distcheck.positive()}, extreme=True), 50)
    )


def test_a_failure_shrinks_to_the_familys_example():
    assert find(parameters("Gamma"), lambda _: True, settings=quickly) == {"shape": 3, "rate": 2}


@pytest.mark.parametrize("pair", PAIRS)
def test_experiments_have_a_finite_evidence(pair):
    for experiment in examples(experiments(pair), 5):
        assert experiment.prior.family == experiment.posterior.family == pair.split("-")[0]
        assert math.isfinite(experiment.log_evidence)


@pytest.mark.parametrize(
    ("family", "params"),
    [
        ("Normal", {"mu": 0, "sigma": 1}),
        ("StudentT", {"df": 3.3}),
        ("VonMises", {"mu": 1e-300, "kappa": 2}),
        ("Uniform", {"low": -1, "high": 1}),
    ],
)
def test_the_median_of_a_symmetric_law_is_its_centre(family, params):
    law = exact(family, **params)
    assert law.median() == law.ppf(0.5) == law.isf(0.5) == params.get("mu", 0)


@pytest.mark.parametrize("level", [5e-324, 1e-300, 0.1, 0.3, 0.5, 0.5 + 2**-53, 0.75, 1 - 2**-53])
def test_a_quantile_is_the_nearest_float(level):
    with mpmath.workprec(1200):
        p = mpmath.mpf(level)
        for law, quantile in [
            (exact("Logistic", loc=0, scale=3), lambda p: 3 * mpmath.log(p / (1 - p))),
            (exact("Weibull", shape=0.01, scale=1), lambda p: (-mpmath.log1p(-p)) ** (1 / mpmath.mpf(0.01))),
            (exact("Cauchy", loc=1, scale=1), lambda p: 1 - mpmath.cospi(p) / mpmath.sinpi(p)),
            (exact("Geometric", p=2**-70), lambda p: mpmath.ceil(mpmath.log1p(-p) / mpmath.log1p(-(2**-70)))),
        ]:
            assert (law.ppf(level), law.isf(level)) == (float(quantile(p)), float(quantile(1 - p)))


def test_the_quantiles_of_counts_invert_the_rounded_tails():
    law, counts = exact("DiscreteUniform", low=1, high=10), list(range(1, 11))
    assert law.ppf(law.cdf(counts)).tolist() == law.isf(law.sf(counts)).tolist() == counts
