"""Tails and quantiles against the law that the implementation's other methods state."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.compare import quantiles
from distcheck.compare.blame import culprit, tail_gaps
from distcheck.compare.case import Case
from distcheck.diagnose import plots
from distcheck.evidence.precision import Array
from distcheck.expected.density import Density
from distcheck.expected.integrals import DensityRule
from distcheck.expected.stated import NO_LAW, NOT_NORMALIZED
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.methods import METHODS
from distcheck.model.words import apart, entry, short
from distcheck.results import Region

LEAST_INTEGRATED = 1e-15
"""The quadrature spends no work on the digits of a smaller tail."""
PLAINLY_LIKELIER = math.log(1e6)


def _draws_side_with_the_tail(
    density: Density, method: str, x: float, stated: float, integrated: float
) -> bool:
    """Whether pilot draws are plainly nearer to the stated probability. It only picks the method to name."""
    draws = density.own.pilot
    if not len(draws):
        return False
    share = np.mean(draws > x if METHODS[method].upper else draws <= x)
    return bool(abs(share - integrated) > abs(share - stated) + 2 / math.sqrt(len(draws)))


def _tail_details(
    case: Case, density: Density, method: str, index: int, got: Array, integrated: Array
) -> Details:
    grid, row = density.own.grid, METHODS[method]
    x, (seen, right) = grid[index], apart(got[index], integrated[index])
    stated = case.call(method, case.typed([x]))
    cells = (density.mesh.x[:, -1] > x) == row.upper
    rule = DensityRule.over(case, density.method, density.mesh, case.reference, cells)
    return Details(
        f"{row.plain(case.label(method, x)).replace('np.', '')} is {seen} {case.where}, "
        f"but the density totals {right} {'above' if row.upper else 'up to'} there.",
        rule.claim("1", integrated[index], got[index], (stated, row.plain("stated[0]"))),
        stated,
        x,
        got[index],
        integrated[index],
        plots.comparison(
            f"{method} {case.where}", "x", "probability", grid, {"from the density": integrated, method: got}
        ),
    )


def compare_tail(case: Case, method: str) -> Iterator[Evidence]:
    """A tail method against integrals of the density."""
    density, wrong = case.stated.sound_density, case.subject.precision_of(method).wrong
    if not density or not len(density.own.grid):
        raise (
            NoVerdict("inconclusive", NOT_NORMALIZED)
            if case.stated.density
            else NoVerdict("unopposed", NO_LAW)
        )
    got, low, high, gaps = tail_gaps(case, density, method)
    integrated, gross = (low + high) / 2, gaps.max() > wrong
    yield Judged(
        method, int(np.count_nonzero(~np.isnan(got) & (high - low < 100 * wrong))), (density.method,)
    )
    if not gross:  # with a reference, the accuracy check looks into the tails
        deep = (high > LEAST_INTEGRATED) & (gaps > wrong * high) & (not case.reference)
        gaps = np.where(deep, np.minimum(gaps / high, 1), 0)
    index = int(np.argmax(gaps))
    if not gaps[index]:
        return
    if case.reference:
        blamed = culprit(case, [method, density.method], density.own.grid[gaps > wrong / 4])
    elif _draws_side_with_the_tail(density, method, density.own.grid[index], got[index], integrated[index]):
        blamed = density.method
    else:
        blamed = method
    details = functools.partial(_tail_details, case, density, method, index, got, integrated)
    region: Region = "ordinary" if gross else "tail"
    yield case.fault(blamed, "inconsistent", details, gaps[index], region, int(np.sum(gaps > wrong)))


def _quantile_details(
    case: Case, reading: Reading, index: tuple[int, ...], level: float, cdf: float
) -> Details:
    got, tail = float(reading.got[index]), case.stated.own.tail
    q = reading.x[index] if index else None
    # Either method may be the one to mend: the quantile moves the right way, or the cdf comes to agree.
    measure, calls = f"got{entry(index)} {'<' if cdf > level else '>'} seen", {"got": reading.call}
    if tail and math.isfinite(got):
        calls["tail"] = case.call(tail, case.typed([got]))
        stated = METHODS[tail].tail("tail[0]", upper=False)
        measure = f"({measure}) | (np.abs({stated} - {level}) < {abs(cdf - level) / 2})"
    seen, right = apart(cdf, level)
    name = case.label(reading.call.method, q)
    whose = f"by its {case.label(tail)} " if tail and not case.reference else ""
    message = (
        f"{name} is {short(got)} {case.where}, but {whose}the probability up to there is {seen}, not {right}."
    )
    return Details(message, Claim(calls, measure, 1, 1, {"seen": got}), x=q, got=got)


def _draws_side_with_the_quantile(case: Case, x: float, level: float, cdf: float) -> bool:
    """Whether pilot draws are far likelier under the level than under the cdf. It only picks the method."""
    draws = case.stated.own.pilot
    if case.discrete or not len(draws) or not case.support.low < x < case.support.high:
        return False
    counts, cdf = np.array([np.sum(draws <= x), np.sum(draws > x)]), min(max(cdf, 1e-9), 1 - 1e-9)
    return bool(counts @ np.log([level / cdf, (1 - level) / (1 - cdf)]) > PLAINLY_LIKELIER)


def _cdf_bounds(case: Case, method: str, x: Array) -> tuple[str, Array, Array]:
    """Bounds on the cdf from some other method than this one, and which."""
    stated, own = case.stated, case.stated.own
    if not own.tail and stated.sound_density:  # the density bounds the cdf tightly only at its cuts
        density = Density(own, x)
        if density.is_normalized:
            return density.method, *density.tail_bounds(x)
    if not own.tail and own.quantile in (None, method):
        raise NoVerdict("inconclusive", NOT_NORMALIZED) if own.density else NoVerdict("unopposed", NO_LAW)
    return stated.basis[0], *stated.cdf_bounds(x)


def compare_quantiles(case: Case, method: str) -> Iterator[Evidence]:
    """A quantile function, or the median, against the implementation's own cdf at its values."""
    precision = case.subject.precision_of(method)
    q = np.array([0.5]) if method == "median" else quantiles.levels(case)[0].x
    q = q[np.minimum(q, 1 - q) > 100 * precision.imprecise]
    reading = case.statistic(method) if method == "median" else case.values(method, q, thin=True)
    got = np.atleast_1d(reading.got)
    kept = np.flatnonzero(~np.isnan(got))
    if not len(kept):
        return
    levels = 1 - q[kept] if METHODS[method].upper else q[kept]
    ends = np.array(
        [
            quantiles.bracket(case, x, precision.wrong, quantiles.rounds_down(case, method, level))
            for x, level in zip(got[kept], q[kept], strict=True)
        ]
    )
    basis, *bounds = _cdf_bounds(case, method, precision.snapped(ends.ravel()))
    low, high = np.reshape(bounds[0], (-1, 2))[:, 0], np.reshape(bounds[1], (-1, 2))[:, 1]
    gaps = (np.maximum(low - levels, levels - high) - precision.imprecise) / np.minimum(levels, 1 - levels)
    yield Judged(method, int(np.count_nonzero(~np.isnan(gaps))), (basis,))
    broken = np.nan_to_num(gaps) > 2 * precision.wrong
    if broken.any():
        worst = int(np.nanargmax(gaps))
        cdf = float(low[worst] if low[worst] > levels[worst] else high[worst])
        index = (int(kept[worst]),) if reading.got.ndim else ()
        details = functools.partial(_quantile_details, case, reading, index, float(levels[worst]), cdf)
        blamed = culprit(case, [basis, method], got[kept])
        if not case.reference and _draws_side_with_the_quantile(case, got[kept][worst], levels[worst], cdf):
            blamed = basis
        yield case.fault(blamed, "inconsistent", details, gaps[worst], values=int(broken.sum()))
