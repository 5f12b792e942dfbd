"""Decides which method is at fault when two methods of one implementation disagree.

One of the two was being judged, and the other, its rival, gave the bounds that it missed. If the family has
an exact reference, that decides alone. Otherwise a method is blamed if it shows a flaw of its own that
explains the disagreement. Failing that, the remaining methods vote on the disputed value, and so do the
draws. If the vote is even, a formula for a statistic is blamed before a density, a tail or a quantile
function, and one that ignores a parameter before one that does not. If nothing decides, both are blamed.

Methods that usually share their code, such as `cdf` and `logsf`, are of one kin. They share their faults too,
so a kin has only one vote, and none in favour of its own members.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from distcheck.laws.by_form import ByForm
from distcheck.laws.law import Law, Points
from distcheck.model.ledger import Details, Fault, NoVerdict, Signature
from distcheck.model.methods import (
    DENSITIES,
    FOLLOWING,
    METHODS,
    POINTWISE,
    QUANTILES,
    TAILS,
    kin_of,
    tail_method,
)
from distcheck.results import REGIONS
from distcheck.stats.bounds import chernoff
from distcheck.verdicts.against import against
from distcheck.verdicts.arguments import arguments, in_the_body
from distcheck.verdicts.case import Case
from distcheck.verdicts.flaws import Miss, flaw, ignored_parameter
from distcheck.verdicts.mismatch import Mismatch
from distcheck.verdicts.quantile_mismatch import QuantileMismatch

EXCUSED = "a disagreement was within what rounding excuses"
DISPUTED = "the methods that state its law disagree with each other"
DECISIVE_LOG_RATIO = 4.0
"""The draws vote for a method if the log likelihood ratio in its favour is above this.

