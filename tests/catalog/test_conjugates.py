"""Every conjugate update is Bayes' rule in the exact reference."""

import numpy as np
import pytest
from catalog_cases import cases

from distcheck.catalog import PAIRS
from distcheck.catalog.reference import Reference

each_pair = pytest.mark.parametrize("pair", PAIRS.values(), ids=PAIRS)


def experiments(pair, size):
    """A prior, the constants, those of them that the update receives, and data."""
    rng = np.random.default_rng(0)
    for prior in cases(pair.parameters, 6):
        constants = pair.constants(rng, prior)
        data = pair.simulate(rng, pair.prior.draw(rng, 1, **prior)[0], constants, size)
        yield prior, constants, {name: constants[name] for name in pair.known}, data


def assert_same(got, expected, rtol):
    assert got.keys() == expected.keys()
    for name, value in expected.items():
        np.testing.assert_allclose(got[name], value, rtol, rtol * np.abs(value).max())


@each_pair
@pytest.mark.parametrize("size", [1, 7])
def test_posterior_is_proportional_to_prior_times_likelihood(pair, size):
    rng = np.random.default_rng(1)
    for prior, constants, known, data in experiments(pair, size):
        posterior = pair.update(prior, data, **known)
        thetas = pair.prior.draw(rng, 4, **posterior)
        likelihoods = (Reference(pair.likelihood, pair.link(theta, **constants)) for theta in thetas)
        evidence = (
            Reference(pair.prior, prior).at("logpdf", thetas)
            + [likelihood.at("logpdf", data).sum() for likelihood in likelihoods]
            - Reference(pair.prior, posterior).at("logpdf", thetas)
        )
        assert np.ptp(evidence) < 1e-7, prior


@each_pair
def test_sequential_equals_batch(pair):
    for prior, _, known, data in experiments(pair, 9):
        stepwise = pair.update(pair.update(prior, data[:4], **known), data[4:], **known)
        assert_same(stepwise, pair.update(prior, data, **known), 1e-9)


@each_pair
def test_no_data_gives_the_prior(pair):
    assert list(pair.parameters) == list(pair.prior.parameters)
    for prior, _, known, data in experiments(pair, 0):
        assert_same(pair.update(prior, data, **known), prior, 0)


def test_the_textbook_coin():
    data = np.array([1] * 31 + [0] * 9)
    assert PAIRS["Beta-Bernoulli"].update({"alpha": 2, "beta": 2}, data) == {"alpha": 33, "beta": 11}
