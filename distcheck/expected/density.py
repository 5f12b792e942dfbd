"""Integrals of an implementation's own density, and the search for mass that they missed."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import Estimate, Mesh, extended, integrated, summed, with_atoms
from distcheck.expected.own_methods import OwnMethods
from distcheck.expected.sharing import once

MOST_TERMS = 2**14
FARTHEST_TERM = 2.0**32
"""Further out, a mass function that goes through log-gammas has too few digits left."""
SCAN = 2**15
"""Points of each dense scan for missing mass."""
SCAN_SECONDS = 2.0
SEARCHES = 4
STRAYS_FOLLOWED = 8
STRAY = 0.1
"""A log density this far from those at the nodes on either side shows a peak or a gap between them."""


class Density:
    def __init__(self, own: OwnMethods, cuts: Array | None = None) -> None:
        """The integral is cut at the points of the grid, and at `cuts`."""
        assert own.density
        self.own, self.method, self._cuts = own, own.density, np.zeros(0) if cuts is None else cuts
        self.precision, self.support = own.precision, own.support

    @cached_property
    def masses(self) -> Array:
        """Of the atoms."""
        return np.exp(self.own.log_density(self.own.atoms)) if len(self.own.atoms) else np.zeros(0)

    @cached_property
    def mesh(self) -> Mesh:
        """For integrals over the whole law."""
        mesh, own = self._cells, self.own
        if not len(own.atoms):
            return mesh
        return with_atoms(replace(mesh, x=own.beside_atoms(mesh.x)), own.atoms, self.masses)

    @cached_property
    def _cells(self) -> Mesh:
        """Of the law without its atoms."""
        return once(self.own.instance, self._cuts.tobytes(), self._search)

    def _search(self) -> Mesh:
        own, cuts = self.own, self.own.grid
        if own.guide:
            depth = -own.guide.reference.tails(cuts)[2:].min(axis=0)
            cuts = cuts[depth < (12 if self.support.discrete else 60)]
        cuts = np.union1d(cuts, own.inside(np.append(self._cuts, own.around_atoms)))
        mesh = self._integrate(cuts)
        if own.guide:
            return mesh
        for _ in range(SEARCHES):
            total = mesh.integral()
            if not abs(total.value + self.masses.sum() - 1) > total.uncertainty + 1e3 * self.precision.eps:
                break
            strays = self._strays(mesh, self._suspects(mesh))
            if not len(strays):
                break
            cuts = np.union1d(cuts, own.inside(np.concatenate([self._cuts_around(x) for x in strays])))
            mesh = self._integrate(cuts)
        return mesh

    def _integrate(self, cuts: Array) -> Mesh:
        own, support, bulk = self.own, self.support, self.own.bulk
        if not support.discrete:
            cdf = (lambda x: own.cdf(x) - self._mass_up_to(x)) if own.tail and not own.guide else None
            return integrated(lambda x: own.log_density(own.beside_atoms(x)), cuts, bulk, cdf)
        most = MOST_TERMS if own.guide else self._affordable(16 * MOST_TERMS, 256)
        span = int(min(4 * np.ptp([*cuts, bulk.centre]) + 256, most))
        first = max(support.low, min(math.floor(bulk.centre - span // 2), support.high - span + 1))
        mesh = summed(own.log_density, first, min(support.high, first + span - 1), support)
        spread = mesh.integral(((mesh.x - bulk.centre) / bulk.width) ** 4 + 1)
        farthest = min(FARTHEST_TERM, 0.25 / self.precision.eps)
        if own.guide or spread.uncertainty < self.precision.imprecise or self._affordable(2**13, 0) < 2**13:
            return mesh
        longer = extended(mesh, lambda x: own.log_density(x, "tail"), support, farthest)
        return (
            longer if longer.integral().uncertainty < math.inf and self._has_a_far_end(longer, mesh) else mesh
        )

    def _mass_up_to(self, x: Array) -> Array:
        return np.asarray((x[:, None] >= self.own.atoms) @ self.masses)

    @staticmethod
    def _has_a_far_end(longer: Mesh, mesh: Mesh) -> bool:
        """False if the method gave no values out there, as when it was too slow."""
        return int(np.count_nonzero(~np.isnan(longer.log_density))) > len(mesh.x)

    def _affordable(self, wanted: int, least: int) -> int:
        seconds = self.own.instance.subject.pacer.expected_seconds(self.method, wanted)
        return wanted if seconds < SCAN_SECONDS else max(int(wanted * SCAN_SECONDS / seconds), least)

    def _suspects(self, mesh: Mesh) -> Array:
        """Where a peak or a gap could hide: at the code's own numbers, at draws, and all along the line."""
        own, bulk, count = self.own, self.own.bulk, self._affordable(3 * SCAN, 768) // 3
        numbers = own.numbers()
        offsets = np.append(0, np.outer([-1, 1], 10.0 ** np.arange(-12, 1, 1 if count == SCAN else 4)))
        mass = np.cumsum(np.nan_to_num(mesh.weights * np.exp(mesh.log_density), posinf=0))
        evenly = (np.arange(count) + 0.5) / count
        reach = max(np.abs(numbers[np.abs(numbers) < 1e12]).max(initial=1), abs(bulk.centre), bulk.width)
        return own.inside(
            np.concatenate(
                [
                    (numbers[:, None] + np.maximum(np.abs(numbers[:, None]), 1) * offsets).ravel(),
                    own.pilot,
                    np.interp(evenly * mass[-1], mass, mesh.x.ravel()),
                    bulk.centre
                    + bulk.width * np.sinh((2 * evenly - 1) * np.arcsinh(1e3 * reach / bulk.width)),
                    np.clip(3 * reach * (2 * evenly - 1), self.support.low, self.support.high),
                ]
            )
        )

    def _strays(self, mesh: Mesh, x: Array) -> Array:
        """Those of the points at which the density is far from its values at the nodes on either side."""
        nodes, logs = mesh.x.ravel(), np.nan_to_num(mesh.log_density.ravel(), nan=-np.inf, neginf=-np.inf)
        x = self.own.without_atoms(np.setdiff1d(x, nodes))
        got, after = self.own.log_density(x, "tail"), np.searchsorted(nodes, x)
        padded = np.concatenate([[-np.inf], logs, [-np.inf]])
        sides, between = padded[[after, after + 1]], (after > 0) & (after < len(nodes))
        least = math.log(self.precision.eps / self.own.bulk.width)
        peaks = np.where((got > least) & (between | self.support.discrete), got - sides.max(axis=0), 0)
        gaps = np.where(sides.min(axis=0) > least, sides.min(axis=0) - got, 0)
        stray = np.fmax(peaks, gaps) > STRAY
        # One point for each cell, since its neighbours there show the same peak.
        order = np.flatnonzero(stray)[np.argsort(-np.fmax(got, sides.min(axis=0))[stray])]
        firsts = np.sort(np.unique(after[order], return_index=True)[1])
        return np.asarray(x[order[firsts[:STRAYS_FOLLOWED]]])

    def _cuts_around(self, x: float) -> Array:
        """Ever nearer to a point, so that some cell has the width of whatever lies there."""
        steps = max(abs(x), self.own.bulk.width) * 0.1 ** np.arange(1, self.precision.digits - 2)
        return np.concatenate([[x], x - steps, x + steps])

    @cached_property
    def total(self) -> Estimate:
        total, guide = self.mesh.integral(), self.own.guide
        if not guide:
            return total
        # The reference knows the mass beyond the nodes.
        ends, inside = [self.mesh.x[0, 0] - self.support.discrete, self.mesh.x[-1, -1]], self.mesh.inside()
        return Estimate(inside.value + guide.reference.tails(ends)[:2].trace(), inside.uncertainty)

    @property
    def total_above_noise(self) -> float:
        """Without the values that are within rounding of 0, beside those in the bulk."""
        return self.mesh.inside(
            self.mesh.log_density > math.log(self.precision.eps / self.own.bulk.width)
        ).value

    @property
    def is_complete(self) -> bool:
        """Whether the search for missing mass ended with nothing left to follow up."""
        return not len(self._strays(self._cells, self._suspects(self._cells)))

    @cached_property
    def is_normalized(self) -> bool:
        """Whether the density is known to total 1, closely enough to judge other methods by it."""
        total = self.mesh.integral()
        if not total.uncertainty < 100 * self.precision.wrong:
            return False
        return abs(total.value - 1) <= total.uncertainty + self.precision.wrong

    @property
    def shortfall(self) -> float:
        """The mass that is unaccounted for, beyond rounding. It might lie anywhere."""
        total = self.mesh.integral()
        return max(abs(total.value - 1) - total.uncertainty - 1e4 * self.precision.eps, 0)

    def tail_bounds(self, x: Array, upper: bool = False) -> tuple[Array, Array]:
        """Bounds on a tail: tight where the integral is cut, and from the neighbouring cuts elsewhere."""
        below, above, below_error, above_error = self._cells.tails()
        mass, error = (above, above_error) if upper else (below, below_error)
        error = error + self.shortfall
        atoms, passed = self.masses.sum(), self._mass_up_to(x)
        first, last = (1 - atoms, 0) if upper else (0, 1 - atoms)
        low, high = (np.concatenate([[first], mass + sign * error, [last]]) for sign in (-1, 1))
        cuts, jumps = self._cells.x[:, -1], atoms - passed if upper else passed
        before, after = np.searchsorted(cuts, x, side="right"), np.searchsorted(cuts, x, side="left") + 1
        return np.minimum(low[before], low[after]) + jumps, np.maximum(high[before], high[after]) + jumps
