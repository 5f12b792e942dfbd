"""Checks the cdf of a law of vectors, which is the probability that no entry exceeds that of the point.

Adding and subtracting its values at the corners of a box gives the probability of that box. That must not be
negative, and in few dimensions it is compared with an integral of the density. The draws judge the values
themselves, in any dimension.
"""

import contextlib
import functools
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from distcheck.checks.registry import check, share_for_own_code
from distcheck.laws.quadrature import SAFETY, Estimate, clenshaw_curtis
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Signature
from distcheck.model.precision import Array
from distcheck.model.words import apart, exactly, short
from distcheck.results import Region
from distcheck.stats.bounds import ShareTest, chernoff
from distcheck.stats.confirm import Confirmed, Suspicion, screen_and_confirm
from distcheck.table.sampler import Sampler
from distcheck.table.statistic import Statistic
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

POINTS = 12
TAIL_LEVELS = (0.003, 0.02, 0.98, 0.997)
"""Some points have one entry at each of these levels of its marginal, since a fault may lie in one tail."""
DIGITS = 3
"""Entries are rounded to so many digits where that barely moves them, to keep messages short."""
BOXES = 3
MOST_CORNERED, MOST_INTEGRATED = 5, 3
"""The most dimensions in which the corners of a box are tried, and in which a density is integrated."""
ORDERS = (12, 6)
"""The orders of the rule of integration along each side, and of the one that estimates its error."""
SMOOTH = 1e-3
"""If the two rules differ by more than this share, the density has a jump or a peak in the box."""
UNKNOWN_REACH = 5.0
"""With no density and no sampler, points lie within this distance of 0 or of an end of the support."""


def _has_a_joint_cdf(subject: Subject) -> bool:
    return subject.is_distribution and subject.is_vector and "cdf" in subject.methods


def _typical_points(case: Case) -> Array:
    """Rows whose entries show where each marginal lies."""
    if "sample" in case.subject.methods:
        with contextlib.suppress(NoVerdict):
            return case.joint.pilot
    if case.reference or case.joint.density:
        with contextlib.suppress(NoVerdict):
            return case.points[0].x
    sides = case.support.sides or [(-np.inf, np.inf)] * case.event[0]
    low, high = np.transpose(sides)
    low = np.where(np.isinf(low), np.minimum(high, 0) - UNKNOWN_REACH, low)
    high = np.where(np.isinf(high), np.maximum(low, 0) + UNKNOWN_REACH, high)
    return np.asarray(np.linspace(low, high, 101)[1:-1])


def _at_levels(case: Case, typical: Array, levels: Array) -> Array:
    """The points whose entries lie at these levels of their marginals."""
    x = np.transpose([np.quantile(typical[:, i], levels[:, i]) for i in range(typical.shape[1])])
    if case.discrete:
        return np.asarray(np.floor(x))
    short_form = np.reshape([float(f"{entry:.{DIGITS}g}") for entry in x.flat], x.shape)
    is_near = np.abs(short_form - x) < 10.0 ** (1 - DIGITS) * np.ptp(typical, axis=0)
    is_inner = (short_form > typical.min(axis=0)) & (short_form < typical.max(axis=0))
    return case.precision.snapped(np.where(is_near & is_inner, short_form, x))


class Box(NamedTuple):
    low: Array
    high: Array

    @property
    def corners(self) -> tuple[Array, Array]:
        """Its corners, and the sign with which the cdf at each enters its probability."""
        is_low = np.array([*itertools.product((False, True), repeat=len(self.low))])
        return np.where(is_low, self.low, self.high), (-1.0) ** is_low.sum(axis=1)


def _integral(case: Case, box: Box) -> Estimate | None:
    """The mass of the density in a box, or None where there is none that can be integrated."""
    if case.discrete or len(box.low) > MOST_INTEGRATED or not (case.reference or case.joint.density):
        return None
    dimension = len(box.low)
    (nodes, weights), (_, coarse_weights) = map(clenshaw_curtis, ORDERS)
    x = box.low + (box.high - box.low) * np.array([*itertools.product(nodes, repeat=dimension)])
    if not case.contains(x, 0).all():
        return None
    logs = case.exact.log_density(x) if case.reference else case.joint.log_density(x)
    fine = np.exp(logs).reshape((len(nodes),) * dimension) * np.prod(box.high - box.low)
    coarse = fine[(slice(None, None, 2),) * dimension]
    for _ in range(dimension):
        fine, coarse = fine @ weights, coarse @ coarse_weights
    gap = abs(float(fine - coarse))
    return Estimate(float(fine), SAFETY * gap) if gap < SMOOTH * fine else None


def _box_details(case: Case, box: Box, call: Call, got: float, allowed: tuple[float, float]) -> Details:
    expected = None if np.isinf(allowed[1]) else allowed[0] / 2 + allowed[1] / 2
    rival = None if case.reference or expected is None else case.joint.density
    if expected is None:
        seen, truth = short(got), "no probability is negative"
    else:
        seen, right = apart(got, expected)
        truth = f"the integral of its {case.label(rival)} gives" if rival else "the exact value is"
        truth = f"{truth} {right}"
    where = f"from {exactly(box.low)} to {exactly(box.high)}"
    message = f"cdf gives the box {where} a probability of {seen} {case.where}, but {truth}."
    message += " Either of the two may be wrong." if rival else ""
    claim = Claim({"got": call}, f"np.dot(got, {box.corners[1].tolist()})", *allowed)
    return Details(message, claim, got=got, expected=expected, rival=rival)


