"""Simulated data for a conjugate pair, and a user's update on them."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.calling.caller import FAILED
from distcheck.catalog import Law, Pair
from distcheck.compare.case import Case
from distcheck.compare.deviations import Deviation, deviations
from distcheck.diagnose import plots
from distcheck.domains import Params, Real
from distcheck.evidence.precision import INPUT_ULPS, Array, Precision
from distcheck.expected.exact import Exact
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.source import as_arrays, as_lists
from distcheck.model.words import apart, assignments, entry, short
from distcheck.results import Plot

UNSIMULATED = "data cannot be simulated there"


def draws_of(law: Law, rng: np.random.Generator, count: int) -> Array:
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
        """With data at a parameter drawn from the prior."""
        constants = pair.constants(rng, as_arrays(params))
        try:
            data = pair.simulate(rng, draws_of(Law(pair.prior, params), rng, 1)[0], constants, size)
        except (ValueError, ZeroDivisionError):  # a user's range lets the parameter underflow
            raise NoVerdict("inconclusive", UNSIMULATED) from None
        if not np.isfinite(data).all():
            raise NoVerdict("inconclusive", UNSIMULATED)
        return cls(pair, params, constants, data if pair.likelihood.discrete else precision.snapped(data))

    @property
    def known(self) -> Params:
        return {name: self.constants[name] for name in self.pair.known}

    @property
    def prior(self) -> Law:
        return Law(self.pair.prior, self.params)

    def likelihood(self, theta: Any) -> Law:
        return Law(self.pair.likelihood, self.pair.link(theta, **self.constants))

    @cached_property
    def posterior(self) -> Law:
        return Law(
            self.pair.prior, as_lists(self.pair.update(as_arrays(self.params), self.data, **self.known))
        )

    @property
    def given(self) -> str:
        seen = f"data {short(self.data)}" if self.data.size <= 10 else f"{len(self.data)} observations"
        known = f" with {assignments(self.known)}" if self.known else ""
        return f"for the prior {assignments(self.params)} and {seen}{known}"

    def picture(self, answer: Params | None = None) -> Plot | None:
        """Prior, likelihood and posterior around the posterior's bulk, and the law that an update gave."""
        posterior = Exact.of(self.posterior, "float64")
        if not posterior.univariate or not posterior.valid:
            return None
        stated = Exact.of(Law(self.pair.prior, answer), "float64") if answer else None
        laws = [posterior, stated] if stated and stated.valid else [posterior]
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


@dataclass(frozen=True)
class Update:
    """A user's function on an experiment, whose prior is the case."""

    case: Case
    experiment: Experiment

    @classmethod
    def simulated(cls, case: Case, size: int) -> "Update":
        assert case.subject.pair
        return cls(case, Experiment.simulated(case.subject.pair, case.params, case.rng, size, case.precision))

    @property
    def call(self) -> Call:
        return self.case.call("update", self.experiment.data, other=as_lists(self.experiment.known))

    @cached_property
    def answer(self) -> Params:
        """The posterior that the function gives. One of the wrong form is logged, and ends the case."""
        got = self.case.answer(self.call, shape=None)
        shapes = {name: np.shape(value) for name, value in self.case.params.items()}
        if isinstance(got, dict) and all(name in got and got[name].shape == shapes[name] for name in shapes):
            return as_lists({name: got[name].astype(float) for name in shapes})
        form = f"a dict of {' and '.join(shapes)}, each shaped as in the prior"
        tests = (f"{name!r} in got and np.shape(got[{name!r}]) == {shape}" for name, shape in shapes.items())
        claim = Claim({"got": self.call}, " and ".join(["isinstance(got, dict)", *tests]), 1, 1)
        details = Details(f"update must return {form}, but {self.experiment.given} it does not.", claim)
        self.case.log.append(self.case.fault("update", "shape", details))
        raise NoVerdict("failed", FAILED)

    def picture(self) -> Plot | None:
        return self.experiment.picture(self.answer)

    def obeys_bayes(self) -> bool:
        """Whether log prior + log likelihood - log posterior is the log evidence, in exact densities.

        The exact posterior makes it so, which leaves the difference between the two log posteriors.
        """
        precision, posterior = self.case.precision, self.experiment.posterior
        stated, exact = (
            Exact.of(law, precision.dtype) for law in (Law(posterior.family, self.answer), posterior)
        )
        if not stated.valid:
            return False
        thetas = draws_of(posterior, self.case.rng, 4)
        gaps = stated.reference.at("logpdf", thetas) - exact.reference.at("logpdf", thetas)
        return bool(np.abs(gaps).max() <= precision.imprecise)

    def faults(self, law: str) -> Iterator[Evidence]:
        """The parameters that are off by more than rounding excuses."""
        for name in self.case.params:
            yield from self._faults_of(name, law)

    def _faults_of(self, name: str, law: str) -> Iterator[Evidence]:
        case, got, exact = (
            self.case,
            np.array(self.answer[name]),
            np.array(self.experiment.posterior.params[name]),
        )
        yield Judged("update", exact.size)
        # A location is a weighted sum, whose terms may cancel, and so may those of a matrix's entry.
        located = isinstance(case.subject.space.axes[name], Real)
        largest = max(np.abs(self.experiment.data).max(initial=0), np.abs(case.params[name]).max())
        excuse = 4 * INPUT_ULPS * case.precision.eps * largest * located
        floor = np.abs(exact).max() if located or exact.ndim == 2 else 0

        def details(deviation: Deviation) -> Details:
            index = tuple(map(int, np.unravel_index(deviation.index, exact.shape)))
            seen, right = apart(got[index], exact[index])
            given = self.experiment.given
            message = f"{law}: {given}, {name}{entry(index)} is {seen}, but Bayes' rule gives {right}."
            claim = Claim({"got": self.call}, f"got[{name!r}]{entry(index)}", deviation.low, deviation.high)
            return Details(message, claim, got=got[index], expected=exact[index], plot=self.picture())

        for deviation in deviations(
            case.precision, got.ravel(), exact.ravel(), lambda _: excuse, floor
        ).worst:
            yield case.fault("update", deviation.kind, functools.partial(details, deviation), deviation.error)
