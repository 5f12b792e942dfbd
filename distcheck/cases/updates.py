"""A user's conjugate update, on simulated data."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from distcheck.calls import Call, Claim
from distcheck.cases.asking import FAILED
from distcheck.cases.case import Case
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.misses import Miss, misses
from distcheck.cases.oracle import Oracle
from distcheck.catalog import Law, Pair
from distcheck.domains import Params, Real
from distcheck.evidence.precision import INPUT_ULPS, Array
from distcheck.words import apart, assignments, short


def _arrays(params: Params) -> Params:
    return {name: np.array(value) if isinstance(value, list) else value for name, value in params.items()}


def _plain(params: Params) -> Params:
    return {name: np.asarray(value).tolist() for name, value in params.items()}


def prior_draws(law: Law, rng: np.random.Generator, count: int) -> Array:
    family: Any = law.family
    return np.asarray(family.draw(rng, count, **_arrays(law.params)), dtype=float)


def experiment(pair: Pair, prior: Law, rng: np.random.Generator, size: int) -> tuple[Params, Array]:
    """Constants, and data at a parameter drawn from the prior."""
    constants = pair.constants(rng, _arrays(prior.params))
    try:
        return constants, pair.simulate(rng, prior_draws(prior, rng, 1)[0], constants, size)
    except (ValueError, ZeroDivisionError):  # a user's range lets the parameter underflow
        raise LeftOut("data cannot be simulated there") from None


@dataclass(frozen=True)
class Update:
    case: Case
    constants: Params
    data: Array
    pair: Pair

    @classmethod
    def simulated(cls, case: Case, size: int) -> "Update":
        pair = case.subject.pair
        assert pair
        constants, data = experiment(pair, Law(pair.prior, case.params), case.rng, size)
        if not np.isfinite(data).all():
            raise LeftOut("data cannot be simulated there")
        return cls(case, constants, data if pair.likelihood.discrete else case.precision.snapped(data), pair)

    @property
    def known(self) -> Params:
        return {name: self.constants[name] for name in self.pair.known}

    @property
    def call(self) -> Call:
        return self.case.call("update", self.data, other=_plain(self.known))

    def exact(self) -> Params:
        return _plain(self.pair.update(_arrays(self.case.params), self.data, **self.known))

    def posterior(self) -> Params:
        """What the user's function gives. One of the wrong form is recorded, and ends the case."""
        case = self.case
        answer = case.answer(self.call, shape=None)
        shapes = {name: np.shape(value) for name, value in case.params.items()}
        if isinstance(answer, dict) and all(
            name in answer and np.shape(answer[name]) == shape for name, shape in shapes.items()
        ):
            return _plain({name: np.asarray(answer[name], dtype=float) for name in shapes})
        form = f"a dict of {' and '.join(shapes)}, each shaped as in the prior"
        message = f"update must return {form}, but {self._given} it does not."
        measure = " & ".join(f"(np.shape(got[{name!r}]) == {shape})" for name, shape in shapes.items())
        details = Details(message, Claim({"got": self.call}, measure, 1, 1))
        case.trial.faults.append(case.fault("update", "shape", details))
        raise LeftOut(FAILED)

    @property
    def _given(self) -> str:
        data = f"data {short(self.data)}" if self.data.size <= 10 else f"{len(self.data)} observations"
        return f"for the prior {assignments(self.case.params)} and {data}" + (
            f" with {assignments(self.known)}" if self.known else ""
        )

    def obeys_bayes(self, posterior: Params) -> bool:
        """Whether log prior + log likelihood - log posterior is constant, in exact densities.

        The exact posterior makes it so, which leaves the difference between the two log posteriors.
        """
        dtype, exact = self.case.precision.dtype, Law(self.pair.prior, self.exact())
        stated = Oracle.of(replace(exact, params=posterior), dtype)
        self.case.trial.points += 1
        if not stated.valid:
            return False
        thetas = prior_draws(exact, self.case.rng, 4)
        gaps = stated.reference.at("logpdf", thetas) - Oracle.of(exact, dtype).reference.at("logpdf", thetas)
        return bool(np.abs(gaps).max() <= self.case.precision.imprecise)

    def faults(self, posterior: Params, law: str) -> Iterator[Fault]:
        """The parameter that is off by more than rounding excuses, if one is."""
        case, precision = self.case, self.case.precision
        for name, value in self.exact().items():
            got, exact = np.ravel(posterior[name]), np.ravel(value)
            case.trial.points += len(exact)
            # A location is a weighted sum, whose terms may cancel.
            terms = max(np.abs(self.data).max(initial=0), np.abs(case.params[name]).max())
            excuse = 4 * INPUT_ULPS * precision.eps * terms * isinstance(case.subject.space.axes[name], Real)
            floor = np.abs(exact).max() if np.ndim(value) == 2 or excuse else 0
            for miss in misses(case, got, exact, lambda _, excuse=excuse: excuse, floor)[0]:  # type: ignore[misc]
                details = functools.partial(self._details, law, name, np.shape(value), got, exact, miss)
                yield case.fault("update", miss.kind, details, miss.error)

    def _details(
        self, law: str, name: str, shape: tuple[int, ...], got: Array, exact: Array, miss: Miss
    ) -> Details:
        entry = str(list(map(int, np.unravel_index(miss.index, shape)))) if shape else ""
        seen, right = apart(got[miss.index], exact[miss.index])
        message = f"{law}: {self._given}, {name}{entry} is {seen}, but Bayes' rule gives {right}."
        claim = Claim({"got": self.call}, f"got[{name!r}]{entry}", miss.low, miss.high)
        return Details(message, claim, got=got[miss.index], expected=exact[miss.index])
