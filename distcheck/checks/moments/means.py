"""Moments as means of statistics of the draws, held to Catoni's bound."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from distcheck.diagnose import plots
from distcheck.laws.quadrature import Estimate
from distcheck.model.ledger import REPRODUCER_LEVEL, Details, Evidence, Signature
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
    method: str
    index: tuple[int, ...]
    source: str
    """The statistic whose mean is `value`, give or take `slack`, and whose deviation is at most `sd`."""
    value: float
    sd: float
    slack: float
    clipped: bool = False
    """Whether the statistic is cut off above, so that its mean may be anything from 0 up to `value`."""
    origin: float = 0.0
    """Where the statistic is measured from."""
    words: str = ""
    stated: str = ""
    """Source for its value from a formula's, which is `stated`, if it is not simply an entry of that."""

    @property
    def name(self) -> str:
        return self.words or self.method + entry(self.index)

    @property
    def statistic(self) -> Statistic:
        return Statistic({"y": self.source})

    def screen(self, count: int) -> MeanTest:
        return replace(self.test(count), screens=True)

    def test(self, count: int) -> MeanTest:
        if self.clipped:
            return MeanTest(self.value / 2, self.sd, self.slack + self.value / 2, count)
        return MeanTest(self.value, self.sd, self.slack, count)


class Component:
    """One entry of the draws, and what is known of its moments."""

    def __init__(self, index: tuple[int, ...], known: dict[str, Estimate], precision: Precision) -> None:
        mean, variance, kurtosis = (
            known.get(method, NOT_KNOWN) for method in ("mean", "variance", "kurtosis")
        )
        self.index, self.mean, self.variance = index, mean.value, variance.value
        self.sd = math.sqrt(self.variance) if 0 < self.variance < math.inf else math.nan
        vague = mean.uncertainty + variance.uncertainty / self.sd
        self.blur = DRAW_ULPS * precision.eps * (abs(self.mean) + self.sd) + vague
        """How far rounding, and doubt about the moments, move a draw, as a root mean square."""
        self.norm = self.sd * max(kurtosis.value + kurtosis.uncertainty + 3, 1) ** 0.25 + self.blur
        """The fourth root of the fourth central moment."""
        self.centred = f"({column('x', index)} - {self.mean!r})"
        self.coarse = 2 * math.sqrt(precision.uniform)
        """Uniforms of finite resolution misplace a little probability, which moves a mean by so many sds."""

    @property
    def moved(self) -> float:
        """How far the blur moves the variance."""
        return self.blur * (2 * self.sd + self.blur)

    def moments(self) -> Iterator[Moment]:
        if not math.isfinite(self.blur):
            return
        slack = self.blur + self.coarse * self.sd
        yield Moment("mean", self.index, column("x", self.index), self.mean, self.sd + self.blur, slack)
        if math.isfinite(self.norm):
            fourth = self.norm * self.norm * self.norm * self.norm
            sd = math.sqrt(max(fourth - self.variance * self.variance, 0)) + self.moved
            slack = self.moved + self.coarse * self.norm * self.norm
            yield Moment("variance", self.index, f"{self.centred} ** 2", self.variance, sd, slack)


def _details(case: Case, moment: Moment, confirmed: Confirmed, formula: Reading | None) -> Details:
    test, observed = confirmed.test, confirmed.test.observed + moment.origin
    expected = moment.value + moment.origin
    seen, right = apart(observed, expected)
    stated = f"stated{entry(moment.index)}{' ** 2' if formula and formula.call.method == 'std' else ''}"
    centre = f"{moment.stated or stated} - {expected - test.mean!r}" if formula else repr(test.mean)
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
    found = f"at least {seen}" if moment.clipped else seen
    message = f"The {moment.name} of {test.total:,} draws {case.where} is {found}, but {truth} {right}."
    values = moment.statistic.evaluator()(case.joint.pilot) if case.subject.is_joint else np.zeros(0)
    running = np.cumsum(values) / np.arange(1, len(values) + 1)
    plot = plots.running(f"The {moment.name}", running, expected) if len(values) else None
    return Details(message, claim, got=observed, expected=expected, plot=plot)


def confirmed_on_fresh_draws(
    case: Case, sampler: Sampler, moment: Moment, count: int, formula: Reading | None
) -> Iterator[Evidence]:
    """Test a suspect moment on fresh draws. With a `formula`, which then gave the value, that is at fault."""
    if formula:
        signature = Signature(formula.call.method, "inconsistent", case.region)
    else:
        signature = Signature("sample", "biased", case.region)
    if confirmed := put_to_test(sampler, Suspicion(signature, moment.statistic, moment.test, count)):
        yield confirmed.fault(functools.partial(_details, case, moment, confirmed, formula))
