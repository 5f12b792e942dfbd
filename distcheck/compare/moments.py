"""Moments as means of statistics of the draws, held to Catoni's bound."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.calling.sampler import Sampler, Statistic
from distcheck.compare.blame import is_off
from distcheck.compare.case import Case
from distcheck.compare.verdicts import Confirmed, Suspicion, put_to_test
from distcheck.diagnose import plots
from distcheck.evidence.bounds import SUSPICIOUS, MeanTest, needed
from distcheck.evidence.precision import DRAW_ULPS, Precision
from distcheck.evidence.quadrature import Estimate
from distcheck.expected.exact import Exact
from distcheck.expected.expectations import COMPONENTS
from distcheck.model.ledger import REPRODUCER_LEVEL, Details, Evidence, Judged, NoVerdict, Shown, Signature
from distcheck.model.source import column
from distcheck.model.words import apart, entry, short
from distcheck.results import Table

UNKNOWN = Estimate(math.nan, 0.0)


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

    def test(self, count: int) -> MeanTest:
        if self.clipped:
            return MeanTest(self.value / 2, self.sd, self.slack + self.value / 2, count)
        return MeanTest(self.value, self.sd, self.slack, count)


class Component:
    """One entry of the draws, and what is known of its moments."""

    def __init__(self, index: tuple[int, ...], known: dict[str, Estimate], precision: Precision) -> None:
        mean, variance, kurtosis = (known.get(method, UNKNOWN) for method in ("mean", "variance", "kurtosis"))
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


def _components(case: Case) -> Iterator[Component]:
    if not case.event:
        yield Component((), case.expected.moments(), case.precision)
        return
    marginals = (view for view in case.exact.reference.spec().views(case.rng) if view.component is not None)
    for view in itertools.islice(marginals, COMPONENTS):
        index = tuple(map(int, np.unravel_index(view.component, case.event)))
        yield Component(index, Exact.of(view.law, case.precision.dtype).moments(), case.precision)


def _testable(case: Case) -> Iterator[Moment]:
    """The means, variances and covariances for which the bound has what it needs."""
    components = [c for c in _components(case) if math.isfinite(c.blur)]
    for component in components:
        yield from component.moments()
    covariance = case.exact.reference.statistic("covariance") if len(components) > 1 else None
    for a, b in itertools.combinations(components, 2):
        if covariance is not None and math.isfinite(a.norm * b.norm):
            index, slack = a.index + b.index, a.blur * b.sd + b.blur * a.sd + a.blur * b.blur
            sd = a.norm * b.norm  # Cauchy-Schwarz
            yield Moment(
                "covariance",
                index,
                f"{a.centred} * {b.centred}",
                covariance[index],
                sd,
                slack + a.coarse * sd,
            )


def _details(case: Case, moment: Moment, confirmed: Confirmed, formula: Reading | None) -> Details:
    test, observed = confirmed.test, confirmed.test.observed + moment.origin
    expected = moment.value + moment.origin
    seen, right = apart(observed, expected)
    stated = f"stated{entry(moment.index)}{' ** 2' if formula and formula.call.method == 'std' else ''}"
    centre = f"{moment.stated or stated} - {expected - test.mean!r}" if formula else repr(test.mean)
    statistic = confirmed.statistic.then(z=f"(y - ({centre})) * {test.step / test.sd!r}")
    measure = f"np.sum(np.log1p(z * z / 2 {'+' if test.upward > test.downward else '-'} z))"  # Catoni's sum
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


def judge(
    case: Case, sampler: Sampler, moment: Moment, count: int, formula: Reading | None
) -> Iterator[Evidence]:
    """Test a suspect moment on fresh draws. With a `formula`, which then gave the value, that is at fault."""
    if formula:
        signature = Signature(formula.call.method, "inconsistent", case.region)
    else:
        signature = Signature("sample", "biased", case.region)
    if confirmed := put_to_test(sampler, Suspicion(signature, moment.statistic, moment.test, count)):
        yield confirmed.fault(functools.partial(_details, case, moment, confirmed, formula))


def compare(case: Case, sampler: Sampler) -> Iterator[Evidence]:
    """The moments of the draws against those of the expected law, and against the formulas."""
    moments = list(_testable(case))
    if not moments:
        raise NoVerdict("unopposed", "no finite, positive variance is known there")
    count, rows = sampler.screen, []
    tests = [moment.test(count) for moment in moments]
    for x in sampler.chunks(count):
        for moment, test in zip(moments, tests, strict=True):
            test.add(moment.statistic.evaluator()(x))
    formulas = {
        m: case.statistic(m, refusable=True) for m in case.subject.offered(*{m.method: 0 for m in moments})
    }
    suspects: list[tuple[Moment, Reading | None]] = []
    for moment, test in zip(moments, tests, strict=True):
        yield Judged("sample", int(moment.slack < moment.sd / 10))
        formula = formulas.get(moment.method)
        stated = float(formula.got[moment.index]) if formula else math.nan
        values = (short(value) if value == value else "" for value in (test.observed, stated, moment.value))
        rows.append([moment.name, *values, f"± {short(test.tolerance, 2)}"])
        tolerance = test.tolerance + case.subject.precision_of(moment.method).stated * max(
            abs(moment.value), moment.sd
        )
        if abs(stated - moment.value) <= tolerance:
            yield Judged(moment.method, int(moment.slack < moment.sd / 10))
        if test.suspicion > SUSPICIOUS:
            suspects.append((moment, None))
        elif tolerance < abs(stated - moment.value) < math.inf and (
            not case.reference or is_off(case, moment.method)
        ):
            suspects.append((replace(moment, value=stated), formula))
    columns = [
        "Moment",
        f"{count:,} draws",
        "Formula",
        "Exact" if case.reference else "Expected",
        "Tolerance",
    ]
    yield Shown(lambda: Table(f"Moments {case.where}", columns, rows))
    for moment, formula in suspects[:1]:
        yield from judge(case, sampler, moment, count, formula)
