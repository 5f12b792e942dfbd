"""Calls a method and compares its values with a law, in the way that the method's row asks for."""

import numpy as np

from distcheck.laws.law import Divergent, Law, Points, WholeLaw
from distcheck.model.methods import METHODS
from distcheck.table.instance import Instance
from distcheck.verdicts.mismatch import Comparison
from distcheck.verdicts.quantiles import compare_quantiles
from distcheck.verdicts.values import compare, compare_divergent


def against(case: Instance, method: str, law: Law, points: Points | None) -> Comparison:
    row = METHODS[method]
    if isinstance(law, WholeLaw) and row.level and not case.event:
        level = Points(np.array([row.level]), "ordinary", np.zeros(1))
        return compare_quantiles(case, case.statistic(method), law, level)
    if points is None or row.role == "moment":
        bounds, order = law.enclose(method, points), int(points.x[0]) if points else 0
        if isinstance(bounds, Divergent):
            return compare_divergent(case, case.statistic(method, True, order), bounds)
        return compare(case, case.statistic(method, not bounds.must_answer, order), bounds, law=law)
    reading = case.values(method, points.x, points.region, points.refusable, thin=True)
    if not np.count_nonzero(reading.answered):
        return []
    if isinstance(law, WholeLaw) and row.role == "quantile":
        return compare_quantiles(case, reading, law, points)
    return compare(case, reading, law.at(method, points.x, points.region), points, law=law)
