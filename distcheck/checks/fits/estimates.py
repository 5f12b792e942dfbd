"""Calls a user's `fit` on some data, and makes a law of the parameters that it returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from distcheck.domains import Params
from distcheck.errors import UsageError
from distcheck.laws.exact import Exact
from distcheck.laws.stated import Stated
from distcheck.model.calls import Call, CallFailed, Claim
from distcheck.model.ledger import Details, NoVerdict
from distcheck.model.source import as_lists
from distcheck.model.words import assignments
from distcheck.results import Kind
from distcheck.table.caller import FAILED
from distcheck.table.instance import Instance
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

UNREADABLE = "it returns neither an object of the class nor a dict of its parameters"


@dataclass(frozen=True)
class Estimate:
    """What one call of `fit` gave."""

    call: Call
    seconds: float
    params: Params
    law: Any
    """The law at those parameters. It is None if the call gave none."""
    report: Callable[[], NoVerdict] | None = None
    """If there is no law, this logs the fault."""

    @property
    def size(self) -> int:
        return self.call.count


class Estimator:
    """The `fit` of one case's implementation."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._unaudited: Subject | None = None

    def law_at(self, params: Params) -> Any:
        """The exact or else the stated law at these parameters, or None if they are not valid."""
        case, subject = self.case, self.case.subject
        if any(np.isnan(value).any() for value in params.values()):
            return None
        # Data cannot show how many categories there are, if the last ones never occur.
        form: Any = np.ndim if len(params) == 1 and subject.family else np.shape
        if any(form(params[name]) != form(value) for name, value in case.inputs.items()):
            return None
        if subject.family:
            exact = Exact.given(subject.family, params, case.exact.conversion, case.precision.dtype)
            return exact if exact.valid else None
        if not subject.space.admits(params):
            return None
        # A fit may leave the declared ranges, and what other methods do there is no fault of theirs.
        self._unaudited = self._unaudited or Subject(subject.target, subject.implementation, audited=False)
        try:
            return Stated(Instance(case.trial, self._unaudited, params, params))
        except UsageError:  # The user's function gives no support there.
            return None

    def _params(self, answer: dict[str, Any]) -> Params:
        """The parameters in an answer. One that it lacks is taken as known, and a count is rounded."""
        space, params = self.case.subject.space, dict(self.case.inputs)
        for name, value in answer.items():
            value = value.astype(float)
            if value.size == 1 and not np.ndim(params[name]):
                value = value.reshape(())
            is_count = space.is_whole(name) and np.all(np.abs(value) < 2**53)
            params[name] = np.round(value).astype(int) if is_count else value
        return as_lists({name: np.asarray(value) for name, value in params.items()})

    def estimate(self, call: Call, limit: float) -> Estimate:
        """Make a call. One that takes more seconds than the limit has hung."""
        case = self.case
        try:
            answer = case.ask(call, shape=None, limit=limit)
        except CallFailed as failure:
            return Estimate(call, 0.0, {}, None, partial(case.report, call, failure, "ordinary"))
        if not answer:
            raise NoVerdict("absent", UNREADABLE)
        seconds, params = case.seconds, self._params(answer)
        law = self.law_at(params)
        return Estimate(call, seconds, params, law, None if law else partial(self._invalid, call, answer))

    def _invalid(self, call: Call, answer: dict[str, Any]) -> NoVerdict:
        case, got = self.case, as_lists(answer)
        kind: Kind = "nan" if any(np.isnan(value).any() for value in answer.values()) else "wrong"
        message = (
            f"fit gives {assignments(got)} for {call.count:,} data from the law {case.where}, "
            "which are not parameters of any law of the family."
        )
        same = " and ".join(
            f"np.shape(got[{name!r}]) == {value.shape} and "
            f"np.allclose(got[{name!r}], bad_{name}, rtol=0.1, atol=0, equal_nan=True)"
            for name, value in answer.items()
        )
        constants = {f"bad_{name}": value for name, value in answer.items()}
        claim = Claim({"got": call}, same, low=0, high=0, constants=constants)
        case.log(case.fault("fit", kind, Details(message, claim)))
        return NoVerdict("failed", FAILED, "fit")