The vote only picks which method a finding names, so it cannot cause a false alarm.
"""
TOTAL = "total"
"""The name under which the total of a density votes. It votes against a density that does not total 1."""
NODES = np.arange(1, 48) / 48
"""A density may be off between the usual points, so it is also checked at these shares of its mass."""


Range = tuple[float, float]


class Votes(NamedTuple):
    """The names of the voters on each side."""

    for_method: list[str]
    for_rival: list[str]


class Verdict(NamedTuple):
    """The method that is to blame, and the opening words of a sentence that says why."""

    culprit: str
    grounds: str


def blamed(case: Case, mismatch: Mismatch) -> Fault:
    """The mismatch as a fault of the method that is to blame for it.

    Raises NoVerdict if there is a reference, and it finds none of the methods wrong.
    """
    method = mismatch.method
    rivals = [other for other in mismatch.bounds.stated_by if other != method]
    # No other method can be to blame for NaN, but a reference may know that the moment does not exist.
    is_plain_nan = mismatch.kind == "nan" and (method in POINTWISE or not case.reference)
    if not mismatch.bounds.stated_by or is_plain_nan:
        return mismatch.fault()
    if case.reference:
        at = mismatch.ends if isinstance(mismatch, QuantileMismatch) else mismatch.x
        return by_reference(case, [method, *rivals], mismatch.fault(), at)
    if not rivals:
        return mismatch.fault()
    rival = rivals[0]
    if method in FOLLOWING:
        if is_contradicted(case, rival):
            raise NoVerdict("failed", DISPUTED)
        return mismatch.fault()
    for decide in (_by_a_flaw, _by_vote, _by_an_ignored_parameter):
        # The disagreement stands even if no other value can be had.
        with contextlib.suppress(NoVerdict):
            if rival in POINTWISE and (verdict := decide(case, mismatch, rival)):
                if verdict.culprit == method:
                    return mismatch.fault()
                return mismatch.fault(rival, partial(_details_against_rival, case, mismatch, verdict))
    if method not in POINTWISE:
        return mismatch.fault()
    return mismatch.fault(details=partial(_details_of_a_tie, case, mismatch, rival))


def _by_a_flaw(case: Case, mismatch: Mismatch, rival: str) -> Verdict | None:
    """Blame a method that shows on its own why it is off. That is a proof, so it comes before the vote."""
    if case.event or mismatch.method not in POINTWISE:
        return None
    dispute = _dispute(case, mismatch, rival)
    if not (dispute.points and dispute.by_method and dispute.by_rival):
        return None
    # Each side is taken at the end of its range that is nearest to the other side.
    own = float(np.clip(dispute.by_rival[0], *dispute.by_method))
    other = float(np.clip(own, *dispute.by_rival))
    x, upper = float(dispute.points.x[0]), METHODS[dispute.quantity].upper
    for miss in (Miss(mismatch.method, x, upper, own, other), Miss(rival, x, upper, other, own)):
        if own != other and (words := flaw(case, miss)):
            return Verdict(miss.method, f"Since it {words}")
    return None


def _by_vote(case: Case, mismatch: Mismatch, rival: str) -> Verdict | None:
    """The result of the first vote on a disputed value that does not end in a tie."""
    for disputed in _similar_mismatches(case, mismatch):
        for_method, for_rival = _votes(case, disputed, rival)
        if len(for_method) != len(for_rival):
            winners = max(for_method, for_rival, key=len)
            names = " and ".join(case.label(voter) if voter in METHODS else voter for voter in winners)
            return Verdict(rival if winners is for_method else mismatch.method, f"By its {names}")
    return None


def _by_an_ignored_parameter(case: Case, mismatch: Mismatch, rival: str) -> Verdict | None:
    """Blame a method that has left out a parameter, or that has switched to a limiting law too early."""
    if mismatch.method not in POINTWISE:
        return None
    for method, other in ((mismatch.method, rival), (rival, mismatch.method)):
        if name := ignored_parameter(case, method, other):
            return Verdict(method, f"Since it does not change with {name} there")
    return None


def _similar_mismatches(case: Case, mismatch: Mismatch) -> Iterator[Mismatch]:
    """The mismatch, and then others between the same two methods in the body of the law."""
    yield mismatch
    if not (mismatch.law and mismatch.method in POINTWISE and mismatch.region == "ordinary"):
        return
    for points in in_the_body(case, mismatch.method):
        for found in against(case, mismatch.method, mismatch.law, points):
            if isinstance(found, Mismatch) and found.kind != "nan" and found.reading is not mismatch.reading:
                yield found


def _details_against_rival(case: Case, mismatch: Mismatch, verdict: Verdict) -> Details:
    details, rival = mismatch.details(), verdict.culprit
    call = next((call for call in details.claim.calls.values() if call.method == rival), details.call)
    message = f"{details.message} {verdict.grounds}, it is {case.label(rival)} that is wrong."
    return replace(details, message=message, call=call)


def _details_of_a_tie(case: Case, mismatch: Mismatch, rival: str) -> Details:
    details = mismatch.details()
    return replace(details, message=f"{details.message} Either of the two may be wrong.", rival=rival)


def by_reference(case: Case, methods: Sequence[str], fault: Fault, at: Any = None) -> Fault:
    """Move a fault to the first of the `methods` that the reference shows to be more than imprecise.

    `at` has the points at which the methods disagreed. The reproducer then compares that method with the
    reference, so it is short and needs no other method. Raises NoVerdict if none of them is wrong.
    """
    for method in methods:
        found = [
            each
            for points in _suspect_points(case, method, at)
            for each in against(case, method, case.exact, points)
        ]
        proofs = [each for each in found if isinstance(each, Mismatch) and each.kind != "imprecise"]
        if proofs:
            proof = next((each for each in proofs if each.region == "ordinary"), proofs[0])
            region = max(fault.signature.region, case.within(proof.region), key=REGIONS.index)
            signature = Signature(method, fault.signature.kind, region)
            details = partial(_details_with_proof, fault, proof)
            return replace(fault, signature=signature, details=details, parties=tuple(methods))
    raise NoVerdict("inconclusive", EXCUSED)


def _details_with_proof(fault: Fault, proof: Mismatch) -> Details:
    details, (seen, truth), claim = fault.details(), proof.truth(), proof.claim()
    message = f"{details.message} By the reference, {proof.name} is wrong: it is {seen}, but {truth}."
    return replace(details, message=message, claim=claim, call=claim.calls["got"])


def _suspect_points(case: Case, method: str, at: Any) -> Iterator[Points | None]:
    """Where to compare a method with the reference: at its usual points short of the tails, and at `at`."""
    yield from (points for points in arguments(case, method) if not points or points.region != "tail")
    if method not in (*DENSITIES, *TAILS) or case.event:
        return
    x = np.ravel([] if at is None else at)
    if method in DENSITIES and case.stated.density:
        x = np.append(x, case.stated.density.mesh.shares_of_mass(NODES))
    x = case.stated.layout.inside(x)
    if len(x):
        yield Points(x, "ordinary", np.zeros(len(x)))


@dataclass(frozen=True)
class Dispute:
    """The question that is put to the voters: what is the value of `quantity` at `points`?"""

    quantity: str
    """The name of a tail or of a statistic."""
    points: Points | None
    by_method: Range | None
    """The answer of the judged method. None if it gives none, as a density that does not total 1 does."""
    by_rival: Range | None


def _dispute(case: Case, mismatch: Mismatch, rival: str) -> Dispute:
    """Restate a mismatch as a question that any density, tail or quantile function can answer.

    For a statistic that is its value. For a method that takes points it is the smaller tail at the point.
    """
    bounds, index = mismatch.bounds, mismatch.index
    if isinstance(mismatch, QuantileMismatch):
        quantile, end = mismatch.quantile, mismatch.end
        needed = (0.0, quantile.small) if mismatch.overshoots else (quantile.small, 1.0)
        point = Points(mismatch.ends[[end]], mismatch.region, np.zeros(1))
        return Dispute(tail_method(quantile.upper), point, needed, (bounds.low[end], bounds.high[end]))
    if mismatch.x is None:
        orders, got = mismatch.reading.call.x, mismatch.got
        order = None if orders is None else Points(orders, "ordinary", np.zeros(1))
        return Dispute(mismatch.method, order, (got, got), (bounds.low[index], bounds.high[index]))
    point = Points(np.array([mismatch.x], dtype=float), mismatch.region, np.zeros(1))
    tail = tail_method(upper=bool(case.stated.cdf(point.x)[0] > 0.5))

    def says(method: str) -> Range | None:
        law: Law = case.stated.by(method)
        if method == mismatch.method and method in TAILS:  # A second call need not give the same value.
            law = ByForm(case, method, lambda *_: np.array([mismatch.got]), strict=True)
        with contextlib.suppress(NoVerdict):
            found = law.at(tail, point.x, point.region)
            return float(found.low[0]), float(found.high[0])
        return None

    return Dispute(tail, point, says(mismatch.method), says(rival))


def is_contradicted(case: Case, rival: str) -> bool:
    """Whether another tail or quantile function disagrees with the method `rival` in the body of the law."""

    def disagrees(method: str) -> bool:
        law = case.stated.without(method) if method in QUANTILES else case.stated.by(rival)
        with contextlib.suppress(NoVerdict):
            found = (
                each for points in in_the_body(case, method) for each in against(case, method, law, points)
            )
            return any(isinstance(each, Mismatch) for each in found)
        return False

    others = [method for method in case.subject.offered(*TAILS, *QUANTILES) if method != rival]
    key = "contradicted", rival, case.trial.effort, case.trial.overtime
    return case.remembered(key, lambda: any(map(disagrees, others)))


def _votes(case: Case, mismatch: Mismatch, rival: str) -> Votes:
    """Put one disputed value to the other methods that state the law, and to the draws."""
    method = mismatch.method
    # Methods that agree imply the same statistics, so their costly votes on a formula can be spared.
    if case.event or (method not in POINTWISE and not is_contradicted(case, rival)):
        return Votes([], [])
    try:
        dispute = _dispute(case, mismatch, rival)
    except NoVerdict:
        return Votes([], [])
    if dispute.by_method is None or dispute.by_rival is None:
        return Votes(
            for_method=[TOTAL] if dispute.by_rival is None else [],
            for_rival=[TOTAL] if dispute.by_method is None else [],
        )
    answers = {method: dispute.by_method, rival: dispute.by_rival}
    voters: dict[str, dict[str, str]] = {method: {}, rival: {}}  # For each side, one voter from each kin.
    for voter in case.stated.layout.stating:
        # A slow density would have to be integrated for its vote.
        if voter in answers or (voter in DENSITIES and case.stated.is_slow):
            continue
        side = _side_of_method(case, voter, dispute, answers)
        if side and _kin(case, voter) != _kin(case, side):
            voters[side].setdefault(_kin(case, voter), voter)
    side = _side_of_draws(case, dispute, answers)
    if side:
        voters[side]["sample"] = "sample"
    return Votes(list(voters[method].values()), list(voters[rival].values()))


def _kin(case: Case, method: str) -> str:
    return kin_of("cdf" if method in QUANTILES and case.subject.implementation.inverts_cdf else method)


def _side_of_method(case: Case, voter: str, dispute: Dispute, answers: dict[str, Range]) -> str | None:
    """The side whose answer the voter's own law admits. None if it admits both or neither, or cannot tell."""
    try:
        law = case.stated.by(voter)
        sides = [side for side in answers if law.admits(dispute.quantity, dispute.points, *answers[side])]
    except NoVerdict:
        return None
    return sides[0] if len(sides) == 1 else None


def _side_of_draws(case: Case, dispute: Dispute, answers: dict[str, Range]) -> str | None:
    """The side whose tail probability fits the share of draws in that tail far better, if either does."""
    draws = case.stated.layout.pilot() if dispute.quantity in TAILS else np.zeros(0)
    if not (dispute.points and len(draws)):
        return None
    above = draws > dispute.points.x[0]
    count = np.count_nonzero(above if METHODS[dispute.quantity].upper else ~above)
    # Chernoff's exponent is the log likelihood ratio of the observed share against an answer.
    misfit = {side: float(chernoff(count, len(draws), *answer)) for side, answer in answers.items()}
    method, rival = answers
    if abs(misfit[method] - misfit[rival]) > DECISIVE_LOG_RATIO:
        return rival if misfit[method] > misfit[rival] else method
    return None
