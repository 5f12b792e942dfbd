"""Having waited changes nothing: P(X > s + t | X > s) = P(X > t)."""

from collections.abc import Iterator

import numpy as np

from distcheck.calling.subject import Subject
from distcheck.checks.registry import check
from distcheck.compare import survivors
from distcheck.compare.case import Case
from distcheck.compare.identities import agree
from distcheck.diagnose import plots
from distcheck.evidence.precision import Array
from distcheck.model.ledger import Evidence, Shown
from distcheck.model.methods import METHODS, TAILS
from distcheck.model.source import evaluate

WAITS = 8


def _is_memoryless(subject: Subject) -> bool:
    return subject.implementation.memoryless or (
        subject.in_catalog and getattr(subject.family, "memoryless", False)
    )


def _origin(case: Case) -> float:
    """Where the wait starts: the survival function is 1 there."""
    return case.support.low - case.discrete


def _waits(case: Case) -> tuple[Array, Array]:
    """Every pair of some waits, out to three widths of the law."""
    waits = case.expected.bulk.width * np.arange(1, WAITS + 1) * 3 / WAITS
    s, t = np.meshgrid(*[np.unique(np.ceil(waits)) if case.discrete else waits] * 2, indexing="ij")
    return s.ravel(), t.ravel()


@check("memorylessness.survival", needs=[TAILS], when=_is_memoryless, cases=24, overlaps=True)
def waiting_changes_nothing(case: Case) -> Iterator[Evidence]:
    """P(X > s + t | X > s) = P(X > t), by the survival function."""
    method = max((METHODS[name] for name in case.subject.offered(*TAILS)), key=lambda method: method.upper)
    s, t = _waits(case)
    terms = {
        name: case.values(
            method.name, case.precision.snapped(_origin(case) + wait), refusable=True, thin=True
        )
        for name, wait in (("both", s + t), ("first", s), ("second", t))
    }
    both, first, second = (method.tail(name, upper=True) for name in terms)
    yield from agree(case, both, f"{first} * {second}", terms, floor=case.precision.wrong**0.5)
    after = evaluate(f"{both} / {first}", **{name: reading.got for name, reading in terms.items()})
    yield Shown(lambda: plots.survival(f"Survival after a wait, {case.where}", s, t, after))


@check("memorylessness.draws", needs="sample", when=_is_memoryless, cases=8, thorough=1, draws=True)
def survivors_start_afresh(case: Case) -> Iterator[Evidence]:
    """What is left of the draws that outlast a wait is as often above a fresh draw as below it."""
    yield from survivors.compare(case, _origin(case))
