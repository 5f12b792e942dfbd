"""Calls a method and compares its values with a law, by the comparison that suits that kind of method."""

import numpy as np

from distcheck.laws.law import Divergent, Law, Points, WholeLaw
from distcheck.model.methods import METHODS
from distcheck.table.instance import Instance
from distcheck.verdicts.divergent import compare_divergent
from distcheck.verdicts.mismatch import Comparison
from distcheck.verdicts.quantiles import compare_quantiles
from distcheck.verdicts.values import compare


def against(case: Instance, method: str, law: Law, points: Points | None) -> Comparison:
    """Compare a method with a law at some points. A statistic has none, and a moment's point is its order.

    A mismatch in the result is not yet blamed on any method.
    """
    row = METHODS[method]
    if isinstance(law, WholeLaw) and row.level and not case.event:  # The median is judged as a quantile.
        level = Points(np.array([row.level]), "ordinary", np.zeros(1))
        return compare_quantiles(case, case.statistic(method), law, level)
    if points is None or row.role == "moment":
        bounds = law.enclose(method, points)
        order = int(points.x[0]) if points else 0
        if isinstance(bounds, Divergent):
            return compare_divergent(case, case.statistic(method, refusable=True, order=order), bounds)
        refusable = not bounds.must_answer or bool(points and points.refusable)
        reading = case.statistic(method, refusable=refusable, order=order)
        return compare(case, reading, bounds, law=law)
    reading = case.values(method, points.x, points.region, points.refusable, thin=True)
    if not np.count_nonzero(reading.answered):
        return []
    if isinstance(law, WholeLaw) and row.role == "quantile":
        return compare_quantiles(case, reading, law, points)
    return compare(case, reading, law.at(method, points.x, points.region), points, law=law)
