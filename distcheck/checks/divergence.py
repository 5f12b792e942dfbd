"""A library's Kullback-Leibler divergence is the exact one."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.cases.case import Case
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.misses import Miss, misses
from distcheck.cases.subject import Subject
from distcheck.catalog import Family
from distcheck.checks.registry import check
from distcheck.domains import Params
from distcheck.model.calls import Claim
from distcheck.model.words import apart, assignments


def _has_exact_divergence(subject: Subject) -> bool:
    return "kl" in subject.methods and subject.family is not None and subject.family.kl is not Family.kl


def _partners(case: Case) -> Iterator[Params]:
    """The case itself, a near neighbour and the example. Counts stay: few libraries compare across them."""
    space, point = case.subject.space, case.subject.space.start()
    if space.dimensions:
        point["dim"] = max(len(value) for value in case.params.values() if isinstance(value, list))
    counts = {name: value for name, value in case.params.items() if space.is_whole(name)}
    yield case.params
    yield {name: value if np.ndim(value) else value * 0.999 for name, value in case.params.items()} | counts
    yield space.exact(point) | counts


def _details(first: Case, second: Case, got: float, exact: float, miss: Miss) -> Details:
    seen, right = apart(got, exact)
    between = f"from ({assignments(first.params)}) to ({assignments(second.params)})"
    claim = Claim({"got": first.call("kl", other=second.inputs)}, "got", miss.low, miss.high)
    return Details(f"KL {between} is {seen}, but the exact value is {right}.", claim, got=got, expected=exact)


def _compare(first: Case, second: Case) -> Iterator[Fault]:
    exact = first.oracle.reference.kl(second.oracle.reference)
    if math.isnan(exact):
        first.trial.unanswered += 1
        return
    got = first.answer(first.call("kl", other=second.inputs)).reshape(1)
    first.trial.points += 1

    def excuse(_: int) -> float:
        by_first = first.oracle.swing(lambda reference: reference.kl(second.oracle.reference))
        return 0.0 if math.isinf(exact) else float(by_first + second.oracle.swing(first.oracle.reference.kl))

    for miss in misses(first, got, np.array([exact]), excuse, floor=1.0)[0]:
        details = functools.partial(_details, first, second, got[0], exact, miss)
        yield first.fault("kl", miss.kind, details, miss.error, second.region)


@check("divergence", when=_has_exact_divergence, cases=40, extremes=40)
def divergence_is_exact(case: Case) -> Iterator[Fault]:
    """KL is exact: never negative, 0 on itself, and infinite only where the supports differ."""
    for params in _partners(case):
        try:
            other = Case.of(case.trial, case.subject, params)
            other.require("kl")
        except LeftOut:
            continue
        yield from _compare(case, other)
        if other.inputs != case.inputs:
            yield from _compare(other, case)
