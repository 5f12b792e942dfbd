"""The moments of the draws against those of the law, and against the formulas."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.moments.formulas import borne_out, disproved, formulas_of
from distcheck.checks.moments.means import Component, Moment, confirmed_on_fresh_draws
from distcheck.checks.registry import check, has_marginals
from distcheck.laws.by_density import LOST_MASS, ByDensity
from distcheck.laws.exact import Exact
from distcheck.laws.joint import Cloud
from distcheck.laws.law import Bounds, Law
from distcheck.laws.quadrature import Estimate
from distcheck.model.ledger import Evidence, Judged, NoVerdict, Shown, Unjudged
from distcheck.model.methods import MOMENTS
from distcheck.model.words import short
from distcheck.results import Table
from distcheck.stats.bounds import SUSPICIOUS
from distcheck.table.instance import Reading
from distcheck.table.sampler import Sampler
from distcheck.verdicts.against import against
from distcheck.verdicts.blame import is_contradicted
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import Mismatch

COMPONENTS = 3
"""How many entries of a vector have their moments simulated."""
MOMENT_ERROR = 0.01
"""A mean or a variance that is less certain than this, relative to its scale, cannot judge draws."""


def _known_moments(law: Law) -> dict[str, Estimate]:
    known = {}
    for method, share in (("mean", MOMENT_ERROR), ("variance", MOMENT_ERROR), ("kurtosis", 1)):
        with contextlib.suppress(NoVerdict):
            if isinstance(bounds := law.statistic(method), Bounds):
                value, reach = float(bounds.middle[0]), float(bounds.high[0] - bounds.low[0]) / 2
                if reach <= share * max(abs(value), np.max(bounds.floor)):
                    known[method] = Estimate(value, reach)
    return known


def _law_of_moments(case: Case) -> Law:
    """Mass that an integral of the density missed could lie far out. A table of the cdf is then safer."""
    if case.reference:
        return case.reference
    law = next(case.stated.integrators())
    if isinstance(law, ByDensity) and law.shortfall:
        if not (case.stated.layout.tail or case.stated.layout.quantile):
            raise NoVerdict("inconclusive", LOST_MASS)
        return case.stated.table
    return law


def _components(case: Case) -> Iterator[Component]:
    if not case.event:
        yield Component((), _known_moments(_law_of_moments(case)), case.precision)
        return
    marginals = (view for view in case.exact.reference.spec().views(case.rng) if view.component is not None)
    for view in itertools.islice(marginals, COMPONENTS):
        index = tuple(map(int, np.unravel_index(view.component, case.event)))
        yield Component(index, _known_moments(Exact.of(view.law, case.precision.dtype)), case.precision)


def _testable(case: Case) -> Iterator[Moment]:
    """The means, variances and covariances for which the bound has what it needs."""
    components = [c for c in _components(case) if math.isfinite(c.blur)]
    for component in components:
        yield from component.moments()
    covariance = case.exact.reference.statistic("covariance") if len(components) > 1 else None
    for a, b in itertools.combinations(components, 2):
        if covariance is not None and math.isfinite(a.norm * b.norm):
            index, slack = a.index + b.index, a.blur * b.sd + b.blur * a.sd + a.blur * b.blur
            sd = a.norm * b.norm  # This follows from the Cauchy-Schwarz inequality.
            yield Moment(
                "covariance",
                index,
                f"{a.centred} * {b.centred}",
                covariance[index],
                sd,
                slack + a.coarse * sd,
            )


def _may_be_wrong(case: Case, method: str) -> bool:
    """False if there is a reference and it finds no error in a formula."""
    found = against(case, method, case.reference, None) if case.reference else None
    return found is None or any(
        isinstance(each, Mismatch) and each.fault().signature.is_error for each in found
    )


def _against_the_law(case: Case, sampler: Sampler) -> Iterator[Evidence]:
    """The moments of the draws against those of the expected law, and against the formulas."""
    moments = list(_testable(case))
    if not moments:
        raise NoVerdict("unopposed", "no finite, positive variance is known there")
    count, rows = sampler.screen, []
    tests = [moment.screen(count) for moment in moments]
    for x in sampler.sample(count):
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
        elif tolerance < abs(stated - moment.value) < math.inf and _may_be_wrong(case, moment.method):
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
        if not case.reference and is_contradicted(case, next(case.stated.integrators()).method):
            raise NoVerdict(
                "failed", "its other methods disagree, and draws may follow any of them", voids=True
            )
        yield from confirmed_on_fresh_draws(case, sampler, moment, count, formula)


@check("moments.draws", needs="sample", when=has_marginals, cases=8, thorough=1, draws=True, decisive=True)
def draws_have_the_right_moments(case: Case) -> Iterator[Evidence]:
    """The mean, variance and covariance of the draws match the expected values and the formulas."""
    sampler = Sampler(case)
    if case.reference or case.stated.determines_the_law:
        yield from _against_the_law(case, sampler)
    elif formulas := formulas_of(
        case, [method for method in case.subject.offered(*MOMENTS) if method != "covariance"]
    ):
        x = sampler.first_chunk
        yield from borne_out(case, Cloud(x, np.ones(len(x))), formulas)
        yield from disproved(case, sampler, x, formulas)
    else:
        yield Unjudged("sample", "unopposed", "it has no moments to compare the draws with")
