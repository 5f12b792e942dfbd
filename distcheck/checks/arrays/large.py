"""Checks laws with a thousand entries or a million categories, which `catalog/large.py` supplies.

Those sizes lie beyond the ordinary range, so every fault here is in the region "extreme", and is a warning.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.catalog import Law
from distcheck.catalog.large import ENLARGED, SMALL, Large, repeated
from distcheck.checks.registry import check
from distcheck.laws.exact import Exact
from distcheck.laws.law import Bounds
from distcheck.model.calls import Call, CallFailed, OutOfMemory, Stalled
from distcheck.model.ledger import Evidence, Fault, NoVerdict
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.results import Region
from distcheck.stats.histogram import Null
from distcheck.table.instance import Instance
from distcheck.table.pace import TOO_SLOW
from distcheck.table.sampler import Sampler
from distcheck.table.statistic import DRAWS
from distcheck.table.subject import Subject
from distcheck.verdicts.arguments import in_the_body
from distcheck.verdicts.case import Case
from distcheck.verdicts.intervals import interval_test
from distcheck.verdicts.judging import judge, judge_by_law

JUDGED = (*DENSITIES, "entropy", "sample")
POINTS = 2
WANTED_DRAWS = 2**17


class LargeCase(Case):
    """An implementation at a large law. Its `params` stay those of the small one, which a report can show."""

    def __init__(self, small: Case, large: Large) -> None:
        # It has a subject of its own, so that a call which is slow at this size is not taken for slow at all
        # sizes. That subject has no limits, since they would be evaluated at the small parameters.
        subject = Subject(small.subject.target, replace(small.subject.implementation, limits=()))
        subject.takes_arrays = small.subject.takes_arrays
        inputs = repeated(subject.inputs(large.period), large.copies)
        Instance.__init__(self, small.trial, subject, inputs, small.params)
        self.large, self.reference, self.region = large, small.reference, "extreme"
        self.event = large.x.shape[1:]
        if not self.event:
            self.support = replace(small.support, high=SMALL * large.copies - 1)

    @property
    def where(self) -> str:
        return f"with {self.large.words}, made by repeating the law {super().where}"

    def label(self, method: str, x: Any = None) -> str:
        return super().label(method, None if np.ndim(x) else x)

    def report(self, call: Call, failure: CallFailed, region: Region, limit: float = 0) -> NoVerdict:
        """A call may fairly need much time or memory at this size, so that is no fault."""
        if isinstance(failure, Stalled | OutOfMemory):
            return NoVerdict("slow", TOO_SLOW, call.method)
        return super().report(call, failure, region, limit)


def _judge_values(case: LargeCase, method: str) -> Iterator[Evidence]:
    large = case.large
    if method in DENSITIES:
        exact = large.log_density() if METHODS[method].log else np.exp(large.log_density())
        reading = case.values(method, large.x, "extreme")
    else:
        entropy = large.entropy()
        if entropy is None:
            raise NoVerdict("unopposed", "the catalog has no single value for it")
        exact, reading = np.ravel(entropy), case.statistic(method)
    floor = 1.0 if METHODS[method].log or METHODS[method].unitless else 0.0
    yield from judge(case, reading, Bounds(exact, exact, floor))


def _judge_draws(case: LargeCase) -> Iterator[Evidence]:
    dtype, sampler = case.precision.dtype, Sampler(case)
    nulls = [
        Null(view.name, DRAWS.then(v=view.expression), Exact.of(view.law, dtype)) for view in case.large.views
    ]
    yield from interval_test(case, sampler, nulls, sampler.affordable(WANTED_DRAWS))


def _judge_method(small: Case, case: LargeCase, method: str) -> Iterator[Evidence]:
    subject, large = small.subject, case.large
    # A compiled sampler makes thousands of draws at once, and may need a number for each category in each.
    if method == "sample" and (not large.views or subject.implementation.runtime.compiler):
        return
    for limit, _ in subject.limits_met(method, repeated(large.period, large.copies)):
        raise NoVerdict("limit", f"it states a limit: {limit.reason}")
    # Each method is first called at the small law, where it has the time for any one-time set-up.
    if method == "sample":
        Sampler(small).pilot(POINTS)
        yield from _judge_draws(case)
        return
    at_small = list(judge_by_law(small, method, small.exact, in_the_body(small, method)))
    # A fault that shows there too is not one of size, and the checks of accuracy report it.
    if not any(isinstance(each, Fault) for each in at_small):
        yield from _judge_values(case, method)


def _can_be_large(subject: Subject) -> bool:
    """Only in Python is there a short way to write such parameters, for the call and for its reproducer."""
    in_python = subject.implementation.runtime.language == "python"
    return in_python and subject.is_whole_family and getattr(subject.family, "__name__", "") in ENLARGED


@check("arrays.large", needs=[JUDGED], when=_can_be_large, cases=1, draws=True)
def large_laws_are_exact(case: Case) -> Iterator[Evidence]:
    """The density, the entropy and the draws are right with a thousand entries, or a million categories."""
    subject, family = case.subject, case.exact.family
    if not case.is_example:
        return
    small = Case.of(case.trial, subject, subject.space.exact(subject.space.start() | {"dim": SMALL}))
    large = ENLARGED[family.__name__](Law(family, small.params), small.points[0].x[:POINTS])
    large_case = LargeCase(small, large)
    for method in case.offered(*JUDGED):
        try:
            yield from _judge_method(small, large_case, method)
        except NoVerdict as why:
            yield why.of(method, "extreme")
