"""X follows Beta(a, b) exactly when (X, 1 - X) follows Dirichlet(a, b)."""

import numpy as np
from hypothesis import given

import distcheck
from distcheck.strategies import parameters
from distcheck.testing import assert_close, assert_draws_follow, for_each_implementation

SHAPES = parameters({"alpha": distcheck.positive(0.5, 100), "beta": distcheck.positive(0.5, 100)})
X = np.arange(1, 8) / 8  # for these, 1 - x is exact
SHARES = np.stack([X, 1 - X], axis=-1)


@for_each_implementation("Beta", needs="pdf")
@given(params=SHAPES)
def test_beta_has_the_density_of_a_dirichlet(implementation, params):
    """The density of Beta(a, b) at x is that of Dirichlet(a, b) at (x, 1 - x)."""
    dirichlet = distcheck.exact("Dirichlet", alpha=[params["alpha"], params["beta"]])

    assert_close(implementation(**params).pdf(X), dirichlet.pdf(SHARES))


@for_each_implementation("Dirichlet", needs="pdf")
@given(params=SHAPES)
def test_dirichlet_has_the_density_of_a_beta(implementation, params):
    """The density of Dirichlet(a, b) at (x, 1 - x) is that of Beta(a, b) at x."""
    dirichlet = implementation(alpha=[params["alpha"], params["beta"]])

    assert_close(dirichlet.pdf(SHARES), distcheck.exact("Beta", **params).pdf(X))


@for_each_implementation("Dirichlet", needs="sample")
@given(params=SHAPES)
def test_first_share_of_a_dirichlet_is_beta(implementation, params):
    """The first component of the draws from Dirichlet(a, b) follows Beta(a, b)."""
    dirichlet = implementation(alpha=[params["alpha"], params["beta"]])

    assert_draws_follow(lambda n, rng: dirichlet.sample(n, rng)[:, 0], distcheck.exact("Beta", **params))
