"""Each assertion passes right code and fails wrong code, alone and inside @given."""

import math

import numpy as np
import pytest
from checks.auditing import having
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.errors import FailedHealthCheck, Unsatisfiable
from scipy import special, stats

import distcheck
from distcheck import UsageError, exact, testing
from distcheck.stats import bounds
from distcheck.strategies import parameters

quickly = settings(max_examples=25, derandomize=True, database=None, deadline=None)
GAMMA = exact("Gamma", shape=3, rate=2)


def gamma(shape, scale):
    return lambda n, rng: rng.gamma(shape, scale, n)


@quickly
@given(parameters("Gamma"))
def test_right_code_passes_at_any_ordinary_parameters(params):
    law, theirs = exact("Gamma", **params), stats.gamma(params["shape"], scale=1 / params["rate"])
    for method in ("pdf", "logpdf", "cdf", "ppf", "mean", "entropy"):
        testing.assert_accurate(getattr(theirs, method), law, method)
    testing.assert_draws_follow(gamma(params["shape"], 1 / params["rate"]), law)
    testing.assert_same_law(
        gamma(params["shape"], 1 / params["rate"]),
        lambda n, rng: rng.chisquare(2 * params["shape"], n) / 2 / params["rate"],
    )
    testing.assert_same_values(theirs.sf, lambda x: 1 - theirs.cdf(x), law, "sf")


def test_a_wrong_sampler_fails_with_hypothesis_own_example():
    @quickly
    @given(parameters("Gamma"))
    def draws_follow(params):
        testing.assert_draws_follow(gamma(params["shape"], params["rate"]), exact("Gamma", **params))

    with pytest.raises(AssertionError, match="rate is read as a scale") as failure:
        draws_follow()
    assert "params={'shape': 3.0, 'rate': 2.0}" in "".join(failure.value.__notes__)


@pytest.mark.parametrize(
    ("function", "method"),
    [
        (lambda x: special.gammainc(3, 2.0001 * x), "cdf"),
        (lambda x: math.exp(-x), "pdf"),
        (lambda q: special.gammainccinv(3, q) / 2, "ppf"),
        (lambda: 6.0, "mean"),
        (0.76, "variance"),
        (lambda order: 1.5**order, "moment"),
        (lambda x: 1 / 0, "cdf"),
    ],
)
def test_wrong_values_fail(function, method):
    with pytest.raises(AssertionError, match=method):
        testing.assert_accurate(function, GAMMA, method)


def test_parameters_that_the_test_chose_are_never_excused_as_extreme():
    with pytest.raises(AssertionError):
        testing.assert_accurate(lambda: 1.0, exact("Gamma", shape=1e9, rate=1), "mean")


def test_a_far_tail_fails_only_if_strict():
    testing.assert_accurate(lambda x: 1 - special.gammainc(3, 2 * x), GAMMA, "sf")
    with pytest.raises(AssertionError):
        testing.assert_accurate(lambda x: 1 - special.gammainc(3, 2 * x), GAMMA, "sf", strict=True)


def test_scalar_and_float32_code_is_taken_as_it_is():
    law = exact("Exponential", rate=0.3)
    testing.assert_accurate(lambda x: -math.expm1(-0.3 * x), law, "cdf")
    testing.assert_accurate(lambda x: -np.expm1(np.float32(-0.3 * x)), law, "cdf", strict=True)
    with pytest.raises(AssertionError):
        testing.assert_accurate(
            lambda x: -np.expm1(np.float32(-0.3 * x)), law, "cdf", strict=True, dtype="float64"
        )


def test_what_cannot_be_judged_is_no_pass():
    with pytest.raises(testing.Inconclusive, match="no single value"):
        testing.assert_accurate(0.5, exact("Uniform", low=0, high=1), "mode")

    @quickly
    @given(parameters("Uniform"))
    def never_judged(params):
        testing.assert_accurate(0.5, exact("Uniform", **params), "mode")

    with pytest.raises((FailedHealthCheck, Unsatisfiable)):
        never_judged()


def test_totals_and_moments():
    theirs = stats.gamma(3, scale=0.5)
    testing.assert_totals_one(theirs.pdf, GAMMA)
    testing.assert_moments_match(gamma(3, 0.5), GAMMA, mean=1.5, variance=theirs.var)
    with pytest.raises(AssertionError, match=r"totals 0\.5"):
        testing.assert_totals_one(lambda x: theirs.pdf(x) / 2, GAMMA)
    with pytest.raises(AssertionError, match="its formula gives 3"):
        testing.assert_moments_match(gamma(3, 0.5), GAMMA, variance=3)
    with pytest.raises(AssertionError, match="The mean of"):
        testing.assert_moments_match(gamma(3, 0.52), GAMMA)


