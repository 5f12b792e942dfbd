"""The objects that a test marked with `for_each_implementation` receives.

The code under test may be any library, in another process or another language. An `Implementation` wraps one
of its classes. Calling that with parameters, named as in distcheck's catalog, gives a `Distribution` with the
usual methods, each of which forwards to the library.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from distcheck.domains import Params
from distcheck.errors import UsageError
from distcheck.model.ledger import Fault, Invalid, NoVerdict, Unjudged
from distcheck.model.methods import BY_LABEL, DENSITIES, METHODS, POINTWISE, TAILS
from distcheck.model.profiles import Profile
from distcheck.model.source import as_lists, evaluate
from distcheck.table.sampler import CHUNK, FEWEST, Sampler
from distcheck.table.subject import Subject
from distcheck.table.trial import Budget, Trial
from distcheck.toolkit.exact import ExactLaw
from distcheck.toolkit.functions import give_up, quietly
from distcheck.toolkit.parameters import parameters_in
from distcheck.verdicts.case import Case

__tracebackhide__ = True

FORMS = {
    "logpdf": {"pdf": "np.log(got)"},
    "pdf": {method: METHODS[method].plain("got") for method in DENSITIES},
    "cdf": {method: METHODS[method].tail("got", upper=False) for method in TAILS},
    "sf": {method: METHODS[method].tail("got", upper=True) for method in TAILS},
}
"""For a method that an implementation lacks, NumPy source that works it out from a related one's answer."""


class TargetError(Exception):
    """The implementation raised an exception, which this one describes."""


def source_of(label: str, offered: Iterable[str]) -> tuple[str, str] | None:
    """Which of the offered methods can serve for `label`, and NumPy source that converts its answer `got`."""
    name = BY_LABEL[label].name
    forms = {name: "got"} | {other: form for other, form in FORMS.get(name, {}).items() if other != name}
    return next(((other, form) for other, form in forms.items() if other in offered), None)


@dataclass
class Usage:
    """What a test did with an implementation, for the report."""

    cases: set[str] = field(default_factory=set)
    draws: int = 0
    samples: int = 0
    params: Params = field(default_factory=dict)
    methods: list[str] = field(default_factory=list)
    """The methods that it called, with the latest last."""


class Implementation:
    """One class of the library under test. Call it with the catalog's parameters to get a distribution."""

    def __init__(self, name: str, family: str, connect: Callable[[], Subject], profile: Profile) -> None:
        self.name, self.family = name, family
        """`family` is the name of a conjugate pair if this is an update."""
        self._connect, self._profile, self.usage = connect, profile, Usage()

    def __repr__(self) -> str:
        return self.name

    @property
    def dtype(self) -> str:
        return self._connect().precision.dtype

    def parameters(self, **ranges: Any) -> SearchStrategy[Params]:
        """Its ordinary parameters, within its declared ranges and its dtype, unless `ranges` has others."""
        subject = self._connect()
        return parameters_in(subject.family, subject.space.domains, ranges, self.dtype, extreme=False)

    def __call__(self, **params: Any) -> "Distribution":
        subject = self._connect()
        if params.keys() != subject.space.domains.keys():
            raise UsageError(f"{self.name} has the parameters {', '.join(subject.space.domains)}")
        try:
            case = Case.of(Trial(subject, Budget(0), self._profile, 0), subject, as_lists(params))
        except Invalid:
            give_up("the parameters are not valid for it")
        if case.region != "ordinary" or (case.reference and not case.reference.is_resolved):
            give_up("the parameters are not ordinary ones for it")
        self.usage.params = case.params
        return Distribution(case, self.usage)

    def update(self, prior: Params, data: Any, **known: Any) -> Params:
        """The posterior's parameters, if this is an update."""
        return self(**prior).update(data, known)


class Distribution:
    """An implementation at one set of parameters. A call beyond a documented limit rejects the example."""

    def __init__(self, case: Case, usage: Usage) -> None:
        self._case, self._usage = case, usage

    def __repr__(self) -> str:
        return f"<{self._case.subject.implementation.name} {self._case.where}>"

    @property
    def exact(self) -> ExactLaw:
        """The exact law, at the inputs as the implementation received them."""
        return ExactLaw(self._case.exact)

    def __getattr__(self, label: str) -> Callable[..., Any]:
        """Any density, tail, quantile or statistic, as a function that takes and returns NumPy values."""
        case = self._case
        source = source_of(label, case.subject.methods) if label in BY_LABEL else None
        if not source or METHODS[source[0]].role in ("kl", "grad"):
            raise AttributeError(f"{case.subject.implementation.name} has no {label} that a test can call")
        method, form = source

        def values(x: Any) -> Any:
            points = case.precision.snapped(x)
            shape = points.shape[: points.ndim - len(case.event)]
            return case.values(method, points.reshape(-1, *case.event)).got.reshape(shape)

        def call(*args: Any) -> Any:
            if method in POINTWISE:
                got = self._ask(method, lambda: values(*args))
            else:  # A statistic is not free to raise here. Its only argument is the order of a raw moment.
                got = self._ask(method, lambda: case.statistic(method, False, *args).got)
            with quietly():
                return np.asarray(evaluate(form, got=got), dtype=case.precision.dtype)[()]

        return call

    def sample(self, n: int, rng: np.random.Generator) -> Any:
        def draw() -> Any:
            sampler = Sampler(self._case)
            sampler.affordable(FEWEST)  # This times the sampler, which sets the limit for a large call.
            sizes = [min(CHUNK, n - start) for start in range(0, n, CHUNK)]
            calls = (
                self._case.call("sample", size=size, seeds=(int(rng.integers(2**31)),)) for size in sizes
            )
            return np.concatenate([sampler.take(call) for call in calls])

        x = self._ask("sample", draw)
        self._usage.samples += 1
        self._usage.draws += n
        return x if self._case.discrete else x.astype(self._case.precision.dtype)

    def update(self, data: Any, known: Params) -> Params:
        call = self._case.call("update", np.asarray(data), other=as_lists(known))
        answer = self._ask("update", lambda: self._case.answer(call, shape=None))
        return {name: value[()] for name, value in answer.items()} if isinstance(answer, dict) else answer

    def _ask(self, method: str, ask: Callable[[], Any]) -> Any:
        """Make a call and return its answer.

        A call that fails does not raise by itself, but leaves evidence in the case's log. A fault there fails
        the test, and any other reason for having no answer rejects the example.
        """
        case, answer = self._case, None
        label, called = case.subject.label(method), self._usage.methods
        called[:] = [*(other for other in called if other != label), label]
        try:
            with quietly():
                answer = ask()
        except NoVerdict as why:
            case.log(why.of(method))
        log = case.trial.evidence
        case.trial.logged.clear()
        faults = [each for each in log if isinstance(each, Fault)]
        unjudged = [each for each in log if isinstance(each, Unjudged)]
        if faults and faults[0].signature.kind == "exception":
            raise TargetError(faults[0].details().message)
        if faults or any(each.reason == "failed" for each in unjudged):
            raise AssertionError(faults[0].details().message if faults else f"{method}: {unjudged[0].detail}")
        if unjudged:
            give_up(unjudged[0].detail)
        self._usage.cases.add(case.where)
        return answer
