"""Statistics of a law of vectors with no reference, against its draws or its density.

As for numbers, draws can prove a mean wrong and a variance too small. A covariance is proved wrong by the
variance of a sum or a difference. What they only fail to bear out is left unjudged.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.calling.sampler import CHUNK
from distcheck.compare import moments
from distcheck.compare.case import Case
from distcheck.compare.formulas import CLIP, HEAVY, STANDARD_ERRORS
from distcheck.compare.moments import Component, Moment
from distcheck.evidence.bounds import SUSPICIOUS
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import Estimate
from distcheck.expected.joint import Cloud
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.methods import METHODS
from distcheck.model.source import evaluate
from distcheck.model.words import apart, entry

JUDGED = ("mean", "variance", "std", "covariance", "entropy")
MOST_ENTRIES = 64
"""Of a covariance matrix, those nearest to the diagonal."""


def summed_claim(case: Case, cloud: Cloud, total: str, got: float, expected: float) -> Claim:
    """That a sum over a whole lattice, with points `t` and masses `w`, is nearer to what is expected."""
    method, reach = str(case.joint.density), abs(got - expected) / 2
    steps = {"t": "points", "w": METHODS[method].plain("mass")}
    calls = {"mass": case.call(method, case.typed(cloud.x))}
    return Claim(calls, total, expected - reach, expected + reach, {"points": cloud.x}, steps)


def _entries(case: Case, method: str) -> list[tuple[int, ...]]:
    indices = np.ndindex(case.event * (METHODS[method].event_axes or 0))
    return sorted(indices, key=lambda index: np.ptp(index or 0))[:MOST_ENTRIES]


def _integrand(method: str, index: tuple[int, ...], mean: list[float]) -> str:
    """Over points `t`, with the log density `f`."""
    if method in ("mean", "entropy"):
        return f"t[:, {index[0]}]" if index else "-f"
    return " * ".join(f"(t[:, {i}] - {mean[i]!r})" for i in (index[0], index[-1]))


def _summed_details(
    case: Case, cloud: Cloud, reading: Reading, index: tuple[int, ...], g: str, right: float
) -> Details:
    method, got = reading.call.method, float(reading.got[index])
    power = 2 if method == "std" else 1
    total = (
        f"np.sum(np.where(w > 0, w * ({g.replace('-f', '-np.log(w)')}), 0)) - stated{entry(index)} ** {power}"
    )
    claim = summed_claim(
        case, cloud, total, float(np.nan_to_num(right - got**power, nan=1, posinf=1, neginf=1)), 0
    )
    seen, other = apart(got, right ** (1 / power))
    message = f"{method}{entry(index)} is {seen} {case.where}, but the mass function gives {other}."
    claim = replace(claim, calls={"stated": reading.call, **claim.calls})
    return Details(message, claim, got=got, expected=right ** (1 / power))


def _borne_out(case: Case, cloud: Cloud, reading: Reading) -> Iterator[Evidence]:
    """Agreement within the estimate's own standard error is evidence. Only a whole sum proves more."""
    joint, method = case.joint, reading.call.method
    held = cloud.weights > 0
    x, weights = cloud.x[held], cloud.weights[held] / cloud.weights[held].sum()
    if method == "entropy" and not joint.density:
        raise NoVerdict("unopposed", "there is no density to compare it with")
    if cloud.exact and not abs(cloud.weights.sum() - 1) <= case.precision.wrong:
        raise NoVerdict("failed", "the mass does not total 1")
    logs = joint.log_density(x) if method == "entropy" else None
    mean, wrong, judged = (weights @ x).tolist(), 4 * case.subject.precision_of(method).wrong, 0
    basis = () if joint.density else ("sample",)  # a density, and draws beside one, have sharper checks
    for index in _entries(case, method):
        g = _integrand(method, index, mean)
        values, got = evaluate(g, t=x, f=logs), float(reading.got[index])
        estimate = float(weights @ values)
        squares = (weights * (values - estimate)) ** 2
        gap = abs((got * abs(got) if method == "std" else got) - estimate)
        # The textbook's E[x**2] - E[x]**2 loses digits in proportion to the squared mean.
        size = weights @ np.abs(values) + (
            1 if not index else case.precision.imprecise * np.max(np.square(mean))
        )
        if cloud.exact and not gap <= wrong * size:
            details = functools.partial(_summed_details, case, cloud, reading, index, g, estimate)
            yield Judged(method, basis=basis)
            yield case.fault(method, "inconsistent", details, gap / size)
            return
        if cloud.exact or squares.max() < HEAVY * squares.sum() or (not index and not squares.any()):
            if not gap <= STANDARD_ERRORS * math.sqrt(squares.sum()) + wrong * size:
                source = "the draws give" if joint.has_draws else "the density gives"
                raise NoVerdict(
                    "inconclusive", f"{source} another value, though rare far values could explain that"
                )
            judged += 1
    if not judged:
        raise NoVerdict("unopposed", "only an estimate could judge it, and the tails are too heavy for that")
    yield Judged(method, judged, basis)


