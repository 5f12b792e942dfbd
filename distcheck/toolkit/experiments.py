"""The examples that `distcheck.strategies.experiments` gives to a user's test of a conjugate update."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from distcheck.checks.conjugacy import experiments as simulation
from distcheck.laws.exact import Exact
from distcheck.model.precision import Array
from distcheck.model.source import as_arrays
from distcheck.toolkit.exact import ExactLaw


@dataclass(frozen=True)
class Experiment:
    """A conjugate prior, data that were simulated from it, and the exact posterior."""

    pair: str
    """The name of the conjugate pair in the catalog."""
    prior: ExactLaw
    data: Array
    """Observations on axis 0."""
    known: dict[str, Any]
    """The likelihood's constants that an update receives."""
    theta: Any
    """A value of the unknown that is likely under the posterior."""
    posterior: ExactLaw = field(repr=False)
    log_likelihood: float = field(repr=False)
    """The log likelihood of the data at `theta`."""
    log_evidence: float = field(repr=False)

    @classmethod
    def of(cls, simulated: simulation.Experiment, theta: Any) -> "Experiment":
        laws = simulated.prior, simulated.likelihood(theta), simulated.posterior
        prior, likelihood, posterior = (ExactLaw(Exact.of(law, "float64")) for law in laws)
        log_likelihood = float(np.sum(likelihood.logpdf(simulated.data)))
        log_evidence = float(prior.logpdf(theta) + log_likelihood - posterior.logpdf(theta))
        return cls(
            pair=simulated.pair.name,
            prior=prior,
            data=simulated.data,
            known=as_arrays(simulated.known),
            theta=theta,
            posterior=posterior,
            log_likelihood=log_likelihood,
            log_evidence=log_evidence,
        )
