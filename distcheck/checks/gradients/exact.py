"""Checks derivatives from automatic differentiation against the exact ones, for families of the catalog.

Each check names a `Quantity` to differentiate, and the points at which to do so, grouped by region:
"ordinary" for the body of the law and "tail" for the rest. quantity.py makes the calls and compares.
"""

import functools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from distcheck.catalog import derivatives
from distcheck.catalog.derivatives import Variable
from distcheck.catalog.reference import Reference
from distcheck.checks.divergence.pairs import has_formula, neighbours
from distcheck.checks.gradients.inherited import own_faults_first
from distcheck.checks.gradients.quantity import Quantity, by_each_input
from distcheck.checks.registry import COSTLY, check
from distcheck.model.ledger import Evidence
from distcheck.model.precision import Array
from distcheck.results import Region
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

NEAR, FAR = 6, 6
"""How many points are taken from the centre of a law, and from the rest of it."""
LEVELS = (0.5, 0.25, 0.9, 0.01)
MOST_DECADES = 8
"""Compiled code has its cdf differentiated only within this many decades of the family's example parameters.

Further out, the series for a tail may never end, and a hang costs the process all that it has compiled.
"""


def _has_exact_gradients(subject: Subject) -> bool:
    return subject.in_catalog and "grad" in subject.methods


def _differentiates(method: str, has_exact: Callable[[Subject], bool]) -> Callable[[Subject], bool]:
    """A check's `when`: the method has gradients, and `has_exact` says that the catalog knows them."""
    return lambda subject: _has_exact_gradients(subject) and method in subject.methods and has_exact(subject)


def _far_points(case: Case, method: str) -> Array:
    """A few points beyond the centre, out to the farthest, and any end at which the density is positive."""
    body, tails = case.points
    rest = np.sort(np.append(body.x[NEAR:], tails.x))
    x: Array = rest[~case.precision.is_near_float_limits(rest)]  # There any product may overflow.
    x = x[np.unique(np.linspace(0, len(x) - 1, min(FAR, len(x))).astype(int))]
    if method != "logpdf" or case.discrete:
        return np.asarray(x)
    ends = np.array(
        [end for end in (case.support.low, case.support.high) if abs(end) < case.precision.largest]
    )
    ends = ends[(ends == case.precision.snapped(ends)) & np.isfinite(case.exact.log_density(ends))]
    if len(ends):  # An end counts only if the implementation too takes it to be inside the support.
        x = np.append(x, ends[np.isfinite(case.values(method, ends, "tail", refusable=True).got)])
    return x


def _of_pointwise_methods(case: Case) -> Iterator[Evidence]:
    methods = ["logpdf", "cdf"] if case.brief else ["logpdf", "cdf", "logcdf", "logsf"]
    if case.subject.implementation.compiles and max(map(abs, case.position)) > MOST_DECADES:
        methods = ["logpdf"]
    for method in case.subject.offered(*methods):
        groups: dict[Region, Any] = {"ordinary": case.points[0].x[:NEAR]}
        if not (case.brief or case.event):
            groups["tail"] = _far_points(case, method)
        yield from by_each_input(case, Quantity(method, partial(derivatives.of_point, method=method)), groups)


@check(
    "gradients", needs="grad", when=_has_exact_gradients, cases=18, extremes=24, decisive=True, screens=COSTLY
)
def gradients_are_exact(case: Case) -> Iterator[Evidence]:
    """The derivatives of the log density and the tails are the exact ones, from the centre to far out."""
    yield from own_faults_first(_of_pointwise_methods(case))


@check(
    "gradients.quantiles",
    needs="grad",
    when=_differentiates("ppf", lambda subject: subject.is_univariate and not subject.discrete),
    cases=10,
    extremes=12,
)
def quantiles_have_exact_gradients(case: Case) -> Iterator[Evidence]:
    """The derivatives of the quantiles are the exact ones."""
    precision = case.precision
    start = functools.cache(functools.partial(case.exact.quantile, upper=False))
    quantity = Quantity("ppf", lambda law, by, level: derivatives.of_quantile(law, by, level, start(level)))
    tail_levels = precision.eps, precision.tiny**0.5, 1 - precision.sqrt_eps / 2
    yield from by_each_input(
        case, quantity, {"ordinary": precision.snapped(LEVELS), "tail": precision.snapped(tail_levels)}
    )


@check(
    "gradients.entropy",
    needs="grad",
    when=_differentiates("entropy", lambda subject: hasattr(subject.family, "entropy")),
    cases=14,
    extremes=12,
)
def entropy_has_exact_gradients(case: Case) -> Iterator[Evidence]:
    """The derivatives of the entropy are the exact ones."""
    quantity = Quantity("entropy", lambda law, by, _: derivatives.of_formula(law, by, lambda s: s.entropy()))
    yield from by_each_input(case, quantity, {"ordinary": None})


def _of_divergence(first: Case, second: Case) -> Iterator[Evidence]:
    """Judge the derivatives of KL(first, second), by the inputs of each law in turn."""
    p, q, bits = first.exact.reference, second.exact.reference, derivatives.BITS

    def by_first(law: Reference, by: Variable, _: None) -> float:
        return derivatives.of_formula(law, by, lambda spec: spec.kl(q.spec(bits)))

    def by_second(law: Reference, by: Variable, _: None) -> float:
        return derivatives.of_formula(law, by, p.spec(bits).kl)

    yield from by_each_input(first, Quantity("kl", by_first, second), {"ordinary": None})
    yield from by_each_input(first, Quantity("kl", by_second, second, by_second=True), {"ordinary": None})


@check(
    "gradients.divergence",
    needs="grad",
    when=_differentiates("kl", has_formula),
    cases=14,
    extremes=12,
)
def divergence_has_exact_gradients(case: Case) -> Iterator[Evidence]:
    """The derivatives of KL, by the parameters of either law, are the exact ones."""
    for first, second in neighbours(case):
        yield from _of_divergence(first, second)
