"""One rule for integrals and for sums: fit a polynomial through the Chebyshev points of a cell.

The last two Chebyshev coefficients of the fit estimate its error. The points include both ends of the cell,
so that no jump can hide between an end and the nearest point. For a sum they are rounded to whole numbers,
and the Euler-Maclaurin formula sums the polynomial exactly.
"""

import functools
import math

from flint import arb, arb_mat, arb_poly, ctx

from distcheck.catalog.special.accuracy import FLOAT_GOAL, goal

EXTRA_BITS = 256
"""The rule is worked out with this many more bits, since it inverts badly conditioned matrices."""


def degree() -> int:
    """The degree of the fit. It rises with the goal, so that the same cells serve at every precision."""
    return 24 if goal() == FLOAT_GOAL else 64


def _midpoints(matrix: arb_mat) -> arb_mat:
    return arb_mat([[entry.mid() for entry in row] for row in matrix.tolist()])


def _running_total(power: int, half: arb | None) -> arb_poly:
    """The integral of u**power, or its sum in steps of 1 / half divided by half, up to a constant."""
    term = arb_poly([0] * power + [1])
    total = term.integral()
    if half is None:
        return total
    total += term * (1 / (2 * half))
    for order in range(2, power + 2):
        term = term.derivative()
        total += term * (arb.bernoulli(order) / arb.fac_ui(order) / half**order)
    return total


class Rule:
    """The rule on the cell from -1 to 1. `size` is the number of terms of a sum, and None for an integral."""

    def __init__(self, size: int | None) -> None:
        last, half = degree(), None if size is None else arb(size) / 2
        with ctx.workprec(ctx.prec + EXTRA_BITS):
            self.nodes = [(-(arb(index) / last).cos_pi()).mid() for index in range(last + 1)]
            self.offsets: list[int] = []
            """For a sum, the distance of each node from the lower end of the cell."""
            if size is not None and half is not None:
                for index, node in enumerate(self.nodes):
                    nearest = int(((node + 1) * half + 0.5).mid().floor().unique_fmpz())
                    self.offsets.append(min(max(nearest, index), size - last + index))
                self.nodes = [offset / half - 1 for offset in self.offsets]
            orders = range(last + 1)
            powers = arb_mat([[math.prod([u] * k, start=arb(1)) for k in orders] for u in self.nodes]).inv()
            chebyshev = arb_mat([[u.chebyshev_t(k) for k in orders] for u in self.nodes]).inv()
            totals = [_running_total(k, half) for k in orders]
            running = arb_mat([[total[k] for total in totals] for k in range(last + 2)]) * powers
            whole = arb_mat([[total(arb(1)) - total(arb(-1)) for total in totals]]) * powers
            self._running = _midpoints(running)
            self._estimates = _midpoints(arb_mat([*whole.tolist(), *chebyshev.tolist()[-2:]]))

    def estimate(self, values: list[arb]) -> tuple[arb, arb]:
        """The total over the cell and its error, from the values at the nodes.

        The error leaves out what only rounding causes, since halving the cell would not lessen that.
        """
        total, before_last, last = (self._estimates * arb_mat(len(values), 1, values)).entries()
        return total, (before_last.abs_lower() + last.abs_lower()).mid()

    def running_total(self, values: list[arb]) -> arb_poly:
        """A polynomial whose difference between two points is the total between them."""
        return arb_poly((self._running * arb_mat(len(values), 1, values)).entries())


@functools.cache
def _rule(size: int | None, precision: int) -> Rule:
    """The working `precision` is passed only to be part of the cache's key."""
    return Rule(size)


def rule_for(size: int | None) -> Rule:
    return _rule(size, ctx.prec)