def correlated(rho):
    return lambda n, rng: rng.multivariate_normal([5, 0, 0], [[1, rho, 0], [rho, 1, 0], [0, 0, 9]], n)


@pytest.mark.parametrize(
    ("sampler", "other"),
    [
        (lambda n, rng: rng.beta(0.01, 0.01, n), lambda n, rng: rng.beta(0.01, 0.01, n).astype(np.float32)),
        (lambda n, rng: rng.binomial(1, 0.3, n), lambda n, rng: rng.random(n) < 0.3),
        (lambda n, rng: np.ones(n), lambda n, rng: np.full(n, 0.1 + 0.2 + 0.7)),
        (correlated(0.5), correlated(0.5)),
    ],
    ids=["rounded", "booleans", "constant", "vectors"],
)
def test_samplers_of_one_law_agree(sampler, other):
    testing.assert_same_law(sampler, other)


@pytest.mark.parametrize(
    ("sampler", "other"),
    [
        (gamma(3, 0.5), gamma(3, 0.515)),
        (lambda n, rng: rng.standard_t(30, n), lambda n, rng: rng.standard_normal(n)),
        (lambda n, rng: rng.poisson(4, n), lambda n, rng: rng.binomial(40, 0.1, n)),
        (lambda n, rng: rng.normal(size=n), lambda n, rng: rng.normal(size=n).round(1)),
        (correlated(0.5), correlated(0.4)),
        (gamma(3, 0.5), lambda n, rng: np.full(n, math.nan)),
        (gamma(3, 0.5), lambda n, rng: np.ones(n + 1)),
    ],
    ids=["scale", "tails", "counts", "rounded", "joint", "nan", "shape"],
)
def test_samplers_of_different_laws_do_not(sampler, other):
    with pytest.raises(AssertionError, match="sampler"):
        testing.assert_same_law(sampler, other)


def test_two_samples_are_accused_no_more_often_than_the_level_says(monkeypatch):
    monkeypatch.setattr(bounds.confirm, "__defaults__", (0.05, False))
    monkeypatch.setattr("distcheck.toolkit.two_samples.SUSPICIOUS", 0)
    accused = 0
    for seed in range(200):
        try:
            testing.assert_same_law(gamma(0.2, 1), gamma(0.2, 1), draws=256, seed=seed)
        except AssertionError:
            accused += 1
    assert accused <= 10


def test_an_assertion_draws_the_same_at_every_replay_and_afresh_at_other_parameters():
    def first_uniform(law):
        seen = []
        testing.assert_draws_follow(
            lambda n, rng: seen.append(u := rng.random(n)) or law.support()[1] * u, law
        )
        return seen[-1][0]

    narrow, wide = exact("Uniform", low=0, high=1), exact("Uniform", low=0, high=2)
    assert first_uniform(narrow) == first_uniform(narrow) != first_uniform(wide)


def test_values_of_a_rewrite():
    x = np.linspace(-3, 3, 61)
    testing.assert_same_values(special.expit, lambda x: (1 + np.tanh(x / 2)) / 2, x)
    with pytest.raises(
        AssertionError, match=r"At -3 the first function gives 0\.04743, and the second 0\.04747"
    ):
        testing.assert_same_values(special.expit, lambda x: special.expit(x + 0.001), x)


def test_identities_and_bounds():
    testing.assert_close([1e-17, -math.inf], [0, -math.inf], log=True)
    testing.assert_at_most(0.1 + 0.2, 0.3)
    for got in (1.001, math.nan, [1, 2]):
        with pytest.raises(AssertionError):
            testing.assert_close(got, 1)
    with pytest.raises(AssertionError):
        testing.assert_at_most(math.nan, 0.3)


def test_misuse_is_no_failure_of_the_code():
    with pytest.raises(UsageError, match="did you mean 'cdf'"):
        testing.assert_accurate(abs, GAMMA, "cfd")
    with pytest.raises(UsageError, match="must be a function"):
        testing.assert_draws_follow(np.ones(10), GAMMA)


@settings(quickly, max_examples=3)
@given(st.sampled_from([1.0, 1.5]), st.integers(0, 1000))
def test_an_audit_runs_inside_given(factor, seed):
    subject = distcheck.implements("Exponential")(having(mean=lambda self: factor / self.rate))
    assert distcheck.audit(subject, checks="accuracy", jobs=1, seed=seed).ok == (factor == 1)
