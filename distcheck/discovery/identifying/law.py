"""An exact law in floats, to a few digits, which is all that recognising one takes."""

import math
from collections.abc import Callable
from typing import Any

from flint import arb, ctx

from distcheck.catalog.balls import Unanswerable, Undefined
from distcheck.catalog.family import PRECISIONS
from distcheck.catalog.univariate import Univariate


class Law:
    """Each value is NaN where the catalog cannot give it."""

    def __init__(self, spec: Univariate) -> None:
        self._spec, self.discrete, self.periodic = spec, spec.discrete, spec.periodic
        self.low, self.high = map(float, spec.ends)

    def _float(self, formula: Callable[[], Any]) -> float:
        try:
            with ctx.workprec(PRECISIONS[0]):
                value = formula()
        except (Unanswerable, Undefined):
            return math.nan
        return math.nan if value is None else float(value)

    def density(self, x: float) -> float:
        return self._float(lambda: self._spec.logpdf_at(arb(x)).exp())

    def cdf(self, x: float) -> float:
        return self._float(lambda: self._spec.tails_at(arb(x))[0])

    def statistic(self, method: str, order: int = 0) -> float:
        formula = getattr(self._spec, method, None)
        return self._float(lambda: formula(*[order][:order])) if formula else math.nan

    def central_points(self) -> list[float]:
        """A few points in the bulk of the law."""
        centre, width = (self._float(lambda index=index: self._spec.bulk()[index]) for index in (0, 1))  # type: ignore[misc]
        points = [centre + width * step for step in (-0.43, 0.11, 0.77)]
        if self.discrete:
            return [x for x in {round(x, 0) for x in points} if self.low <= x <= self.high]
        return [x for x in points if self.low < x < self.high]
