"""Checks a tail method against a density that is too slow to integrate in full.

The density is integrated only over a few short intervals, called stretches, on both sides of the centre.
"""

import math

import numpy as np

from distcheck.laws.law import Bounds, Derivation, Law, Points, floor_of, split_by_depth
from distcheck.laws.layout import Layout
from distcheck.laws.meshing import LEAST_BRIEF_TAIL
from distcheck.laws.quadrature import NODES, SAFETY, WEIGHTS, thinning
from distcheck.model.methods import METHODS
from distcheck.model.precision import Array
from distcheck.results import Region

STARTS = (0.1, 1, 30, 1000)
"""Widths from the centre at which a stretch starts. It ends half as far again."""
FINE, COARSE = (WEIGHTS[::2] * thinning(order)[::2] for order in (12, 6))
"""The weights of two quadrature rules on every second node. Their difference estimates the error."""
SMOOTH = 0.01
"""So few nodes can miss a peak between them, unless the two rules agree to within this share."""


class ByStretches(Law):
    """The tail at the outer end of a stretch follows from that at its inner end and the mass between."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.instance, self.precision = layout, layout.instance, layout.precision
        bulk, support, steps = layout.bulk, layout.support, np.outer([-1, 1], STARTS).ravel()
        nodes = self.precision.snapped(bulk.centre + bulk.width * np.outer(steps, 1 + NODES[::2] / 2))
        self._nodes = nodes[(nodes[:, -1] > support.low) & (nodes[:, -1] < support.high)]

    @property
    def points(self) -> tuple[Points, Points]:
        """The outer ends of the stretches, which are the only points at which this law can give bounds."""
        x = self._nodes[:, -1]
        return split_by_depth(x, -np.log(np.abs(np.minimum(*self.layout.tails(x)))), self.layout.bulk)

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        row, density, precision = METHODS[method], METHODS[str(self.layout.density)], self.precision
        stretch_of_each = np.argmax(self._nodes[:, -1] == x[:, None], axis=1)
        nodes = self._nodes[stretch_of_each]  # Each row runs from the inner end out to one point of x.
        f = np.exp(self.layout.log_density(nodes.ravel(), region)).reshape(nodes.shape)
        lengths = (nodes[:, -1] - nodes[:, 0]) * (-1 if row.upper else 1)
        change, error = lengths * (f @ FINE), SAFETY * np.abs(lengths * (f @ (FINE - COARSE)))
        inner = self.layout.values(method, nodes[:, 0], region)
        inner = np.exp(inner) if row.log else inner
        error = np.where(error < SMOOTH * np.abs(change), error, math.nan) + LEAST_BRIEF_TAIL
        error += precision.error_tolerance * (np.abs(inner) + np.abs(change))
        low, high = np.maximum(inner + change - error, 0), inner + change + error

        def derivation(index: int, _: float) -> Derivation:
            calls = {
                "inner": self.instance.call(method, nodes[index, :1]),
                "density": self.instance.call(density.name, nodes[index]),
            }
            expression = f"{row.plain('inner[0]')} + np.dot(w, {density.plain('density')})"
            weights = {"w": (lengths[index] * FINE).tolist()}
            return Derivation(expression, calls, slack=float(error[index]), constants=weights, plain=True)

        low, high = (np.log(low), np.log(high)) if row.log else (low, high)
        source = f"its value a little further in, and the integral of its {density.name} from there, give"
        return Bounds(
            low, high, floor=floor_of(row), source=source, stated_by=(density.name,), derivation=derivation
        )
