"""Checks the mean, the variance and the covariance of the draws.

Their expected values come from the exact reference, or else from integrals of the implementation's own
density or cdf. The formulas, which are its methods `mean`, `variance` and so on, are compared with the draws
too. A formula that no integral can judge gets the weaker tests of formulas.py.
"""

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.moments.formulas import by_draws, formulas_of
from distcheck.checks.moments.integrals import INTEGRALS, is_left_open
from distcheck.checks.moments.means import Component, Moment, confirmed_on_fresh_draws
from distcheck.checks.registry import COSTLY, check, has_marginals
from distcheck.laws.by_density import LOST_MASS, ByDensity
from distcheck.laws.exact import Exact
from distcheck.laws.law import Bounds, Law
from distcheck.laws.quadrature import Estimate
from distcheck.model.ledger import Evidence, Judged, NoVerdict, Shown, Unjudged
from distcheck.model.methods import POINTWISE
from distcheck.model.words import short
from distcheck.results import Table
from distcheck.stats.bounds import SUSPICIOUS
from distcheck.table.instance import Reading
from distcheck.table.sampler import Sampler
from distcheck.table.subject import Subject
from distcheck.verdicts.against import against
from distcheck.verdicts.blame import is_contradicted
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import Mismatch

COMPONENTS = 3
"""How many entries of a vector have their moments simulated."""
MOMENT_ERROR = 0.01
"""A mean or a variance that is less certain than this, relative to its scale, cannot judge draws."""


def _known_moments(law: Law) -> dict[str, Estimate]:
    """The moments that a law gives precisely enough. The kurtosis only bounds an error, so may be rough."""
    known = {}
    for method, share in (("mean", MOMENT_ERROR), ("variance", MOMENT_ERROR), ("kurtosis", 1)):
        with contextlib.suppress(NoVerdict):
            bounds = law.statistic(method)
            if isinstance(bounds, Bounds):
                value, uncertainty = float(bounds.middle[0]), float(bounds.high[0] - bounds.low[0]) / 2
                if uncertainty <= share * max(abs(value), np.max(bounds.floor)):
                    known[method] = Estimate(value, uncertainty)
    return known


def _law_of_moments(case: Case) -> Law:
    """The law that gives the expected moments.

    Mass that an integral of the density missed could lie far out. A table of the cdf is then safer.
    """
    if case.reference:
        return case.reference
    law = next(case.stated.integrators())
    if isinstance(law, ByDensity) and law.shortfall:
        if not (case.stated.layout.tail or case.stated.layout.quantile):
            raise NoVerdict("inconclusive", LOST_MASS)
        return case.stated.table
    return law


def _components(case: Case) -> Iterator[Component]:
    """The draws themselves if they are single numbers, and otherwise their first few entries."""
    if not case.event:
        yield Component((), _known_moments(_law_of_moments(case)), case.precision)
        return
    marginals = (view for view in case.exact.reference.spec().views(case.rng) if view.component is not None)
    for view in itertools.islice(marginals, COMPONENTS):
        index = tuple(map(int, np.unravel_index(view.component, case.event)))
        yield Component(index, _known_moments(Exact.of(view.law, case.precision.dtype)), case.precision)


def _testable(case: Case) -> Iterator[Moment]:
    """The means, variances and covariances that can be tested, since their sampling error has a bound."""
    components = [c for c in _components(case) if math.isfinite(c.draw_error)]
    for component in components:
        yield from component.moments()
    covariance = case.exact.reference.statistic("covariance") if len(components) > 1 else None
    for a, b in itertools.combinations(components, 2):
        if covariance is not None and math.isfinite(a.l4_norm * b.l4_norm):
            index = a.index + b.index
            slack = a.draw_error * b.sd + b.draw_error * a.sd + a.draw_error * b.draw_error
            sd = a.l4_norm * b.l4_norm  # This follows from the Cauchy-Schwarz inequality.
            yield Moment(
                method="covariance",
                index=index,
                source=f"{a.centred} * {b.centred}",
                value=covariance[index],
                sd=sd,
                slack=slack + a.uniform_bias * sd,
            )


def _may_be_wrong(case: Case, method: str) -> bool:
    """Whether a formula may be wrong, which it cannot be if an exact reference finds no error in it."""
    found = against(case, method, case.reference, None) if case.reference else None
    return found is None or any(
        isinstance(each, Mismatch) and each.fault().signature.is_error for each in found
    )


def _against_the_law(case: Case, sampler: Sampler) -> Iterator[Evidence]:
    """Compare the moments of the draws with the law's and the formulas', and retest the first suspect."""
    moments = list(_testable(case))
    if not moments:
        raise NoVerdict("unopposed", "no finite, positive variance is known there")
    count, rows = sampler.screen, []
    tests = [moment.screen(count) for moment in moments]
    for x in sampler.sample(count):
        for moment, test in zip(moments, tests, strict=True):
            test.add(moment.statistic.evaluator()(x))
    methods = case.subject.offered(*dict.fromkeys(moment.method for moment in moments))
    formulas = {method: case.statistic(method, refusable=True) for method in methods}

    # Each suspect comes with the formula that would be at fault, or with None for the sampler.
    suspects: list[tuple[Moment, Reading | None]] = []
    for moment, test in zip(moments, tests, strict=True):
        values_judged = 1 if moment.slack < moment.sd / 10 else 0  # With more slack, agreement shows little.
        yield Judged("sample", values_judged)
        formula = formulas.get(moment.method)
        stated = float(formula.got[moment.index]) if formula else math.nan
        cells = ("" if math.isnan(value) else short(value) for value in (test.observed, stated, moment.value))
        rows.append([moment.name, *cells, f"± {short(test.tolerance, 2)}"])
        declared_error = case.subject.precision_of(moment.method).stated
        tolerance = test.tolerance + declared_error * max(abs(moment.value), moment.sd)
        if abs(stated - moment.value) <= tolerance:
            yield Judged(moment.method, values_judged)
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

    if not suspects:
        return
    if not case.reference and is_contradicted(case, next(case.stated.integrators()).method):
        raise NoVerdict("failed", "its other methods disagree, and draws may follow any of them", voids=True)
    moment, formula = suspects[0]
    yield from confirmed_on_fresh_draws(case, sampler, moment, count, formula)


def _share_of_cover(subject: Subject) -> float:
    """The draws cover the range wherever they may be the only judge of a formula.

    A library's many families are spared that if they state a density or a cdf, whose integrals seldom fail.
    """
    may_be_needed = subject.implementation.declared or not subject.stating(*POINTWISE)
    return COSTLY if subject.family is None and may_be_needed and subject.offered(*INTEGRALS) else 0


@check(
    "moments.draws",
    needs="sample",
    when=has_marginals,
    cases=8,
    thorough=1,
    draws=True,
    decisive=True,
    screens=_share_of_cover,
)
def draws_have_the_right_moments(case: Case) -> Iterator[Evidence]:
    """The mean, variance and covariance of the draws match the expected values and the formulas."""
    sampler, formulas = Sampler(case), []
    if not case.reference:
        methods = [method for method in case.subject.offered(*INTEGRALS) if method != "covariance"]
        formulas = [formula for formula in formulas_of(case, methods) if is_left_open(case, formula)]
    if formulas:
        yield from by_draws(case, sampler.first_chunk, formulas)
    if not (case.reference or case.stated.determines_the_law):
        if not formulas:
            yield Unjudged("sample", "unopposed", "it has no moments to compare the draws with")
    elif not case.brief:  # At the other cases, the test of the whole law sees as much.
        yield from _against_the_law(case, sampler)
