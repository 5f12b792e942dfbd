"""The law that an implementation's density states: its tails and its moments are integrals of that."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.laws.by_integrals import ByIntegrals
from distcheck.laws.by_nodes import ByNodes
from distcheck.laws.law import Bounds, Derivation
from distcheck.laws.layout import Layout
from distcheck.laws.meshing import Meshing
from distcheck.laws.nodes import split_at
from distcheck.laws.quadrature import Estimate, Mesh, thinning, with_atoms
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import METHODS
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.model.source import evaluate
from distcheck.results import Region
from distcheck.table.shared import shared

NOT_NORMALIZED = "no integral of the density came close enough to 1 to rely on"
LOST_MASS = "a little mass was not found, and it could lie far out"
ORDERS = (2, 6, 12, 24)
"""Those of the rules that a reproducer may use. The last takes every node of a cell."""


class ByDensity(ByIntegrals):
    def __init__(self, layout: Layout, method: str) -> None:
        super().__init__(layout.instance, method)
        self.layout, self.meshing, self.support = layout, Meshing(layout, method), layout.support
        self._tails: dict[tuple[bytes, bool], tuple[Array, Array]] = {}

    @shared
    def mesh(self) -> Mesh:
        """For integrals over the whole law."""
        return self._with_atoms(self.meshing.cells)

    def _with_atoms(self, mesh: Mesh) -> Mesh:
        layout = self.layout
        if not len(layout.atoms):
            return mesh
        return with_atoms(replace(mesh, x=layout.beside_atoms(mesh.x)), layout.atoms, self.meshing.masses)

    @shared
    def total(self) -> Estimate:
        mesh, exact = self.mesh, self.layout.exact
        if not exact:
            return mesh.total
        # The reference knows the mass beyond the nodes.
        ends, inside = [mesh.x[0, 0] - self.support.discrete, mesh.x[-1, -1]], mesh.inside()
        return Estimate(inside.value + exact.reference.tails(ends)[:2].trace(), inside.uncertainty)

    @property
    def total_above_noise(self) -> float:
        """Without the values that are within rounding of 0, beside those in the bulk."""
        least = math.log(self.precision.eps / self.layout.bulk.width)
        return self.mesh.inside(self.mesh.log_density > least).value

    @property
    def is_normalized(self) -> bool:
        """Whether the density is known to total 1, closely enough to judge other methods by it."""
        total, wrong = self.mesh.total, self.precision.error_tolerance
        return total.uncertainty < 100 * wrong and abs(total.value - 1) <= total.uncertainty + wrong

    @property
    def shortfall(self) -> float:
        """The mass that is unaccounted for, beyond rounding. It might lie anywhere."""
        total = self.mesh.total
        return max(abs(total.value - 1) - total.uncertainty - 1e4 * self.precision.eps, 0)

    @property
    def excess(self) -> float:
        return abs(self.total.value - 1)

    def require_all_mass(self) -> None:
        if self.shortfall and not self.layout.exact:
            raise NoVerdict("inconclusive", LOST_MASS)

    def proves_finite(self, order: int) -> bool:
        bounded = math.isfinite(self.support.high - self.support.low)
        return bool(not order or bounded or self.layout.exact or self.mesh.dies_away(order, self.layout.bulk))

    def integrate(self, g: str, **functions: Any) -> Estimate:
        mesh = self.mesh

        def integral() -> Estimate:
            return mesh.integral(evaluate(g, t=mesh.x, f=mesh.log_density, **functions))

        key = self.method, "integral", g, self.instance.trial.brief
        return integral() if functions else self.instance.remembered(key, integral)

    def derive(self, g: str, error: float) -> Derivation:
        value = (self.total if g == "1" else self.integral(g)).value
        meshes = self._with_atoms(self.meshing.sparse()), self.mesh
        return self._derive([(mesh, ...) for mesh in meshes], g, error, value)

    def _derive(self, parts: list[tuple[Mesh, Any]], g: str, error: float, value: float) -> Derivation:
        """By the fewest nodes that are accurate enough, to keep a reproducer short.

        Each part is a mesh and a choice of its cells. The last part is the most accurate one.
        """

        def rule(mesh: Mesh, cells: Any, order: int) -> ByNodes:
            t, weights, f = (values[cells] for values in (mesh.x, mesh.weights, mesh.log_density))
            weights = weights if self.support.discrete else weights * thinning(order)
            return ByNodes(self.instance, self.method, t.ravel(), weights.ravel(), f.ravel())

        rules = [rule(*part, order) for part in parts for order in ORDERS]
        sums = [each.terms(g).sum() for each in rules]
        close = (each for each, total in zip(rules, sums, strict=True) if abs(total - sums[-1]) < error)
        return min(close, key=lambda each: np.count_nonzero(each.weights), default=rules[-1]).derive(
            g, error, value
        )

    def tail_bounds(self, x: Array, upper: bool = False, mesh: Mesh | None = None) -> tuple[Array, Array]:
        """Bounds on a tail: tight where the integral is cut, and from the neighbouring cuts elsewhere."""
        low, high = (mesh or self.meshing.cells).tail_bounds(x, upper)
        if not len(self.layout.atoms):
            return low, high
        atoms, passed = self.meshing.masses.sum(), self.meshing.mass_of_atoms_up_to(x)
        jumps = atoms - passed if upper else passed
        return np.minimum(low, 1 - atoms) + jumps, np.minimum(high, 1 - atoms) + jumps

    def _cut_at(self, mesh: Mesh, x: Array) -> Mesh:
        """With a cut at each point where the smaller tail is large enough to be worth integrating."""
        if self.support.discrete:
            return mesh
        smaller = np.minimum(mesh.tail_bounds(x, False)[1], mesh.tail_bounds(x, True)[1])
        return split_at(
            mesh, x[smaller > self.meshing.least_tail], self.meshing.continuous_part, self.layout.bulk
        )

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        if not self.is_normalized:
            raise NoVerdict("inconclusive", NOT_NORMALIZED)
        row, x = METHODS[method], self.precision.snapped(x)
        key = self.method, "cut", x.tobytes(), self.instance.trial.brief
        mesh = self.instance.remembered(key, lambda: self._cut_at(self.meshing.cells, x))
        if (x.tobytes(), row.upper) not in self._tails:
            self._tails[x.tobytes(), row.upper] = self._widened(*self.tail_bounds(x, row.upper, mesh))
        low, high = self._tails[x.tobytes(), row.upper]
        low, high = (np.log(low), np.log(high)) if row.log else (low, high)

        def second_look(index: int, got: float) -> tuple[float, float]:
            # A peak and a gap that no node has met could cancel in the total, and still move a tail.
            plain = np.exp([got, low[index]]) if row.log else (got, low[index])
            searched = abs(plain[0] - plain[1]) > self.precision.sqrt_eps and not self.layout.exact
            has_mass = self.support.discrete or x[index] in self.layout.atoms
            step = 0 if has_mass else 2 * INPUT_ULPS * self.precision.ulp(x[index])
            around = self.precision.snapped(x[index] + step * np.array([-1, 1]))
            cells = self._cut_at(self.meshing.searched if searched else mesh, around)
            ends = np.array(self._widened(*self.tail_bounds(around, row.upper, cells)))
            ends = np.log(ends) if row.log else ends
            return float(ends.min()), float(ends.max())

        def derivation(index: int, error: float) -> Derivation:
            least, most = (float(ends[0]) for ends in self.tail_bounds(x[[index]], row.upper, mesh))
            meshes = self._cut_at(self.meshing.sparse(), x[[index]]), mesh
            parts = [(each, (each.x[:, -1] > x[index]) == row.upper) for each in meshes]
            error *= most if row.log else 1
            derived = self._derive(parts, "1", error, least / 2 + most / 2)
            return replace(derived, slack=(most - least) / 2)

        total = "sum" if self.support.discrete else "integral"
        source = f"the {total} of its {self.instance.label(self.method)} gives"
        return Bounds(low, high, float(row.log), source, (self.method,), second_look, derivation)

    def _widened(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Bounds on a tail, given that the density may be off by what is not yet wrong."""
        error = (
            self.precision.error_tolerance * np.minimum(np.abs(high), np.abs(1 - low))
            + self.meshing.least_tail
        )
        error = error + np.where(high > 0.5, self.excess + self.precision.sqrt_eps, 0)
        # Mass that was not found could lie in any tail, unless a cdf has guided the search for it.
        lost = self.shortfall * (self.mesh.total.value < 1 and not self.layout.tail)
        return np.maximum(low - error, 0), high + error + lost
