"""Checks that invalid parameters are refused. `search/invalid.py` derives them from the domains.

A value on an open end, such as a scale of 0, takes more care. The law may have a limit there, as a
zero-inflated Poisson has at a rate of 0, and code that gives it is right.
"""

import contextlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from distcheck.catalog import Law
from distcheck.checks.consistency.objects import USED, first_uses
from distcheck.checks.registry import check
from distcheck.checks.validation.refusal import BadCall, judge_refusals, reply
from distcheck.domains import Domain, Params, Probability
from distcheck.errors import UsageError
from distcheck.laws.exact import Exact
from distcheck.model.calls import Call, CallFailed
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import DENSITIES, METHODS, TAILS
from distcheck.model.precision import Array
from distcheck.search.invalid import Breach, breaches
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

Uses = Mapping[str, tuple[Call, Array]]

VANISHED = 1e-4
"""Beside an open end, a law is taken to have left the body of the example once its density there, times the
example's width, is below this. One that has a limit keeps a value near 1, and the others fall as a power of
the distance to the end."""
ESCAPED = 0.01
"""The share of the mass that must lie beyond the remotest points for a stated law to count as none."""


def _domains(subject: Subject) -> dict[str, Domain]:
    """The domains that decide which values are valid. A declared range cannot narrow those."""
    if subject.family and subject.implementation.family:
        return subject.family.parameters
    domains = subject.space.domains
    return {name: Probability() if isinstance(each, Probability) else each for name, each in domains.items()}


def _exact_law_vanishes(case: Case, nearly: Params) -> bool:
    """Whether the exact law collapses to a point or escapes to infinity, on the way to an open end."""
    near, x = Exact.of(Law(case.exact.family, nearly), "float64"), case.points[0].x
    if not near.valid:
        return False
    if case.discrete:  # A law of counts that collapses to an end of its support is still one.
        x = np.union1d(x, [end for end in (near.support.low, near.support.high) if math.isfinite(end)])
    remaining = np.count_nonzero(~(np.exp(near.log_density(x)) * case.width < VANISHED))
    # A continuous law may collapse onto one of the points.
    return bool(remaining <= (0 if case.discrete else 1))


def _states_no_law(case: Case, inputs: Params, uses: Uses) -> bool:
    """Whether the code's own answers at these inputs describe no law. Where it is unclear, they may."""
    tail = next((method for method in TAILS if method in uses), None)
    density = next((method for method in DENSITIES if method in uses), None)
    if tail:
        far = math.sqrt(case.precision.largest)
        x = np.array([far] if math.isfinite(case.support.low) else [-far, far])
        got = reply(case, replace(uses[tail][0], inputs=inputs, x=x))
        below = np.zeros(0) if got is None else METHODS[tail].tail_probability(got, upper=False)
        return below.shape == x.shape and bool(np.any(np.abs(below - (x > 0)) > ESCAPED))
    if density:
        call = uses[density][0]
        assert call.x is not None
        least = [case.support.low if math.isfinite(case.support.low) else 0] if case.discrete else []
        got = reply(case, replace(call, inputs=inputs, x=case.typed([*call.x, *least])))
        return got is not None and bool(np.all(got == (-math.inf if METHODS[density].log else 0)))
    return False


def _has_no_limit(case: Case, breach: Breach, inputs: Params, uses: Uses) -> bool:
    """Whether there is no law on an open end. A law of vectors may have a limit on a face of its support."""
    assert breach.nearly is not None
    if case.event:
        return False
    # A user's code has taken on the catalog's domains. A library has its own, and may allow a point mass.
    if case.subject.implementation.family and case.subject.implementation.declared:
        return _exact_law_vanishes(case, breach.nearly)
    with contextlib.suppress(CallFailed):
        return _states_no_law(case, inputs, uses)
    return False


def _is_beyond_limits(case: Case, method: str, params: Params) -> bool:
    """Whether a documented limit covers the parameters, which is how code can accept more than its domain."""
    with contextlib.suppress(UsageError):  # The condition of a limit need not provide for invalid values.
        return any(case.subject.limits_met(method, params))
    return False


def _invalid_inputs(case: Case, uses: Uses) -> Iterator[tuple[Breach, Params]]:
    """Each breach, with the inputs that the implementation gets for it."""
    subject = case.subject
    conversion = subject.implementation.conversion
    for breach in breaches(case.params, _domains(subject)):
        inputs = subject.inputs(breach.params)
        # A conversion may lose the breach, if the library lacks that parameter or takes a function of it.
        converted = [value for name, value in inputs.items() if name in conversion.inputs]
        if conversion.fixes_a_parameter or any(np.isinf(value).any() for value in converted):
            continue
        if breach.nearly is None or _has_no_limit(case, breach, inputs, uses):
            yield breach, inputs


def _validates_parameters(subject: Subject) -> bool:
    return subject.is_distribution and "parameters" in subject.implementation.validates


@check("validation.parameters", needs=[USED], when=_validates_parameters, cases=1)
def invalid_parameters_are_refused(case: Case) -> Iterator[Evidence]:
    """At parameters that its family does not have, every method raises or gives NaN."""
    if not case.is_example:
        return
    uses = first_uses(case)
    invalid = list(_invalid_inputs(case, uses))

    def judge_method(method: str) -> Iterator[Evidence]:
        if not (case.subject.implementation.declared or case.subject.pace.is_quick(method)):
            raise NoVerdict("slow", "it is too slow to be called with each invalid parameter")
        call, valid_answer = uses[method]
        bad_calls = (
            BadCall(
                replace(call, inputs=inputs), breach.reason, valid_answer if breach.may_be_ignored else None
            )
            for breach, inputs in invalid
            if not _is_beyond_limits(case, method, breach.params)
        )
        return judge_refusals(case, bad_calls)

    yield from case.each(uses, judge_method)
