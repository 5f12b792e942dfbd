"""Tests a moment of the draws as the mean of some statistic, such as (x - mean)^2 for the variance.

The test is Catoni's, which is valid at every sample size and needs only a bound on the statistic's standard
deviation. A `Moment` holds one such statistic with its bounds, and a `Component` works those out from what is
known of the law. draws.py and formulas.py choose the moments to test.
"""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from distcheck.diagnose import plots
from distcheck.laws.quadrature import Estimate
from distcheck.model.ledger import REPRODUCER_LEVEL, Details, Fault, Signature
from distcheck.model.precision import DRAW_ULPS, Precision
from distcheck.model.source import column
from distcheck.model.words import apart, entry
from distcheck.stats.bounds import MeanTest, needed
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.instance import Reading
from distcheck.table.sampler import Sampler
from distcheck.table.statistic import Statistic
from distcheck.verdicts.case import Case

NOT_KNOWN = Estimate(math.nan, 0.0)


@dataclass(frozen=True)
class Moment:
    """A statistic whose mean should be `value`, give or take `slack`, and whose deviation is at most `sd`."""

    method: str
    index: tuple[int, ...]
    """Which entry of a vector's mean, variance or covariance it is. For single numbers it is empty."""
    source: str
    """NumPy source for the statistic, from the draws `x`."""
    value: float
    sd: float
    slack: float

    @property
    def name(self) -> str:
        return self.method + entry(self.index)

    @property
    def statistic(self) -> Statistic:
        return Statistic({"y": self.source})

    def screen(self, count: int) -> MeanTest:
        """A cheaper test, which decides only whether fresh draws are taken."""
        return replace(self.test(count), screens=True)

    def test(self, count: int) -> MeanTest:
        return MeanTest(self.value, self.sd, self.slack, count)


class Component:
    """One entry of the draws, and what is known of its moments."""

    def __init__(self, index: tuple[int, ...], known: dict[str, Estimate], precision: Precision) -> None:
        mean, variance, kurtosis = (
            known.get(method, NOT_KNOWN) for method in ("mean", "variance", "kurtosis")
        )
        self.index, self.mean, self.variance = index, mean.value, variance.value
        self.sd = math.sqrt(self.variance) if 0 < self.variance < math.inf else math.nan
        doubt = mean.uncertainty + variance.uncertainty / self.sd
        self.draw_error = DRAW_ULPS * precision.eps * (abs(self.mean) + self.sd) + doubt
        """How far rounding, and doubt about the moments, move a draw, as a root mean square."""
        self.l4_norm = self.sd * max(kurtosis.value + kurtosis.uncertainty + 3, 1) ** 0.25 + self.draw_error
        """A bound on the fourth root of the fourth central moment. It is NaN if the kurtosis is unknown."""
        self.centred = f"({column('x', index)} - {self.mean!r})"
        """NumPy source for this entry of the draws, less its mean."""
        self.uniform_bias = 2 * math.sqrt(precision.uniform)
        """Uniforms of finite resolution misplace a little probability, which moves a mean by so many sds."""

    @property
    def variance_error(self) -> float:
        """How far `draw_error` can move the variance."""
        return self.draw_error * (2 * self.sd + self.draw_error)

    def moments(self) -> Iterator[Moment]:
        """The mean, if the variance bounds its error, and the variance too, if the kurtosis bounds that."""
        if not math.isfinite(self.draw_error):
            return
        slack = self.draw_error + self.uniform_bias * self.sd
        sd = self.sd + self.draw_error
        yield Moment("mean", self.index, column("x", self.index), value=self.mean, sd=sd, slack=slack)
        if math.isfinite(self.l4_norm):
            fourth = self.l4_norm * self.l4_norm * self.l4_norm * self.l4_norm
            sd = math.sqrt(max(fourth - self.variance * self.variance, 0)) + self.variance_error
            slack = self.variance_error + self.uniform_bias * self.l4_norm * self.l4_norm
            yield Moment(
                "variance", self.index, f"{self.centred} ** 2", value=self.variance, sd=sd, slack=slack
            )


def _details(case: Case, moment: Moment, confirmed: Confirmed, formula: Reading | None) -> Details:
    """The message, and a reproducer that repeats Catoni's test on the same draws."""
    test, observed, expected = confirmed.test, confirmed.test.observed, moment.value
    seen, right = apart(observed, expected)
    centre = repr(expected)
    if formula:  # The reproducer calls the formula, so that it passes once the formula has been mended.
        power = " ** 2" if formula.call.method == "std" else ""
        centre = f"stated{entry(moment.index)}{power}"
    statistic = confirmed.statistic.then(z=f"(y - ({centre})) * {test.step / test.sd!r}")
    sign = "+" if test.upward > test.downward else "-"
    measure = f"np.sum(np.log1p(z * z / 2 {sign} z))"  # This is the sum in Catoni's bound.
    claim = statistic.claim(
        confirmed.call, measure, -math.inf, test.total * test.drift + needed(REPRODUCER_LEVEL)
    )
    if formula:
        claim, truth = replace(claim, calls={**claim.calls, "stated": formula.call}), "its formula gives"
    else:
        truth = "the exact value is" if case.reference else "its other methods give"
    message = f"The {moment.name} of {test.total:,} draws {case.where} is {seen}, but {truth} {right}."
    values = moment.statistic.evaluator()(case.joint.pilot) if case.subject.is_joint else np.zeros(0)
    running = np.cumsum(values) / np.arange(1, len(values) + 1)
    plot = plots.running(f"The {moment.name}", running, expected) if len(values) else None
    return Details(message, claim, got=observed, expected=expected, plot=plot)


def confirmed_on_fresh_draws(
    case: Case, sampler: Sampler, moment: Moment, count: int, formula: Reading | None
) -> Iterator[Fault]:
    """Test a suspect moment on fresh draws. The fault is the sampler's, unless a `formula` gave the value."""
    if formula:
        signature = Signature(formula.call.method, "inconsistent", case.region)
    else:
        signature = Signature("sample", "biased", case.region)
    suspicion = Suspicion(signature, moment.statistic, test=moment.test, first=count)
    if confirmed := put_to_test(sampler, suspicion):
        yield confirmed.fault(functools.partial(_details, case, moment, confirmed, formula))
