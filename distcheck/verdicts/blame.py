"""Which method is at fault when two of them disagree: the one that the rest speak against.

A reference decides alone. Without one, the other methods vote, and so do the draws. If the vote is even,
both methods are blamed, except that a method which fixes the law outranks a formula for a statistic.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from distcheck.laws.by_form import ByForm
from distcheck.laws.law import Law, Points
from distcheck.model.ledger import Details, Fault, NoVerdict, Signature
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, QUANTILES, TAILS, kin_of, tail_method
from distcheck.results import REGIONS
from distcheck.stats.bounds import chernoff
from distcheck.verdicts.against import against
from distcheck.verdicts.arguments import arguments, in_the_body
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import Mismatch
from distcheck.verdicts.quantile_mismatch import QuantileMismatch

EXCUSED = "a disagreement was within what rounding excuses"
PLAINLY_LIKELIER = 4.0
"""Draws take a side if they are e to this power times as likely under it. That only picks whom to name."""
TOTAL = "total"
"""Stands among the voters for the total of a density, which speaks against it if it is not 1."""
NODES = np.arange(1, 48) / 48
"""A density may be off between the usual points, so it is also checked at these shares of its mass."""


def blamed(case: Case, mismatch: Mismatch) -> Fault:
    """Raises NoVerdict if there is a reference, and it finds none of the methods wrong."""
    method = mismatch.method
    witnesses = [other for other in mismatch.bounds.stated_by if other != method]
    if not mismatch.bounds.stated_by or mismatch.kind == "nan":
        return mismatch.fault()
    if case.reference:
        at = mismatch.ends if isinstance(mismatch, QuantileMismatch) else mismatch.x
        return by_reference(case, [method, *witnesses], mismatch.fault(), at)
    if not witnesses:
        return mismatch.fault()
    witness = witnesses[0]
    polls = (_votes(case, each, witness) for each in _alike(case, mismatch) if witness in POINTWISE)
    for_method, for_witness = next((poll for poll in polls if len(poll[0]) != len(poll[1])), ([], []))
    if len(for_method) > len(for_witness):
        return mismatch.fault(witness, partial(_settled, case, mismatch, witness, for_method))
    if len(for_method) < len(for_witness) or method not in POINTWISE:
        return mismatch.fault()
    return mismatch.fault(details=partial(_unsettled, case, mismatch, witness))


def _alike(case: Case, mismatch: Mismatch) -> Iterator[Mismatch]:
    """The mismatch, and then others of the same two methods in the body, where a vote may be less close."""
    yield mismatch
    if mismatch.law and mismatch.method in POINTWISE and mismatch.region == "ordinary":
        for points in in_the_body(case, mismatch.method):
            for found in against(case, mismatch.method, mismatch.law, points):
                if (
                    isinstance(found, Mismatch)
                    and found.kind != "nan"
                    and found.reading is not mismatch.reading
                ):
                    yield found


def _settled(case: Case, mismatch: Mismatch, witness: str, voters: list[str]) -> Details:
    details, name = mismatch.details(), case.label(witness)
    call = next((call for call in details.claim.calls.values() if call.method == witness), details.call)
    others = " and ".join(case.label(voter) if voter in METHODS else voter for voter in voters)
    return replace(
        details, message=f"{details.message} By its {others}, it is {name} that is wrong.", call=call
    )


def _unsettled(case: Case, mismatch: Mismatch, witness: str) -> Details:
    details = mismatch.details()
    return replace(details, message=f"{details.message} Either of the two may be wrong.", rival=witness)


def by_reference(case: Case, methods: Sequence[str], fault: Fault, at: Any = None) -> Fault:
    """The fault, as one of the first method that the reference shows to be plainly wrong.

    Its reproducer is then the reference's, which is short and needs no other method.
    """
    for method in methods:
        found = [
            each
            for points in _suspect_points(case, method, at)
            for each in against(case, method, case.exact, points)
        ]
        proofs = [each for each in found if isinstance(each, Mismatch) and each.kind != "imprecise"]
        if proof := min(proofs, key=lambda each: each.region != "ordinary", default=None):
            region = max(fault.signature.region, case.within(proof.region), key=REGIONS.index)
            signature = Signature(method, fault.signature.kind, region)
            details = partial(_proved, fault, proof)
            return replace(fault, signature=signature, details=details, parties=tuple(methods))
    raise NoVerdict("inconclusive", EXCUSED)


def _proved(fault: Fault, proof: Mismatch) -> Details:
    details, (seen, truth), claim = fault.details(), proof.truth(), proof.claim()
    message = f"{details.message} By the reference, {proof.name} is wrong: it is {seen}, but {truth}."
    return replace(details, message=message, claim=claim, call=claim.calls["got"])


def _suspect_points(case: Case, method: str, at: Any) -> Iterator[Points | None]:
    yield from (points for points in arguments(case, method) if not points or points.region != "tail")
    if method not in (*DENSITIES, *TAILS) or case.event:
        return
    x = np.ravel([] if at is None else at)
    if method in DENSITIES and case.stated.density:
        x = np.append(x, case.stated.density.mesh.shares_of_mass(NODES))
    if len(x := case.stated.layout.inside(x)):
        yield Points(x, "ordinary", np.zeros(len(x)))


Range = tuple[float, float]


@dataclass(frozen=True)
class Dispute:
    """One value on which two methods disagree, and the range that each of them gives it."""

    method: str
    points: Points | None
    first: Range | None
    """None for a density that does not total 1, and so states no law at all."""
    second: Range | None


def _dispute(case: Case, mismatch: Mismatch, witness: str) -> Dispute:
    """Methods that take points are all asked for the same thing: the smaller tail at the point."""
    bounds, index = mismatch.bounds, mismatch.index
    if isinstance(mismatch, QuantileMismatch):
        quantile, end = mismatch.quantile, mismatch.end
        needed = (0.0, quantile.small) if mismatch.overshoots else (quantile.small, 1.0)
        point = Points(mismatch.ends[[end]], mismatch.region, np.zeros(1))
        return Dispute(tail_method(quantile.upper), point, needed, (bounds.low[end], bounds.high[end]))
    if mismatch.x is None:
        order = (
            None if mismatch.reading.call.x is None else Points(mismatch.reading.x, "ordinary", np.zeros(1))
        )
        return Dispute(
            mismatch.method, order, (mismatch.got, mismatch.got), (bounds.low[index], bounds.high[index])
        )
    point = Points(np.array([mismatch.x], dtype=float), mismatch.region, np.zeros(1))
    tail = tail_method(bool(case.stated.cdf(point.x)[0] > 0.5))

    def says(method: str) -> Range | None:
        law: Law = case.stated.by(method)
        if method == mismatch.method and method in TAILS:  # A second call need not give the same value.
            law = ByForm(case, method, lambda *_: np.array([mismatch.got]), strict=True)
        with contextlib.suppress(NoVerdict):
            found = law.at(tail, point.x, point.region)
            return float(found.low[0]), float(found.high[0])
        return None

    return Dispute(tail, point, says(mismatch.method), says(witness))


def is_contradicted(case: Case, witness: str) -> bool:
    """Whether another method disagrees with this one in the body of the law."""

    def disagrees(method: str) -> bool:
        law = case.stated.without(method) if method in QUANTILES else case.stated.by(witness)
        with contextlib.suppress(NoVerdict):
            found = (
                each for points in in_the_body(case, method) for each in against(case, method, law, points)
            )
            return any(isinstance(each, Mismatch) for each in found)
        return False

    others = [method for method in case.subject.offered(*TAILS, *QUANTILES) if method != witness]
    return case.remembered(("contradicted", witness, case.trial.effort), lambda: any(map(disagrees, others)))


def _votes(case: Case, mismatch: Mismatch, witness: str) -> tuple[list[str], list[str]]:
    """The methods that side with the one that was judged, and those that side with the witness."""
    # Methods that agree imply the same statistics, so their costly votes on a formula can be spared.
    if case.event or (mismatch.method not in POINTWISE and not is_contradicted(case, witness)):
        return [], []
    try:
        dispute = _dispute(case, mismatch, witness)
    except NoVerdict:
        return [], []
    if not (dispute.first and dispute.second):
        return [TOTAL] * (not dispute.second), [TOTAL] * (not dispute.first)
    parties, ranges = (mismatch.method, witness), (dispute.first, dispute.second)
    votes: tuple[dict[str, str], dict[str, str]] = {}, {}
    for voter in case.stated.layout.stating:
        # A slow density would have to be integrated for its vote.
        if voter in parties or (voter in DENSITIES and case.stated.is_slow):
            continue
        with contextlib.suppress(NoVerdict):
            admits = [case.stated.by(voter).admits(dispute.method, dispute.points, *each) for each in ranges]
            # Methods of one kin usually share their code, so a kin has one vote and none for its own.
            if admits[0] != admits[1] and kin_of(voter) != kin_of(parties[admits[1]]):
                votes[admits[1]].setdefault(kin_of(voter), voter)
    if (side := _side_of_the_draws(case, dispute, ranges)) is not None:
        votes[side]["sample"] = "sample"
    return [*votes[0].values()], [*votes[1].values()]


def _side_of_the_draws(case: Case, dispute: Dispute, ranges: tuple[Range, Range]) -> int | None:
    draws = case.stated.layout.pilot() if dispute.method in TAILS else np.zeros(0)
    if not (dispute.points and len(draws)):
        return None
    count = np.count_nonzero((draws > dispute.points.x[0]) == METHODS[dispute.method].upper)
    first, second = (float(chernoff(count, len(draws), *each)) for each in ranges)
    return int(first > second) if abs(first - second) > PLAINLY_LIKELIER else None
