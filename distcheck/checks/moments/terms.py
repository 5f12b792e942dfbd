"""Restates a formula, such as the method `variance`, as the mean of a term that the draws give.

The term of a mean is the draw itself, and that of a variance is half the squared gap between two draws. The
terms of one sample are independent, so formulas.py can test their mean. They are NumPy source over the draws
`x`, so that a reproducer can repeat them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from distcheck.laws.by_integrals import Index, judged_entries
from distcheck.model.methods import METHODS
from distcheck.model.numbers import VACUOUS
from distcheck.model.precision import DRAW_ULPS, Array
from distcheck.model.source import column, evaluate
from distcheck.model.words import entry
from distcheck.table.instance import Reading
from distcheck.table.statistic import Statistic
from distcheck.verdicts.case import Case

FIRST_SAMPLE_ERRORS = 4
"""The mean and the deviation of a first sample are taken to be within this many standard errors."""


@dataclass(frozen=True)
class Term:
    """A function of the draws whose mean is a number that a formula states."""

    formula: Reading
    name: str
    """What a message calls that number."""
    statistic: Statistic
    """Its last step, `term`, gives the values."""
    stated: str
    """NumPy source for the number, from the formula's answer, which is named `stated`."""
    ends: tuple[float, float] = (-math.inf, math.inf)
    """The least and the greatest value that the support allows the term."""
    slack: float = 0.0
    """How far the mean may be from the number, beyond the relative tolerance."""

    @property
    def method(self) -> str:
        return self.formula.call.method

    @property
    def value(self) -> float:
        return float(evaluate(self.stated, stated=self.formula.got))


def ends_of(case: Case, index: Index) -> tuple[float, float]:
    """The ends of the support, for one entry of a draw."""
    support = case.support
    return support.sides[index[0]] if index else (support.low, support.high)


def terms_of(case: Case, formula: Reading, x: Array) -> Iterator[Term]:
    """The terms that judge a formula. The draws x only fix their constants."""
    row = METHODS[formula.call.method]
    for index in judged_entries(formula.got.shape):
        if row.name == "entropy":
            yield from _surprise(case, formula, x)
        elif row.event_axes == 2 and index[0] != index[1]:
            if index[0] < index[1]:
                yield from _covariances(case, formula, index, x)
        elif row.order == 2:
            yield _spread(case, formula, index, x)
        elif row.order > 2:
            yield from _standardized(case, formula, x)
        else:
            yield _power(case, formula, index)


def _power(case: Case, formula: Reading, index: Index) -> Term:
    """The term of a mean or of a raw moment."""
    order = 1 if formula.call.x is None else int(formula.x[0])
    low, high = ends_of(case, index)
    powers = np.array([low, min(max(0, low), high), high], dtype=float) ** order
    name = "mean" + entry(index) if formula.call.x is None else f"moment of order {order}"
    source = " * ".join([column("x", index)] * order)
    ends = float(powers.min()), float(powers.max())
    return Term(formula, name, Statistic({"term": source}), f"stated{entry(index)}", ends)


def _gaps(variable: str) -> str:
    """Source for the differences of disjoint pairs, which do not depend on the centre of the law."""
    return f"(({variable})[0::2] - ({variable})[1::2])"


def _rounding(case: Case, entries: Array) -> float:
    """How far rounding may move a variance or a covariance of some entries of the draws.

    Besides the rounding of the draws, it allows for what the textbook's E[x**2] - E[x]**2 loses, unless that
    leaves no right digit.
    """
    low, middle, high = np.quantile(entries, [0.25, 0.5, 0.75], axis=0)
    size, width = float(np.abs(middle).max()), float(np.max(high - low))
    moved = DRAW_ULPS * case.precision.eps * size
    return moved * (2 * width + moved) + min(size * size * case.precision.sqrt_eps, VACUOUS * width * width)


