"""Places the nodes on which a density is integrated, and searches for any mass that they miss."""

import math
from functools import partial

import numpy as np

from distcheck.laws.layout import Layout
from distcheck.laws.nodes import extended, integrated, summed
from distcheck.laws.quadrature import Mesh
from distcheck.model.methods import METHODS
from distcheck.model.precision import Array
from distcheck.results import Region
from distcheck.table.shared import shared

USUAL_TERMS, MOST_TERMS = 2**14, 2**18
"""A sum takes more than the usual terms if the law is wide, or if mass is missing."""
SPARSE = 8
"""A reproducer's mesh starts from one in so many of the cuts."""
WIDTHS_SUMMED = 256
FARTHEST_TERM = 2.0**32
"""Further out, a mass function that goes through log-gammas has too few digits left."""
SCAN = 2**15
"""Points of each dense scan for missing mass."""
SCAN_SECONDS = 2.0
SEARCHES = 4
STRAYS_FOLLOWED = 8
STRAY = 0.1
"""A log density this far from those at the nodes on either side shows a peak or a gap between them."""
DEEPEST_SUMMED, DEEPEST_CUT = 12, 60
"""With a reference, the mass beyond these depths comes from it, and the density is not called there."""
LEAST_BRIEF_TAIL = 1e-15
"""A brief look spends no work on the digits of a smaller tail."""


