"""The pairs of laws between which a divergence is tried: of one implementation, and of two in a library."""

import contextlib
import itertools
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from distcheck.catalog import Family
from distcheck.model.calls import Call
from distcheck.model.ledger import Invalid, NoVerdict
from distcheck.search.sweep import ordinary_sweep
from distcheck.table.subject import Subject
from distcheck.table.trial import Trial
from distcheck.targets.target import Target
from distcheck.verdicts.case import Case

CANDIDATES = 48
"""Of each sweep, whose beginning has the boundaries and the round numbers at which supports coincide."""
CLOSE_LOOK = 10


_PAIRS: WeakKeyDictionary[Target, list[tuple[str, str]]] = WeakKeyDictionary()


def has_formula(subject: Subject) -> bool:
    return subject.family is not None and subject.family.kl is not Family.kl


def neighbours(case: Case) -> Iterator[tuple[Case, Case]]:
    """The case with itself, and both ways with a near neighbour and with the example; briefly, one way.

    Counts stay, since few libraries compare across them.
    """
    space, point = case.subject.space, case.subject.space.start()
    if len(space.dimensions) > 1:
        point["dim"] = max(len(value) for value in case.params.values() if isinstance(value, list))
    counts = {name: value for name, value in case.params.items() if space.is_whole(name)}
    near = {name: value if np.ndim(value) else value * 0.999 for name, value in case.params.items()}
    if not case.brief:
        yield case, case
    for params in (near, space.exact(point)):
        with contextlib.suppress(Invalid, NoVerdict):
            other = Case.of(case.trial, case.subject, params | counts)
            other.require("kl")
            if other.inputs != case.inputs:
                yield case, other
                if not case.brief:
                    yield other, case


def call_between(first: Case, second: Case) -> Call:
    against = "" if second.subject is first.subject else second.subject.implementation.name
    return first.call("kl", other=second.inputs, against=against)


def _offered(target: Target) -> list[tuple[str, str]]:
    if target not in _PAIRS:
        subjects = [Subject(target, each) for each in target.implementations.values()]
        examples = {s.implementation.name: s.inputs(s.space.exact(s.space.start())) for s in subjects}
        _PAIRS[target] = target.divergences(examples)
    return _PAIRS[target]


def partners(subject: Subject) -> list[Subject]:
    """Those whose values are numbers of the same kind, since only then is there an integral."""
    target, own = subject.target, subject.implementation
    if own.declared or not any("kl" in each.methods for each in target.implementations.values()):
        return []
    others = (target.implementations[second] for first, second in _offered(target) if first == own.name)
    subjects = (Subject(target, other, audited=False) for other in others)
    return [other for other in subjects if other.is_univariate and other.discrete == subject.discrete]


def _swept(trial: Trial, subject: Subject) -> list[Case]:
    cases = []
    for point in ordinary_sweep(subject.space)[:CANDIDATES]:
        with contextlib.suppress(Invalid, NoVerdict):
            case = Case.of(trial, subject, subject.space.exact(point))
            case.require("kl")
            cases.append(case)
    return cases


def _lies_within(first: Case, second: Case) -> bool:
    return second.support.low <= first.support.low and first.support.high <= second.support.high


def _share_counts(first: Case, second: Case) -> bool:
    """Those of trials and of categories, since few libraries compare across them."""
    if all(any(map(np.ndim, each.params.values())) for each in (first, second)):
        return first.support == second.support
    shared = (
        (name, value, second.params[name]) for name, value in first.params.items() if name in second.params
    )
    return all(
        a == b if first.subject.space.is_whole(n) else np.shape(a) == np.shape(b) for n, a, b in shared
    )


def _signs(case: Case) -> str:
    return repr([np.sign(value).tolist() for value in case.params.values()])


def with_partner(case: Case, partner: Subject) -> Iterator[tuple[Case, Case]]:
    """The case with a law whose support holds its own, and with one whose support does not.

    A close look takes more of them, and the cases of either family whose supports fit most tightly.
    """
    others = [other for other in _swept(case.trial, partner) if _share_counts(case, other)]
    # Far from the example one term of a formula dwarfs the rest, so those near it show most.
    others.sort(key=lambda other: max(map(abs, other.position), default=0))
    for inside in (True, False):
        group = [other for other in others if _lies_within(case, other) == inside]
        if case.trial.thorough:
            # A formula often has one branch for each sign of a location.
            by_signs = {_signs(other): other for other in reversed(group)}
            yield from ((case, other) for other in dict.fromkeys([*group[:CLOSE_LOOK], *by_signs.values()]))
        elif group:
            yield (
                case,
                group[
                    case.steady_seed(f"divergence.between.{partner.implementation.name.rpartition('.')[2]}")
                    % len(group)
                ],
            )
    if case.trial.thorough:
        yield from _tightest(_swept(case.trial, case.subject), others)


def _tightest(firsts: list[Case], seconds: list[Case]) -> list[tuple[Case, Case]]:
    """Of the pairs whose supports nest, the first for each way in which their ends can coincide."""
    found: dict[tuple[bool, bool], tuple[Case, Case]] = {}
    for first, second in itertools.product(firsts, seconds):
        if _lies_within(first, second) and _share_counts(first, second):
            ends = first.support.low == second.support.low, first.support.high == second.support.high
            found.setdefault(ends, (first, second))
    return list(found.values())