def _by_boxes(case: Case, typical: Array, rng: np.random.Generator) -> Iterator[Evidence]:
    dimension, precision = typical.shape[1], case.subject.precision_of("cdf")
    lows = _at_levels(case, typical, rng.uniform(0.1, 0.4, (BOXES, dimension)))
    highs = _at_levels(case, typical, rng.uniform(0.6, 0.9, (BOXES, dimension)))
    faults = []
    for box in map(Box, lows, highs):
        corners, signs = box.corners
        reading = case.values("cdf", corners, refusable=not case.contains(corners, 0).all())
        got, integral = float(reading.got @ signs), _integral(case, box)
        if np.isnan(got):
            continue
        reach = precision.error_tolerance * float(np.abs(reading.got).sum())
        allowed = -reach, np.inf
        if integral:
            reach += integral.uncertainty + precision.error_tolerance * integral.value
            allowed = integral.value - reach, integral.value + reach
            yield Judged("cdf")
        miss = max(allowed[0] - got, got - allowed[1])
        if miss > 0:
            # A cdf of vectors is often a randomized integral, so a slight miss is only a warning.
            region: Region = "ordinary" if miss > precision.gross_error else "tail"
            details = functools.partial(_box_details, case, box, reading.call, got, allowed)
            faults.append(
                case.fault("cdf", "wrong" if case.reference else "inconsistent", details, miss, region)
            )
            if not integral:
                yield faults.pop()
    if len(faults) > 1:  # The two rules can agree by chance across a jump of the density, but not twice.
        yield from faults


def _draws_details(case: Case, x: Array, got: float, confirmed: Confirmed) -> Details:
    test, claim = confirmed.test, confirmed.share_claim()
    share = test.count / test.total
    message = (
        f"{case.label('cdf', x)} is {short(got)} {case.where}, but {short(100 * share, 3)}% of "
        f"{test.total:,} draws are at most that point in every entry. Either of the two may be wrong."
    )
    # The reproducer calls the cdf too, so that it passes once either method is mended.
    call = case.call("cdf", x[None])
    measure = f"{claim.measure} - got[0]"
    claim = replace(
        claim, calls={"got": call, **claim.calls}, measure=measure, low=claim.low - got, high=claim.high - got
    )
    return Details(message, claim, call, x=x, got=got, expected=share, rival="sample")


def _by_draws(case: Case, x: Array, got: Array) -> Iterator[Evidence]:
    sampler, reach = Sampler(case), case.subject.precision_of("cdf").gross_error / SAFETY
    draws = sampler.first_chunk
    counts = np.array([np.count_nonzero((draws <= point).all(axis=1)) for point in x])
    worst = int(np.argmax(chernoff(counts, len(draws), got - reach, got + reach)))
    value = float(got[worst])
    suspicion = Suspicion(
        Signature("cdf", "inconsistent", case.region),
        Statistic({"below": f"(x <= {x[worst].tolist()}).all(axis=1)"}),
        test=lambda _: ShareTest(value - reach, value + reach),
        first=len(draws),
    )
    yield Judged("cdf", len(x), stated_by=("sample",))
    if confirmed := screen_and_confirm(sampler, suspicion, draws):
        yield confirmed.fault(functools.partial(_draws_details, case, x[worst], value, confirmed))


@check(
    "consistency.joint_cdf",
    when=_has_a_joint_cdf,
    cases=8,
    draws=True,
    decisive=True,
    screens=share_for_own_code,
)
def joint_cdf_is_the_probability_below(case: Case) -> Iterator[Evidence]:
    """The cdf of vectors is a probability, and agrees with the density on boxes and with the draws."""
    if len(case.event) != 1:
        return
    try:
        rng, typical = np.random.default_rng(case.steady_seed("joint_cdf")), _typical_points(case)
        dimension, tolerance = typical.shape[1], case.subject.precision_of("cdf").error_tolerance
        # Under independence, the cdf at such levels does not shrink as the dimension grows.
        levels = rng.uniform(0.1, 1, (POINTS, dimension)) ** (2 / max(dimension, 2))
        levels[range(len(TAIL_LEVELS)), rng.integers(dimension, size=len(TAIL_LEVELS))] = TAIL_LEVELS
        levels[-2:] = [[TAIL_LEVELS[1] ** (2 / max(dimension, 2))], [TAIL_LEVELS[2]]]
        x = _at_levels(case, typical, levels)
        reading = case.values("cdf", x, refusable=not case.contains(x, 0).all())
        impossible = case.expect(reading, -tolerance, 1 + tolerance, "a probability lies between 0 and 1")
        yield from (each for each in impossible if not isinstance(each, Judged))
        possible = (reading.got >= 0) & (reading.got <= 1)
        if "sample" in case.subject.methods and possible.any():
            yield from _by_draws(case, x[possible], reading.got[possible])
        if dimension <= MOST_CORNERED:
            yield from _by_boxes(case, typical, rng)
    except NoVerdict as why:
        yield why.of("cdf")
