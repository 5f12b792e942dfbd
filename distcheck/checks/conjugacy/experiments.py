"""A simulated Bayesian experiment: a conjugate prior, data that are drawn under it, and the exact posterior.

A `Pair` is the catalog's entry for a prior family and the likelihood that it is conjugate to. Theta is the
likelihood's unknown parameter. The checks of this package and `distcheck.strategies` build experiments.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from distcheck import catalog
from distcheck.catalog import Pair
from distcheck.diagnose import plots
from distcheck.domains import Params
from distcheck.laws.exact import Exact
from distcheck.model.ledger import NoVerdict
from distcheck.model.precision import Array, Precision
from distcheck.model.source import as_arrays, as_lists
from distcheck.model.words import assignments, short
from distcheck.results import Plot

UNSIMULATED = "data cannot be simulated there"


def draws_of(law: catalog.Law, rng: np.random.Generator, count: int) -> Array:
    family: Any = law.family
    return np.asarray(family.draw(rng, count, **as_arrays(law.params)), dtype=float)


@dataclass(frozen=True)
class Experiment:
    """A prior's parameters, the likelihood's constants, and observations."""

    pair: Pair
    params: Params
    constants: Params
    data: Array

    @classmethod
    def simulated(
        cls, pair: Pair, params: Params, rng: np.random.Generator, size: int, precision: Precision
    ) -> "Experiment":
        """Draw theta from the prior, and then `size` observations from the likelihood at theta."""
        constants = pair.constants(rng, as_arrays(params))
        try:
            data = pair.simulate(rng, draws_of(catalog.Law(pair.prior, params), rng, 1)[0], constants, size)
        except (ValueError, ZeroDivisionError):  # A user's range may let the parameter underflow.
            raise NoVerdict("inconclusive", UNSIMULATED) from None
        if not np.isfinite(data).all():
            raise NoVerdict("inconclusive", UNSIMULATED)
        return cls(pair, params, constants, data if pair.likelihood.discrete else precision.snapped(data))

    @property
    def known(self) -> Params:
        """Those constants of the likelihood that an update is told, such as a known variance."""
        return {name: self.constants[name] for name in self.pair.known}

    @property
    def prior(self) -> catalog.Law:
        return catalog.Law(self.pair.prior, self.params)

    def likelihood(self, theta: Any) -> catalog.Law:
        return catalog.Law(self.pair.likelihood, self.pair.link(theta, **self.constants))

    @cached_property
    def posterior(self) -> catalog.Law:
        return catalog.Law(
            self.pair.prior, as_lists(self.pair.update(as_arrays(self.params), self.data, **self.known))
        )

    @property
    def given(self) -> str:
        """Words that describe the experiment in a message."""
        seen = f"data {short(self.data)}" if self.data.size <= 10 else f"{len(self.data)} observations"
        known = f" with {assignments(self.known)}" if self.known else ""
        return f"for the prior {assignments(self.params)} and {seen}{known}"

    def picture(self, answer: Params | None = None) -> Plot | None:
        """Plot the prior, the likelihood, the exact posterior and, if given, an update's `answer`."""
        posterior = Exact.of(self.posterior, "float64")
        if not posterior.univariate or not posterior.valid:
            return None
        stated = Exact.of(catalog.Law(self.pair.prior, answer), "float64") if answer else None
        laws = [posterior, stated] if stated and stated.valid else [posterior]
        # Each posterior gets 40 points, strictly within six widths of its centre.
        ends = np.array([law.bulk.centre + law.bulk.width * np.array([-6, 6]) for law in laws])
        ends = np.clip(ends, posterior.support.low, posterior.support.high)
        thetas = np.unique(np.linspace(ends[:, 0], ends[:, 1], 42)[1:-1])
        likelihoods = (Exact.of(self.likelihood(theta), "float64").reference for theta in thetas)
        logs = {
            "prior": Exact.of(self.prior, "float64").reference.at("logpdf", thetas),
            "likelihood": np.array([likelihood.at("logpdf", self.data).sum() for likelihood in likelihoods]),
            "exact posterior": posterior.reference.at("logpdf", thetas),
        }
        curves = [plots.series(name, "line", thetas, np.exp(log - log.max())) for name, log in logs.items()]
        for law in laws[1:]:
            log = law.reference.at("logpdf", thetas)
            curves.append(plots.series("the code's posterior", "points", thetas, np.exp(log - log.max())))
        title = f"{self.pair.name}, {self.given}"
        axis = f"the unknown parameter of the {self.pair.likelihood.__name__}"
        return Plot(title, axis, "density, scaled to its peak", curves)
