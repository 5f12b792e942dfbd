"""Moments as means of statistics of the draws, with what Catoni's bound needs to know of each."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from distcheck.cases import integrals
from distcheck.cases.case import Case
from distcheck.cases.fault import LeftOut
from distcheck.cases.oracle import Oracle
from distcheck.cases.survey import NOT_NORMALIZED
from distcheck.catalog import Undefined
from distcheck.catalog.reference import DENSITIES
from distcheck.evidence.bounds import MeanTest
from distcheck.evidence.precision import DRAW_ULPS, Precision
from distcheck.model.source import column
from distcheck.model.words import entry

PROFILE = ("mean", "variance", "kurtosis")
INTEGRAL_ERROR = 1e-4
CLIP = 25
"""With no kurtosis to go by, squares are clipped at this many variances, which can only lower their mean."""


@dataclass(frozen=True)
class Moment:
    method: str
    index: tuple[int, ...]
    source: str
    """The statistic whose mean is `value`, give or take `slack`, and whose deviation is at most `sd`."""
    value: float
    sd: float
    slack: float
    at_most: bool = False
    """Whether the statistic's mean may be anything from 0 up to `value`."""

    @property
    def name(self) -> str:
        return self.method + entry(self.index)

    def test(self, count: int, value: float | None = None) -> MeanTest:
        value = self.value if value is None else value
        if self.at_most:
            return MeanTest(value / 2, self.sd, self.slack + value / 2, count)
        return MeanTest(value, self.sd, self.slack, count)


class _Component:
    """One entry of the draws. `vague` is the relative uncertainty of its stated moments."""

    def __init__(
        self, index: tuple[int, ...], known: dict[str, float], precision: Precision, vague: float = 0
    ) -> None:
        self.index = index
        self.mean, self.variance, kurtosis = (known.get(method, math.nan) for method in PROFILE)
        self.sd = math.sqrt(self.variance) if 0 < self.variance < math.inf else math.nan
        self.blur = DRAW_ULPS * precision.eps * (abs(self.mean) + self.sd) + vague * self.sd
        """How far rounding moves a draw, as a root mean square."""
        self.norm = self.sd * max(kurtosis + 3, 1) ** 0.25 + self.blur
        """The fourth root of the fourth central moment."""
        self.centred = f"({column('x', index)} - {self.mean!r})"


def _exact(oracle: Oracle) -> dict[str, float]:
    known = {}
    for method in PROFILE:
        try:
            value = oracle.reference.statistic(method)
        except Undefined:
            continue
        if value is not None:
            known[method] = float(value)
    return known


def _integrated(case: Case) -> dict[str, float]:
    if not case.survey.is_normalized:
        raise LeftOut(NOT_NORMALIZED)
    moments = integrals.expectations(integrals.rule(case))
    return {m.method: m.integral.value for m in moments if m.integral.uncertainty < INTEGRAL_ERROR * m.scale}


def _stated(case: Case) -> dict[str, float]:
    known = {m: float(case.statistic(m, refusable=True).got) for m in case.subject.offered(*PROFILE)}
    if "mean" in known and known.get("variance", 0) > 0:  # a bounded support bounds the kurtosis
        farthest = max(known["mean"] - case.support.low, case.support.high - known["mean"])
        known.setdefault("kurtosis", farthest**2 / known["variance"] - 3)
    return known


def is_grounded(case: Case) -> bool:
    """Whether the moments are known from more than the implementation's formulas."""
    return case.has_reference or bool(case.subject.offered(*DENSITIES))


def _components(case: Case) -> Iterator[_Component]:
    precision = case.precision
    if case.event:
        marginals = (
            view for view in case.oracle.reference.spec().views(case.rng) if view.component is not None
        )
        for view in itertools.islice(marginals, integrals.COMPONENTS):
            index = tuple(map(int, np.unravel_index(view.component, case.event)))
            yield _Component(index, _exact(Oracle.of(view.law, precision.dtype)), precision)
    elif case.has_reference:
        yield _Component((), _exact(case.oracle), precision)
    elif is_grounded(case):
        yield _Component((), _integrated(case), precision, INTEGRAL_ERROR)
    else:
        yield _Component((), _stated(case), precision, precision.wrong)


def testable(case: Case) -> Iterator[Moment]:
    """The means, variances and covariances for which the bound has what it needs."""
    # Uniforms of finite resolution misplace a little probability, which moves a mean by this many deviations.
    coarse = 2 * math.sqrt(case.precision.uniform)
    components = [c for c in _components(case) if math.isfinite(c.blur)]
    for c in components:
        yield Moment("mean", c.index, column("x", c.index), c.mean, c.sd + c.blur, c.blur + coarse * c.sd)
        square, moved = f"{c.centred} ** 2", c.blur * (2 * c.sd + c.blur)
        if math.isfinite(c.norm):
            sd = math.sqrt(max(c.norm**4 - c.variance**2, 0)) + moved
            yield Moment("variance", c.index, square, c.variance, sd, moved + coarse * c.norm**2)
        elif not is_grounded(case):
            clipped, sd = (
                f"np.minimum({square}, {CLIP * c.variance!r})",
                math.sqrt(CLIP) * (c.variance + moved),
            )
            yield Moment("variance", c.index, clipped, c.variance, sd, moved, at_most=True)
    covariance = case.oracle.reference.statistic("covariance") if case.event else None
    for a, b in itertools.combinations(components, 2):
        if covariance is not None and math.isfinite(a.norm * b.norm):
            index, slack = a.index + b.index, a.blur * b.sd + b.blur * a.sd + a.blur * b.blur
            sd = a.norm * b.norm  # Cauchy-Schwarz
            yield Moment(
                "covariance", index, f"{a.centred} * {b.centred}", covariance[index], sd, slack + coarse * sd
            )
