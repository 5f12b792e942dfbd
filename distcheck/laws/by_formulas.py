"""What an implementation's mean and spread imply for its other formulas."""

import math

import numpy as np

from distcheck.laws.law import Bounds, Derivation, Law
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import METHODS
from distcheck.model.precision import Array
from distcheck.model.source import compiled, evaluate
from distcheck.results import Region
from distcheck.table.instance import Instance, Reading

IDENTITIES = {
    ("std", 0): ("np.sqrt(variance)",),
    ("moment", 1): ("mean",),
    ("moment", 2): ("variance + mean ** 2", "std ** 2 + mean ** 2"),
}
"""For a method and the order of a moment, formulas for its value. The first with finite terms is taken."""
TERMS = ("mean", "variance", "std")


class ByFormulas(Law):
    """Bounds on `std` and on the first two raw moments, from the implementation's own `TERMS`."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.precision = instance, instance.precision

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        raise NoVerdict("unopposed", f"no formula implies a value for {method}")

    def statistic(self, method: str, order: int = 0) -> Bounds:
        instance = self.instance
        readings = {
            name: instance.statistic(name, refusable=True) for name in instance.subject.offered(*TERMS)
        }
        known = {name: float(reading.got) for name, reading in readings.items() if math.isfinite(reading.got)}
        for source in IDENTITIES[method, order]:
            stated_by = tuple(name for name in TERMS if name in compiled(source).co_names)
            if all(name in known for name in stated_by):
                return self._bounds(method, source, {name: readings[name] for name in stated_by}, known)
        raise NoVerdict("unopposed", "its other formulas give no finite value")

    def _bounds(self, method: str, source: str, terms: dict[str, Reading], known: dict[str, float]) -> Bounds:
        """Bounds around the formula `source`, which uses `terms`. `known` has every term that is finite."""
        value = np.atleast_1d(evaluate(source, **{name: np.float64(known[name]) for name in terms}))
        # The textbook's E[x**2] - E[x]**2 loses digits in proportion to the squared mean.
        mean = known.get("mean", 0.0)
        floor = self.precision.sqrt_eps * (1 if source == "mean" else 1 + mean * mean)
        floor = math.sqrt(floor) if METHODS[method].root else floor
        # Each term may be off by the error tolerance and still pass, and squaring it doubles that.
        tolerance = self.instance.subject.precision_of(*terms).error_tolerance
        error = 3 * tolerance * np.maximum(np.abs(value), floor)
        derived = Derivation(source, {name: reading.call for name, reading in terms.items()}, float(error[0]))
        words = f"its {' and '.join(terms)} {'gives' if len(terms) == 1 else 'give'}"
        low, high = value - error, value + error

        def second_look(index: int, got: float) -> tuple[float, float]:
            # A value that is NaN or infinite beside finite ones is left to the integrals, which can tell why.
            return (low[0], high[0]) if math.isfinite(got) else (math.nan, math.nan)

        return Bounds(
            low,
            high,
            floor=floor,
            source=words,
            stated_by=tuple(terms),
            second_look=second_look,
            derivation=lambda *_: derived,
            must_answer=False,
        )