class Meshing:
    def __init__(self, layout: Layout, method: str) -> None:
        self.layout, self.instance, self.method = layout, layout.instance, method
        self.precision, self.support = layout.precision, layout.support

    def log_density(self, x: Array, region: Region = "ordinary") -> Array:
        values = self.layout.values(self.method, x, region)
        return values if METHODS[self.method].log else np.log(values)

    def continuous_part(self, x: Array) -> Array:
        """The log density without the atoms."""
        return self.log_density(self.layout.beside_atoms(x))

    @shared
    def masses(self) -> Array:
        """Those of the atoms."""
        return np.exp(self.log_density(self.layout.atoms)) if len(self.layout.atoms) else np.zeros(0)

    def mass_of_atoms_up_to(self, x: Array) -> Array:
        return np.asarray((x[:, None] >= self.layout.atoms) @ self.masses)

    @property
    def least_tail(self) -> float:
        """Below this, the density may have underflowed over a wide stretch that still has mass."""
        if self.instance.trial.brief or self.layout.exact:
            return LEAST_BRIEF_TAIL
        return math.sqrt(self.precision.tiny)

    @property
    def _cuts(self) -> Array:
        layout, cuts = self.layout, self.layout.grid
        if layout.exact:
            depth = -layout.exact.reference.tails(cuts)[2:].min(axis=0)
            cuts = cuts[depth < (DEEPEST_SUMMED if self.support.discrete else DEEPEST_CUT)]
        return np.union1d(cuts, layout.inside(layout.around_atoms)) if len(layout.atoms) else cuts

    def _misses_mass(self, mesh: Mesh) -> bool:
        gap = abs(mesh.total.value + self.masses.sum() - 1)
        return not self.layout.exact and gap > mesh.total.uncertainty + 1e3 * self.precision.eps

    @shared
    def cells(self) -> Mesh:
        """The mesh of the law without its atoms. If it totals 1, no search for more mass is needed."""
        mesh = self._integrate(self._cuts)
        return self.searched if self._misses_mass(mesh) or not mesh.total.is_known else mesh

    @shared
    def _search(self) -> tuple[Mesh, bool]:
        """Follows the cdf and dense scans to narrow peaks and gaps. The flag says that none is left."""
        cuts = self._cuts
        for _ in range(SEARCHES + 1):
            mesh = self._integrate(cuts, searching=True)
            if not self._misses_mass(mesh) or not len(strays := self._strays(mesh, self._suspects(mesh))):
                return mesh, True
            around = np.concatenate([self._cuts_around(x) for x in strays])
            cuts = np.union1d(cuts, self.layout.inside(around))
        return mesh, False

    @property
    def searched(self) -> Mesh:
        return self._search[0]

    def sparse(self) -> Mesh:
        """A mesh with as few cells as the density's shape asks for, for a reproducer."""
        if self.support.discrete:
            return self.cells
        cuts = np.union1d(self._cuts[::SPARSE], self.layout.inside(self.layout.around_atoms))
        return integrated(self.continuous_part, cuts, self.layout.bulk)

    @property
    def is_complete(self) -> bool:
        """Whether the search for missing mass ended with nothing left to follow up."""
        return self._search[1]

    def _integrate(self, cuts: Array, searching: bool = False) -> Mesh:
        layout = self.layout
        if self.support.discrete:
            terms = (
                MOST_TERMS
                if searching
                else min(max(WIDTHS_SUMMED * layout.bulk.width, USUAL_TERMS), MOST_TERMS)
            )
            return self._sum(cuts, USUAL_TERMS if layout.exact else self._affordable(int(terms), 256))
        guided = searching and layout.tail and not layout.exact
        cdf = (lambda x: layout.cdf(x) - self.mass_of_atoms_up_to(x)) if guided else None
        least_tail = self.least_tail if self.least_tail < LEAST_BRIEF_TAIL else 1.0
        return integrated(self.continuous_part, cuts, layout.bulk, cdf, least_tail)

    def _sum(self, cuts: Array, most: int) -> Mesh:
        span = int(min(4 * np.ptp([*cuts, self.layout.bulk.centre]) + 256, most))
        return self.instance.remembered((self.method, "sum", span), partial(self._sum_over, span))

    def _sum_over(self, span: int) -> Mesh:
        support, bulk, exact = self.support, self.layout.bulk, self.layout.exact
        first = max(support.low, min(math.floor(bulk.centre - span // 2), support.high - span + 1))
        mesh = summed(self.log_density, first, min(support.high, first + span - 1), support)
        if exact or self._affordable(USUAL_TERMS // 2, 0) < USUAL_TERMS // 2:
            return mesh
        squares = ((mesh.x - bulk.centre) / bulk.width) ** 2
        if mesh.integral(squares * squares + 1).uncertainty < self.precision.sqrt_eps:
            return mesh
        farthest = min(FARTHEST_TERM, 0.25 / self.precision.eps)
        longer = extended(mesh, lambda x: self.log_density(x, "tail"), support, farthest)
        # The method may have given no values out there, as when it was too slow.
        has_a_far_end = np.count_nonzero(~np.isnan(longer.log_density)) > len(mesh.x)
        return longer if longer.total.uncertainty < math.inf and has_a_far_end else mesh

    def _affordable(self, wanted: int, least: int) -> int:
        seconds = self.instance.subject.pace.expected_seconds(self.method, wanted)
        return wanted if seconds < SCAN_SECONDS else max(int(wanted * SCAN_SECONDS / seconds), least)

    def _suspects(self, mesh: Mesh) -> Array:
        """Where a peak or a gap could hide: at the code's own numbers, at draws, and all along the line."""
        layout, bulk, count = self.layout, self.layout.bulk, self._affordable(3 * SCAN, 768) // 3
        numbers = layout.numbers()
        offsets = np.append(0, np.outer([-1, 1], 10.0 ** np.arange(-12, 1, 1 if count == SCAN else 4)))
        evenly = (np.arange(count) + 0.5) / count
        reach = max(np.abs(numbers[np.abs(numbers) < 1e12]).max(initial=1), abs(bulk.centre), bulk.width)
        return layout.inside(
            np.concatenate(
                [
                    (numbers[:, None] + np.maximum(np.abs(numbers[:, None]), 1) * offsets).ravel(),
                    layout.pilot(),
                    mesh.shares_of_mass(evenly),
                    bulk.centre
                    + bulk.width * np.sinh((2 * evenly - 1) * np.arcsinh(1e3 * reach / bulk.width)),
                    np.clip(3 * reach * (2 * evenly - 1), self.support.low, self.support.high),
                ]
            )
        )

    def _strays(self, mesh: Mesh, x: Array) -> Array:
        """Those of the points at which the density is far from its values at the nodes on either side."""
        nodes, logs = mesh.x.ravel(), np.nan_to_num(mesh.log_density.ravel(), nan=-np.inf, neginf=-np.inf)
        x = self.layout.without_atoms(np.setdiff1d(x, nodes))
        got, after = self.log_density(x, "tail"), np.searchsorted(nodes, x)
        padded = np.concatenate([[-np.inf], logs, [-np.inf]])
        sides, between = padded[[after, after + 1]], (after > 0) & (after < len(nodes))
        least = math.log(self.precision.eps / self.layout.bulk.width)
        peaks = np.where((got > least) & (between | self.support.discrete), got - sides.max(axis=0), 0)
        gaps = np.where(sides.min(axis=0) > least, sides.min(axis=0) - got, 0)
        stray = np.fmax(peaks, gaps) > STRAY
        # One point for each cell, since its neighbours there show the same peak.
        order = np.flatnonzero(stray)[np.argsort(-np.fmax(got, sides.min(axis=0))[stray])]
        firsts = np.sort(np.unique(after[order], return_index=True)[1])
        return np.asarray(x[order[firsts[:STRAYS_FOLLOWED]]])

    def _cuts_around(self, x: float) -> Array:
        """Ever nearer to a point, so that some cell has the width of whatever lies there."""
        steps = max(abs(x), self.layout.bulk.width) * 0.1 ** np.arange(1, self.precision.digits - 2)
        return np.concatenate([[x], x - steps, x + steps])