def _spread(
    case: Case, reading: Reading, name: str, variable: str, stated: str, mean: float
) -> Iterator[Moment]:
    """Half the squared gap between two draws has the variance as its mean, whatever their centre."""
    precision = case.subject.precision_of(reading.call.method, "std")
    variance = float(evaluate(stated, stated=reading.got))
    if 0 < variance < math.inf:
        source = f"np.minimum((({variable})[0::2] - ({variable})[1::2]) ** 2 / 2, {CLIP * variance!r})"
        slack = 4 * variance * precision.wrong + mean * mean * precision.imprecise
        yield Moment(
            "variance", (), source, variance, math.sqrt(CLIP) * variance, slack, True, 0, name, stated
        )


def _provable(case: Case, formulas: dict[str, Reading], centre: Array) -> Iterator[tuple[Moment, Reading]]:
    """The tests of the means come last, since they lean on the stated variances."""
    bounds = [(high - low) ** 2 / 4 for low, high in case.support.sides]
    for method in ("covariance", "std", "variance"):
        if not (reading := formulas.get(method)):
            continue
        for i in range(len(bounds)):
            stated = {"covariance": f"stated[{i}, {i}]", "std": f"stated[{i}] ** 2"}.get(
                method, f"stated[{i}]"
            )
            for moment in _spread(case, reading, f"variance of entry {i}", f"x[:, {i}]", stated, centre[i]):
                bounds[i] = moment.value
                yield moment, reading
    if reading := formulas.get("covariance"):
        for (i, j), sign in itertools.product(
            [(i, j) for i, j in _entries(case, "covariance") if i < j], "+-"
        ):
            if not 0 < (ratio := reading.got[i, i] / reading.got[j, j]) < math.inf:
                continue
            k = float(f"{math.sqrt(ratio):.2g}")
            stated = f"(stated[{i}, {i}] + {k * k!r} * stated[{j}, {j}] {sign} {2 * k!r} * stated[{i}, {j}])"
            variable, size = f"x[:, {i}] {sign} {k!r} * x[:, {j}]", abs(centre[i]) + k * abs(centre[j])
            # Where the sum is constant, as on a simplex, its stated variance is only rounding.
            size += math.sqrt(abs(reading.got[i, i]) * 8 * case.precision.wrong / case.precision.imprecise)
            for moment in _spread(
                case, reading, f"variance of x[{i}] {sign} {k:g} x[{j}]", variable, stated, size
            ):
                yield moment, reading
    if reading := formulas.get("mean"):
        precision = case.subject.precision_of(*formulas)
        for i, known in enumerate(zip(reading.got.tolist(), bounds, strict=True)):
            mean, variance = (Estimate(value, precision.wrong * abs(value)) for value in known)
            for moment in Component((i,), {"mean": mean, "variance": variance}, precision).moments():
                yield moment, reading


def compare(case: Case) -> Iterator[Evidence]:
    joint, readings = case.joint, [case.statistic(m, refusable=True) for m in case.subject.offered(*JUDGED)]
    formulas = {reading.call.method: reading for reading in readings if reading.answered.all()}
    cloud = joint.cloud(min(joint.sampler.screen, CHUNK) if joint.has_draws else case.trial.profile.screen)
    if not np.nansum(cloud.weights) > 0:
        raise NoVerdict("inconclusive", "the density gave no mass to judge it by")
    for method, reading in formulas.items():
        try:
            yield from _borne_out(case, cloud, reading)
        except NoVerdict as why:
            yield why.of(method)
    if joint.has_draws and not cloud.exact:
        for moment, formula in _provable(case, formulas, np.median(cloud.x, axis=0)):
            screen = moment.test(len(cloud.x))
            screen.add(moment.statistic.evaluator()(cloud.x))
            if screen.suspicion > SUSPICIOUS:
                yield from moments.judge(case, joint.sampler, moment, len(cloud.x), formula)
                return
