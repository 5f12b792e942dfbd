"""Checks that having waited changes nothing: P(X > s + t | X > s) = P(X > t).

This holds of the exponential and the geometric distribution, and of code that is declared to be memoryless.
One check tests the identity on the survival function, and the other on the draws.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from distcheck.checks.registry import check
from distcheck.diagnose import plots
from distcheck.laws.law import Bounds, Derivation
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Shown, Signature
from distcheck.model.methods import METHODS, TAILS
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.model.words import short
from distcheck.stats.bounds import ShareTest
from distcheck.stats.confirm import Confirmed, Suspicion, screen_and_confirm
from distcheck.table.instance import Reading
from distcheck.table.sampler import Sampler
from distcheck.table.statistic import Statistic
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import judge
from distcheck.verdicts.mismatch import Wording

WAITS = 8
"""How many lengths of wait are tried for each of s and t."""


def _is_memoryless(subject: Subject) -> bool:
    return subject.implementation.memoryless or (
        subject.in_catalog and getattr(subject.family, "memoryless", False)
    )


def _origin(case: Case) -> float:
    """Where the wait starts, which is the last point at which the survival function is 1."""
    return case.support.low - 1 if case.discrete else case.support.low


def _waits(case: Case) -> tuple[Array, Array]:
    """All pairs (s, t) of evenly spaced waits, the longest of which is three times the law's width."""
    waits = case.law.bulk.width * np.arange(1, WAITS + 1) * 3 / WAITS
    if case.discrete:
        waits = np.unique(np.ceil(waits))
    s, t = np.meshgrid(waits, waits, indexing="ij")
    return s.ravel(), t.ravel()


@check("memorylessness.survival", needs=[TAILS], when=_is_memoryless, cases=24, overlaps=True)
def waiting_changes_nothing(case: Case) -> Iterator[Evidence]:
    """P(X > s + t | X > s) = P(X > t), by the survival function."""
    # An upper tail is preferred. Failing that, the survival function is worked out from the cdf.
    method = max((METHODS[name] for name in case.subject.offered(*TAILS)), key=lambda method: method.upper)
    s, t = _waits(case)
    both, first, second = (
        case.values(method.name, case.precision.snapped(_origin(case) + wait), refusable=True, thin=True)
        for wait in (s + t, s, t)
    )
    # For each name that a reproducer gives to an answer, this is source for the survival probability.
    survival = {name: method.tail(name, upper=True) for name in ("got", "first", "second")}
    past_both, past_s, past_t = (evaluate(survival["got"], got=each.got) for each in (both, first, second))

    # Each of the two factors may be off by the tolerance.
    product, floor = past_s * past_t, case.precision.error_tolerance**0.5
    slack = 2 * case.subject.precision_of(method.name).error_tolerance * np.maximum(np.abs(product), floor)

    def derivation(index: int, _: float) -> Derivation:
        calls = {name: replace(r.call, x=r.x[[index]]) for name, r in (("first", first), ("second", second))}
        return Derivation(f"({survival['first']} * {survival['second']})[0]", calls, float(slack[index]))

    bounds = Bounds(
        low=product - slack,
        high=product + slack,
        floor=floor,
        source="P(X > s) P(X > t) is",
        stated_by=(method.name,),
        derivation=derivation,
    )
    plot = partial(plots.survival, f"Survival after a wait, {case.where}", s, t, past_both / past_s)
    wording = Wording(
        name=lambda i: f"By {method.name}, with s = {short(s[i])} and t = {short(t[i])}, P(X > s + t)",
        source=lambda i: f"{survival['got']}[{i}]",
        plot=plot,
    )
    yield from judge(case, Reading(both.call, past_both, both.answered), bounds, wording=wording)
    yield Shown(plot)


def _details(case: Case, wait: float, confirmed: Confirmed) -> Details:
    share = confirmed.test.count / confirmed.test.total
    message = (
        f"After a wait of {short(wait)} {case.where}, the rest of the wait is longer than a fresh draw "
        f"in {100 * share:.1f}% of {confirmed.test.total:,} pairs, not 50%."
    )
    return Details(message, confirmed.share_claim(), got=share, expected=0.5)


@check("memorylessness.draws", needs="sample", when=_is_memoryless, cases=8, thorough=1, draws=True)
def survivors_start_afresh(case: Case) -> Iterator[Evidence]:
    """What is left of the draws that outlast a wait is as often above a fresh draw as below it."""
    sampler, origin = Sampler(case), _origin(case)
    x = sampler.first_chunk
    shortest_wait = 1.0 if case.discrete else 0.0
    wait = max(float(np.quantile(x, 0.5, method="lower")) - origin, shortest_wait)
    # Draws are taken in pairs. A pair counts if its first draw outlasts the wait, and there is no tie.
    steps = {"rest": f"x[0::2] - {wait!r}", "fresh": "x[1::2]"}
    statistic = Statistic(steps | {"longer": f"(rest > fresh)[(rest > {origin!r}) & (rest != fresh)]"})
    slack = case.precision.sqrt_eps + 1e3 * case.precision.uniform  # Rounded draws may tie, or miss a tie.
    suspicion = Suspicion(
        signature=Signature("sample", "biased", case.region),
        statistic=statistic,
        test=lambda _: ShareTest(0.5 - slack, 0.5 + slack),
        first=len(x),
    )
    if suspicion.screened_on(x).total < len(x) / 100:
        raise NoVerdict("inconclusive", "too few draws outlast a wait there")
    yield Judged("sample")
    if confirmed := screen_and_confirm(sampler, suspicion, x):
        yield confirmed.fault(partial(_details, case, wait, confirmed))