def _spread(case: Case, formula: Reading, index: Index, x: Array) -> Term:
    """The term of a variance, of a standard deviation, or of the diagonal of a covariance."""
    place, stated = index[:1], f"stated{entry(index)}"
    if METHODS[formula.call.method].root:  # The sign is kept, so that a negative deviation is not excused.
        stated = f"({stated} * np.abs({stated}))"
    low, high = ends_of(case, place)
    return Term(
        formula,
        name=f"variance of entry {place[0]}" if place else "variance",
        statistic=Statistic({"term": f"{_gaps(column('x', place))} ** 2 / 2"}),
        stated=stated,
        ends=(0, (high - low) * (high - low) / 2),
        slack=_rounding(case, x[:, place] if place else x),
    )


def _covariances(case: Case, formula: Reading, index: Index, x: Array) -> Iterator[Term]:
    """The term of a covariance, and those of the variances of x[i] ± k x[j], which are never negative.

    That bound lets a covariance be proved wrong. The factor k gives both entries the same spread.
    """
    (i, j), got = index, formula.got
    ratio = got[i, i] / got[j, j]
    if 0 < ratio < math.inf:
        k = float(f"{math.sqrt(ratio):.2g}")
        # Where the sum is constant, as on a simplex, its stated variance is only rounding.
        rounding = 8 * abs(got[i, i]) * case.subject.precision_of("covariance").error_tolerance
        for sign in "+-":
            stated = f"stated[{i}, {i}] + {k * k!r} * stated[{j}, {j}] {sign} {2 * k!r} * stated[{i}, {j}]"
            yield Term(
                formula,
                name=f"variance of x[{i}] {sign} {k:g} x[{j}]",
                statistic=Statistic({"term": f"{_gaps(f'x[:, {i}] {sign} {k!r} * x[:, {j}]')} ** 2 / 2"}),
                stated=f"({stated})",
                ends=(0, math.inf),
                slack=float(rounding + 4 * _rounding(case, x[:, index] * [1, k])),
            )
    largest = math.prod(high - low for low, high in (ends_of(case, (i,)), ends_of(case, (j,)))) / 2
    yield Term(
        formula,
        name=f"covariance{entry(index)}",
        statistic=Statistic({"term": f"{_gaps(f'x[:, {i}]')} * {_gaps(f'x[:, {j}]')} / 2"}),
        stated=f"stated{entry(index)}",
        ends=(-largest, largest),
        slack=_rounding(case, x[:, index]),
    )


def _standardized(case: Case, formula: Reading, x: Array) -> Iterator[Term]:
    """The term of a skewness or of an excess kurtosis, if the draws x have a spread to standardize by.

    Their mean and deviation are only estimates. The term is the statistic's influence function, in which the
    errors of those cancel to first order. The slack allows for the second order, and for rounding the draws.
    """
    row, mean, deviation = METHODS[formula.call.method], float(x.mean()), float(x.std())
    if not 0 < deviation < math.inf:
        return
    z, order = (x - mean) / deviation, row.order
    for_mean, for_deviation = order * np.mean(z ** (order - 1)), order / 2 * np.mean(z**order)
    source = (
        f"{row.integrand.format(z='z')} - {float(for_mean)!r} * z - {float(for_deviation)!r} * (z * z - 1)"
    )
    drift = FIRST_SAMPLE_ERRORS * math.sqrt(np.mean(z**4) / len(z))
    rounding = DRAW_ULPS * case.precision.eps * abs(mean) / deviation
    slack = float(order * np.mean(np.abs(z) ** order) * (order * drift * drift + rounding))
    steps = {"z": f"(x - {mean!r}) / {deviation!r}", "term": source}
    yield Term(formula, row.name, Statistic(steps), "stated", slack=slack)


def _surprise(case: Case, formula: Reading, x: Array) -> Iterator[Term]:
    """The term of an entropy, which is minus the implementation's own log density.

    There is none if some of the draws x were rounded to an end, since the density at a pole is then far off.
    """
    rows = x.reshape(len(x), -1)
    for ends in np.transpose(case.joint.support.sides):
        reach = np.where(np.isinf(ends), 0, DRAW_ULPS * (case.precision.ulp(ends) + case.precision.tiny))
        if not case.discrete and np.any(np.abs(rows - ends) < reach):
            return
    points = "x.astype(int)" if case.discrete else "x"
    statistic = Statistic({"term": f"-log_density({points})"}, functions=case.joint.functions)
    yield Term(formula, "entropy", statistic, "stated", slack=case.precision.error_tolerance)
