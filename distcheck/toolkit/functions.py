"""Runs one check of an audit on a user's plain functions, for the assertions of distcheck.testing.

An audit calls its target, the code under test, in another process. `Functions` is a target that calls in this
one instead. `hold_to` runs a check on it at one set of parameters, and `conclude` turns the check's evidence
into a pass, an AssertionError or a skip.
"""

import contextlib
import math
import unittest
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NoReturn

import hypothesis
import numpy as np

from distcheck.checks import CHECKS
from distcheck.domains import DTYPES, Params, Support
from distcheck.errors import unknown
from distcheck.laws.exact import Exact
from distcheck.model.calls import Call, Claim
from distcheck.model.implementation import Implementation
from distcheck.model.ledger import Evidence, Fault, Invalid, Judged, Unjudged
from distcheck.model.profiles import PROFILES
from distcheck.table.subject import Subject
from distcheck.table.trial import Budget, Trial, derived_seed
from distcheck.targets.python.runner import failure, numeric
from distcheck.targets.target import Target
from distcheck.verdicts.case import Case

__tracebackhide__ = True  # pytest then shows a failure at the user's own line.

NAME = "function"
LINE = Support(-math.inf, math.inf, discrete=False)


class Inconclusive(unittest.SkipTest):
    """An assertion could not tell right from wrong. Test runners count that as a skip."""


class _InFloat32(Exception):
    """A function that was assumed to work in float64 answered in float32, so the check must start again."""


def give_up(reason: str) -> NoReturn:
    """End with neither a pass nor a failure. Hypothesis then draws another example, and other tests skip."""
    if hypothesis.currently_in_test_context():
        hypothesis.event(f"distcheck: not judged, as {reason}")
        hypothesis.reject()
    raise Inconclusive(f"not judged, as {reason}")


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Silence NumPy's warnings, since NaN and overflow are what the checks look for."""
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        yield


def dtype_of(*answers: Any, given: Any = None) -> str:
    """The name of the dtype that is `given`. Without one, it is float32 if any answer is, or else float64."""
    if given is None:
        return "float32" if any(np.asarray(answer).dtype == np.float32 for answer in answers) else "float64"
    name = str(getattr(given, "__name__", given)).removeprefix("torch.")
    if name not in DTYPES:
        raise unknown("dtype", name, DTYPES)
    return name


class Functions(Target):
    """A target made of one function for each method.

    It reports that calls take no time, so that no clock has a say in what an assertion looks at.
    """

    def __init__(
        self, functions: Mapping[str, Callable[..., Any]], guessed: bool = False, support: Support = LINE
    ) -> None:
        """`guessed` says that float64 is only assumed."""
        self._functions, self._guessed, self._support = functions, guessed, support
        self.error: Exception | None = None

    def call(self, call: Call, limit: float) -> Any:
        try:
            answer = numeric(self._answer(self._functions[call.method], call))
        except (AssertionError, Inconclusive, hypothesis.errors.HypothesisException):
            raise  # This is a verdict of the user's own test, and no fault of the function.
        except Exception as error:
            self.error = error
            raise failure(error, call) from None
        if self._guessed and answer.dtype == np.float32:
            raise _InFloat32
        return answer

    @staticmethod
    def _answer(function: Callable[..., Any], call: Call) -> Any:
        if call.method == "sample":
            return function(call.size, np.random.default_rng(call.seeds[0]))
        if call.x is None:
            return function()
        if call.each:
            return [function(x) for x in (call.x.tolist() if call.x.ndim == 1 else call.x.copy())]
        return function(call.x.copy())

    def support(self, implementation: str, params: Params) -> Support:
        return self._support

    def show(self, call: Call) -> str:
        return call.method

    def reproducer(self, claim: Claim, comment: str) -> tuple[str, str]:
        return "python", ""  # The user's test is the reproducer.

    def close(self) -> None:
        pass


def trial_of(subject: Subject, draws: int, *identity: Any) -> Trial:
    """The state for one run of a check, which allows it one statistical verdict.

    The seed follows from `identity`, so an example that Hypothesis replays gets the same draws.
    """
    usual, seed = PROFILES["default"], derived_seed(*identity)
    profile = replace(usual, screen=draws, confirm=max(usual.confirm, 16 * draws))
    return Trial(subject, Budget(verdicts=1), profile, seed)


def conclude(evidence: Iterable[Evidence], strict: bool = False, cause: Exception | None = None) -> None:
    """Raise AssertionError for an error or, if `strict`, for a warning too. If nothing was judged, give up.

    `cause` is the exception that the user's function raised, if any, which is chained to the failure.
    """
    evidence = list(evidence)
    faults = [each for each in evidence if isinstance(each, Fault)]
    if failing := [fault for fault in faults if strict or fault.signature.is_error]:
        fault = max(failing, key=lambda fault: fault.signature.is_error)
        with quietly():
            details = fault.details()
        slip = f" Likely slip: {details.mix_up.rstrip('.')}." if details.mix_up else ""
        chained = cause if fault.signature.kind == "exception" else None
        raise AssertionError(details.message + slip) from chained
    unjudged = [each for each in evidence if isinstance(each, Unjudged)]
    judged = any(isinstance(each, Judged) and each.values for each in evidence)
    if not judged or any(each.voids for each in unjudged):
        give_up(unjudged[-1].detail if unjudged else "rounding the inputs could explain any value")


def hold_to(
    check: str,
    law: Exact,
    functions: Mapping[str, Callable[..., Any]],
    dtype: Any = None,
    strict: bool = False,
    draws: int = 0,
    seed: int = 0,
) -> None:
    """Run one check on some functions at one law. Without a `dtype`, their answers tell which it is."""
    target = Functions(functions, guessed=dtype is None and law.precision.dtype == "float64")
    family, dtype = law.family.__name__, dtype_of(given=dtype or law.precision.dtype)
    implementation = Implementation(
        NAME, family, dict.fromkeys(functions, ""), dtype=dtype, conversion=law.conversion, declared=True
    )
    subject = Subject(target, implementation, family=law.family)
    try:
        case = Case(trial_of(subject, draws, check, family, law.inputs, seed), subject, law.inputs)
    except Invalid:
        give_up(f"the parameters are not valid in {dtype}")
    case.region = "ordinary"  # The test chose these parameters, so a fault is an error even at extreme ones.
    try:
        with quietly():
            evidence = CHECKS[check].evidence(case)
    except _InFloat32:
        evidence = None
    if evidence is None:
        hold_to(check, law, functions, dtype="float32", strict=strict, draws=draws, seed=seed)
    else:
        conclude(evidence, strict, target.error)
