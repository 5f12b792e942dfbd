"""The law that an implementation's density states: its tails and its moments are integrals of that.

`meshing.py` places the nodes. An integrand `g` is NumPy source in the variable `t` and the log density `f`,
such as "t * t" or "-f", so that a reproducer can print the same expression that was integrated here.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.laws.by_integrals import ByIntegrals
from distcheck.laws.by_nodes import ByNodes
from distcheck.laws.far import as_far_as_seen, dies_away, trusted_logs
from distcheck.laws.law import Bounds, Derivation, floor_of
from distcheck.laws.layout import Layout
from distcheck.laws.meshing import Meshing
from distcheck.laws.nodes import split_at
from distcheck.laws.quadrature import UNKNOWN, Estimate, Mesh, thinning, with_atoms
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import METHODS
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.model.source import evaluate
from distcheck.results import Region
from distcheck.table.shared import shared

NOT_NORMALIZED = "none of distcheck's integrals of the density came close enough to 1 to rely on"
LOST_MASS = "a little mass was not found, and it could lie far out"
ORDERS = (2, 6, 12, 24)
"""The orders of the quadrature rules that a reproducer may use. The last takes every node of a cell."""
ALL_CELLS = slice(None)
LOOSEST_TOTAL = 100
"""A total is of no use if its uncertainty is this many times the error tolerance."""
ROUNDING_OF_TOTAL = 1e4
"""A total may be this many eps from 1 before any mass counts as unaccounted for."""


class ByDensity(ByIntegrals):
    """Bounds on tails and moments, from integrals of one density `method` of a univariate implementation."""

    def __init__(self, layout: Layout, method: str) -> None:
        super().__init__(layout.instance, method)
        self.layout, self.meshing, self.support = layout, Meshing(layout, method), layout.support
        self._tails: dict[tuple[bytes, bool], tuple[Array, Array]] = {}

    @shared
    def mesh(self) -> Mesh:
        """The mesh for integrals over the whole law, with its atoms."""
        return self._with_atoms(self.meshing.cells)

    def _with_atoms(self, mesh: Mesh) -> Mesh:
        layout = self.layout
        if not len(layout.atoms):
            return mesh
        return with_atoms(replace(mesh, x=layout.beside_atoms(mesh.x)), layout.atoms, self.meshing.masses)

    @shared
    def total(self) -> Estimate:
        """The integral of the density. A reference, if there is one, supplies the mass beyond the nodes."""
        mesh, exact = self.mesh, self.layout.exact
        if not exact:
            return mesh.total
        nodes, inside = self.meshing.cells.x, mesh.inside()
        first, last = nodes[0, 0], nodes[-1, -1]
        before_first = first - 1 if self.support.discrete else first
        cdf, sf, _, _ = exact.reference.tails([before_first, last])
        # The mesh has every atom, so those that lie beyond its other nodes must not be counted again.
        atoms = np.array([atom for atom in self.support.atoms if not first < atom <= last])
        counted = np.exp(exact.log_density(atoms)).sum() if len(atoms) else 0.0
        return Estimate(inside.value + (cdf[0] + sf[1] - counted), inside.uncertainty)

    @property
    def total_above_noise(self) -> float:
        """The total without the values that are mere rounding noise beside those in the bulk."""
        least = math.log(self.precision.eps / self.layout.bulk.width)
        return self.mesh.inside(self.mesh.log_density > least).value

    @property
    def is_normalized(self) -> bool:
        """Whether the density is known to total 1, closely enough to judge other methods by it."""
        total, tolerance = self.mesh.total, self.precision.error_tolerance
        is_precise = total.uncertainty < LOOSEST_TOTAL * tolerance
        return is_precise and abs(total.value - 1) <= total.uncertainty + tolerance

    @property
    def is_proved_unnormalized(self) -> bool:
        """Whether the total is plainly not 1, even after a search for the missing mass."""
        total = self.mesh.total
        is_off = abs(total.value - 1) > total.uncertainty + self.precision.error_tolerance
        return is_off and self.meshing.is_complete

    @property
    def shortfall(self) -> float:
        """How much further the total is from 1 than quadrature and rounding explain, usually 0.

        That much mass is unaccounted for, and it might lie anywhere.
        """
        total = self.mesh.total
        return max(abs(total.value - 1) - total.uncertainty - ROUNDING_OF_TOTAL * self.precision.eps, 0)

    @property
    def total_error(self) -> float:
        return abs(self.total.value - 1)

    def require_all_mass(self) -> None:
        if self.shortfall and not self.layout.exact:
            raise NoVerdict("inconclusive", LOST_MASS)

    def proves_finite(self, order: int) -> bool:
        bounded = math.isfinite(self.support.high - self.support.low)
        if order == 0 or bounded or self.layout.exact:
            return True
        return self.mesh.dies_away(order, self.layout.bulk)

    def integrate(self, g: str, **functions: Any) -> Estimate:
        mesh = self.mesh

        def integral() -> Estimate:
            values = evaluate(g, t=mesh.x, f=mesh.log_density, **functions)
            found = mesh.integral(values)
            if not found.diverges or functions or self.layout.exact:
                return found
            if self.support.discrete:  # Further out, a mass function has too few digits to be followed.
                return as_far_as_seen(found, mesh.inside(values).value)
            return found if self._goes_on(g) else UNKNOWN

        key = self.method, "integral", g, self.instance.trial.conditions
        return integral() if functions else self.instance.remembered(key, integral)

    def _goes_on(self, g: str) -> bool:
        """Whether an integral that diverges on the mesh still does so beyond it, toward some infinite end."""
        for x in self.meshing.beyond(self.meshing.cells):
            logs = trusted_logs(self.layout, self.method, x)
            distances = np.abs(x - self.layout.bulk.centre)
            terms = logs + np.log(distances) + np.log(np.abs(evaluate(g, t=x, f=logs)))
            if np.isfinite(terms).any() and not dies_away(terms):
                return True
        return False

    def derive(self, g: str, error: float) -> Derivation:
        value = (self.total if g == "1" else self.integral(g)).value
        meshes = self._with_atoms(self.meshing.sparse()), self.mesh
        return self._derive([(mesh, ALL_CELLS) for mesh in meshes], g, error, value)

    def _derive(self, parts: list[tuple[Mesh, Any]], g: str, error: float, value: float) -> Derivation:
        """A sum for a reproducer, over the fewest nodes that come within `error`, to keep it short.

        Each part is a mesh and an index that chooses among its cells. The last part is the most accurate one.
        """

        def rule(mesh: Mesh, cells: Any, order: int) -> ByNodes:
            t, weights, f = (values[cells] for values in (mesh.x, mesh.weights, mesh.log_density))
            weights = weights if self.support.discrete else weights * thinning(order)
            return ByNodes(self.instance, self.method, t.ravel(), weights.ravel(), f.ravel())

        rules = [rule(*part, order) for part in parts for order in ORDERS]
        sums = [each.terms(g).sum() for each in rules]
        close = (each for each, total in zip(rules, sums, strict=True) if abs(total - sums[-1]) < error)
        shortest = min(close, key=lambda each: np.count_nonzero(each.weights), default=rules[-1])
        return shortest.derive(g, error, value)

    def tail_bounds(self, x: Array, upper: bool = False, mesh: Mesh | None = None) -> tuple[Array, Array]:
        """Bounds on a tail: tight where the integral is cut, and from the neighbouring cuts elsewhere."""
        low, high = (mesh or self.meshing.cells).tail_bounds(x, upper)
        if not len(self.layout.atoms):
            return low, high
        atoms, passed = self.meshing.masses.sum(), self.meshing.mass_of_atoms_up_to(x)
        jumps = atoms - passed if upper else passed
        return np.minimum(low, 1 - atoms) + jumps, np.minimum(high, 1 - atoms) + jumps

    def _cut_at(self, mesh: Mesh, x: Array) -> Mesh:
        """The mesh with a cut at each point whose smaller tail is large enough to be worth integrating."""
        if self.support.discrete:
            return mesh
        smaller = np.minimum(mesh.tail_bounds(x, upper=False)[1], mesh.tail_bounds(x, upper=True)[1])
        return split_at(
            mesh, x[smaller > self.meshing.least_tail], self.meshing.continuous_part, self.layout.bulk
        )

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        """Bounds on a tail method, from the integral of the density up to each point or beyond it."""
        if not self.is_normalized:
            raise NoVerdict("inconclusive", NOT_NORMALIZED)
        row, x = METHODS[method], self.precision.snapped(x)
        key = self.method, "cut", x.tobytes(), self.instance.trial.conditions
        mesh = self.instance.remembered(key, lambda: self._cut_at(self.meshing.cells, x))
        if (x.tobytes(), row.upper) not in self._tails:
            self._tails[x.tobytes(), row.upper] = self._widened(*self.tail_bounds(x, row.upper, mesh))
        low, high = self._tails[x.tobytes(), row.upper]
        low, high = (np.log(low), np.log(high)) if row.log else (low, high)

        def second_look(index: int, got: float) -> tuple[float, float]:
            """Bounds that allow for rounding the point, after a search for mass if `got` is far off."""
            observed, expected = np.exp([got, low[index]]) if row.log else (got, low[index])
            # A peak and a gap that no node has met could cancel in the total, and still move a tail.
            needs_search = abs(observed - expected) > self.precision.sqrt_eps and not self.layout.exact
            has_mass = self.support.discrete or x[index] in self.layout.atoms
            step = 0 if has_mass else 2 * INPUT_ULPS * self.precision.ulp(x[index])
            around = self.precision.snapped(x[index] + step * np.array([-1, 1]))
            cells = self._cut_at(self.meshing.searched if needs_search else mesh, around)
            ends = np.array(self._widened(*self.tail_bounds(around, row.upper, cells)))
            ends = np.log(ends) if row.log else ends
            return float(ends.min()), float(ends.max())

        def derivation(index: int, error: float) -> Derivation:
            least, most = (float(ends[0]) for ends in self.tail_bounds(x[[index]], row.upper, mesh))
            meshes = self._cut_at(self.meshing.sparse(), x[[index]]), mesh
            # The upper tail takes the cells that end above the point, and the lower tail takes the rest.
            parts = [(each, (each.x[:, -1] > x[index]) == row.upper) for each in meshes]
            if row.log:  # An absolute error of the log is a relative error of the probability.
                error *= most
            derived = self._derive(parts, "1", error, least / 2 + most / 2)
            return replace(derived, slack=(most - least) / 2)

        total = "sum" if self.support.discrete else "integral"
        source = f"the {total} of its {self.instance.label(self.method)} gives"
        return Bounds(
            low,
            high,
            floor=floor_of(row),
            source=source,
            stated_by=(self.method,),
            second_look=second_look,
            derivation=derivation,
        )

    def _widened(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Bounds on a tail, widened because a density that passes may still be off by the error tolerance."""
        smaller_tail = np.minimum(np.abs(high), np.abs(1 - low))
        error = self.precision.error_tolerance * smaller_tail + self.meshing.least_tail
        error = error + np.where(high > 0.5, self.total_error + self.precision.sqrt_eps, 0)
        # Mass that was not found could lie in any tail, unless a cdf has guided the search for it.
        may_lack_mass = self.mesh.total.value < 1 and not self.layout.tail
        lost = self.shortfall if may_lack_mass else 0.0
        return np.maximum(low - error, 0), high + error + lost
