"""Bayes' rule: log posterior = log prior + log likelihood - log evidence."""

from hypothesis import given
from hypothesis import strategies as st

import distcheck
from distcheck.strategies import experiments, parameters
from distcheck.testing import assert_close, assert_draws_follow, for_each_implementation

PRIORS = "Beta", "Dirichlet", "Gamma", "InverseGamma", "Normal", "Pareto", "MultivariateNormal", "Wishart"


@for_each_implementation(*PRIORS, needs="logpdf")
@given(data=st.data())
def test_posterior_is_prior_times_likelihood(implementation, data):
    """In the implementation's own densities, the conjugate posterior obeys Bayes' rule."""
    e = data.draw(experiments(implementation.family, dtype=implementation.dtype))
    prior, posterior = implementation(**e.prior.params), implementation(**e.posterior.params)

    assert_close(
        posterior.logpdf(e.theta), prior.logpdf(e.theta) + (e.log_likelihood - e.log_evidence), log=True
    )


@for_each_implementation(needs="update")
@given(data=st.data())
def test_update_obeys_bayes(implementation, data):
    """The posterior that an update returns obeys Bayes' rule."""
    e = data.draw(experiments(implementation.family, dtype=implementation.dtype))
    posterior = distcheck.exact(e.prior.family, **implementation.update(e.prior.params, e.data, **e.known))

    by_bayes = e.prior.logpdf(e.theta) + e.log_likelihood - e.log_evidence
    assert_close(posterior.logpdf(e.theta), by_bayes, log=True, dtype=implementation.dtype)


@for_each_implementation("Beta", needs="sample")
@given(params=parameters({"alpha": distcheck.positive(1, 3), "beta": distcheck.positive(1, 3)}))
def test_chances_that_gave_a_success_follow_the_posterior(implementation, params):
    """Of chances drawn from Beta(a, b), those whose trial succeeds follow Beta(a + 1, b)."""
    prior = implementation(**params)

    def successes(n, rng):
        p = prior.sample(5 * n + 1000, rng)  # all but sure to hold n of them
        return p[rng.random(len(p)) < p][:n]

    posterior = distcheck.exact("Beta", alpha=params["alpha"] + 1, beta=params["beta"])
    assert_draws_follow(successes, posterior, draws=2**14)
