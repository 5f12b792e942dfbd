"""Chooses the pairs of distributions between which a KL divergence is tried.

`neighbours` pairs a case with other parameters of the same implementation. `with_partner` pairs it with cases
of a partner, which is another class of the same library to which the library offers a divergence. Those cases
come from the sweep, the fixed list of boundaries and round numbers that every check starts with.
"""

import contextlib
import itertools
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from distcheck.catalog import Family
from distcheck.model.calls import Call
from distcheck.model.ledger import Invalid, NoVerdict
from distcheck.search.space import dimension_of
from distcheck.search.sweep import ordinary_sweep
from distcheck.table.subject import Subject
from distcheck.table.trial import Trial
from distcheck.targets.target import Target
from distcheck.verdicts.case import Case

CANDIDATES = 48
"""How many cases are taken from the start of a sweep, which has the values at which supports coincide."""
THOROUGH_PAIRS = 10
"""A thorough case takes this many of a partner's cases of each kind, where any other takes one."""

_OFFERED: WeakKeyDictionary[Target, list[tuple[str, str]]] = WeakKeyDictionary()


def has_formula(subject: Subject) -> bool:
    """Whether the catalog has a formula for KL between two members of this family."""
    return subject.family is not None and subject.family.kl is not Family.kl


def neighbours(case: Case) -> Iterator[tuple[Case, Case]]:
    """Pair a case with itself, and both ways with a near neighbour and with the family's example.

    A brief case gets only the two pairs that start from it. Parameters that are counts stay as they are,
    since few libraries have a divergence between different counts.
    """
    space, point = case.subject.space, case.subject.space.start()
    if len(space.dimensions) > 1:
        point["dim"] = dimension_of(case.params)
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


def _offered_pairs(target: Target) -> list[tuple[str, str]]:
    """The names of each two classes between which a library offers a divergence. It is asked only once."""
    if target not in _OFFERED:
        subjects = [Subject(target, each) for each in target.implementations.values()]
        examples = {s.implementation.name: s.inputs(s.space.exact(s.space.start())) for s in subjects}
        _OFFERED[target] = target.divergences(examples)
    return _OFFERED[target]


def partners(subject: Subject) -> list[Subject]:
    """The classes to which the library offers a divergence from this one, and for which an integral exists.

    That takes a law of single numbers, which is discrete if and only if this one is.
    """
    target, own = subject.target, subject.implementation
    if own.declared or not any("kl" in each.methods for each in target.implementations.values()):
        return []
    others = (target.implementations[second] for first, second in _offered_pairs(target) if first == own.name)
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
    """Whether two cases have the same numbers of trials and of categories, as most libraries require."""
    if all(any(map(np.ndim, each.params.values())) for each in (first, second)):
        return first.support == second.support
    for name, value in first.params.items():
        if name not in second.params:
            continue
        if first.subject.space.is_whole(name):
            if value != second.params[name]:
                return False
        elif np.shape(value) != np.shape(second.params[name]):
            return False
    return True


def _signs(case: Case) -> str:
    return repr([np.sign(value).tolist() for value in case.params.values()])


def with_partner(case: Case, partner: Subject) -> Iterator[tuple[Case, Case]]:
    """Pair a case with one of the partner's whose support contains its own, and with one whose does not.

    A thorough case takes more of each, and also the pairs of the two families whose supports fit most
    tightly.
    """
    others = [other for other in _swept(case.trial, partner) if _share_counts(case, other)]
    # Far from the example one term of a formula dwarfs the rest, so those near it show most.
    others.sort(key=lambda other: max(map(abs, other.position), default=0))
    for inside in (True, False):
        group = [other for other in others if _lies_within(case, other) == inside]
        if case.trial.thorough:
            # A formula often has one branch for each sign of a location.
            by_signs = {_signs(other): other for other in reversed(group)}
            for other in dict.fromkeys([*group[:THOROUGH_PAIRS], *by_signs.values()]):
                yield case, other
        elif group:
            class_name = partner.implementation.name.rpartition(".")[2]
            seed = case.steady_seed(f"divergence.between.{class_name}")
            yield case, group[seed % len(group)]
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
