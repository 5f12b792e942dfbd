"""Places the nodes on which an implementation's density is integrated, and searches for mass that they miss.

`ByDensity` takes its meshes from here. A mesh divides the support into cells at points called cuts, and holds
the density at a few nodes in each cell. For a discrete law, each cell is one term of a sum.

Much depends on `layout.exact`, the reference that a family of the catalog has. With a reference, we know
where the mass lies and how much is beyond the last node, so a small mesh will do and nothing is searched for.
Without one, a total other than 1 may only mean that the nodes have missed a narrow peak or gap.
"""

import math
from functools import partial

import numpy as np

from distcheck.laws.far import outward, trusted_logs
from distcheck.laws.layout import PILOT, Layout
from distcheck.laws.nodes import NO_FAR_TAILS, extended, integrated, summed
from distcheck.laws.quadrature import Mesh
from distcheck.model.methods import METHODS
from distcheck.model.precision import Array
from distcheck.results import Region
from distcheck.table.sampler import SURELY_SEEN, Sampler
from distcheck.table.shared import shared

USUAL_TERMS, MOST_TERMS = 2**14, 2**18
"""A sum takes more than the usual terms if the law is wide, or if mass is missing."""
FEWEST_TERMS = 256
WIDTHS_SUMMED = 256
"""A sum should span this many widths of the law."""
SPANS_SUMMED = 4
"""A sum need not span more than this many times the range of the cuts."""
SPARSE = 8
"""A reproducer's mesh starts from one in so many of the cuts."""
FARTHEST_TERM = 2.0**32
"""Further out, a mass function that goes through log-gammas has too few digits left."""
SPARSE_SUPPORT = 100
"""A discrete law is sparse if fewer than one in so many of its counts have mass."""
SCANS = 3
MOST_SCANNED, FEWEST_SCANNED = 2**15, 256
"""How many points each of the dense scans for missing mass takes."""
SCAN_SECONDS = 2.0
"""A slow density gets only as many points, for the scans or for a sum, as it can answer in this time."""
SEARCHES = 4
"""How often the mesh is refined around the peaks and gaps that were found."""
STRAYS_FOLLOWED = 8
"""How many peaks and gaps each of those refinements takes up."""
STRAY = 0.1
"""A log density this far from those at the nodes on either side shows a peak or a gap between them."""
DEEPEST_SUMMED, DEEPEST_CUT = 12, 60
"""With a reference, sums and integrals are cut only down to tail probabilities of exp(-depth).

The reference gives the mass beyond the nodes, so deeper cuts would mainly cost more calls of the density.
"""
LEAST_BRIEF_TAIL = 1e-15
"""With a reference, or at a case that is only checked briefly, no work is spent on a smaller tail."""
ROUNDING_OF_TOTAL = 1e3
"""A total may be this many eps from 1 before mass counts as missing."""


class Meshing:
    """The meshes of one density `method` at one set of parameters, without the atoms (point masses)."""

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
        """The probability of each atom, which is what the density method returns there."""
        return np.exp(self.log_density(self.layout.atoms)) if len(self.layout.atoms) else np.zeros(0)

    def mass_of_atoms_up_to(self, x: Array) -> Array:
        return np.asarray((x[:, None] >= self.layout.atoms) @ self.masses)

    @property
    def least_tail(self) -> float:
        """The smallest tail probability that an integral of the density is trusted to give."""
        if self.instance.trial.brief or self.layout.exact:
            return LEAST_BRIEF_TAIL
        # Below this, the density may have underflowed over a wide stretch that still has mass.
        return math.sqrt(self.precision.tiny)

    @property
    def _cuts(self) -> Array:
        """The cuts from which a mesh starts."""
        layout, cuts = self.layout, self.layout.grid
        if layout.exact:
            _, _, logcdf, logsf = layout.exact.reference.tails(cuts)
            depth = -np.minimum(logcdf, logsf)
            cuts = cuts[depth < (DEEPEST_SUMMED if self.support.discrete else DEEPEST_CUT)]
        return np.union1d(cuts, layout.inside(layout.around_atoms)) if len(layout.atoms) else cuts

    def _missing_mass(self, mesh: Mesh) -> float:
        return float(1 - mesh.total.value - self.masses.sum())

    def _misses_mass(self, mesh: Mesh) -> bool:
        gap = abs(self._missing_mass(mesh))
        return not self.layout.exact and gap > mesh.total.uncertainty + ROUNDING_OF_TOTAL * self.precision.eps

    @shared
    def cells(self) -> Mesh:
        """The mesh of the law without its atoms. If it totals 1, no search for more mass is needed."""
        mesh = self._integrate(self._cuts)
        return self.searched if self._misses_mass(mesh) or not mesh.total.is_known else mesh

    @shared
    def _search(self) -> tuple[Mesh, bool]:
        """A mesh that is refined around hidden peaks and gaps, and whether none is left to follow up."""
        cuts = self._cuts
        for _ in range(SEARCHES + 1):
            mesh = self._integrate(cuts, searching=True)
            if not self._misses_mass(mesh):
                return mesh, True
            strays = self._strays(mesh, self._suspects(mesh))
            if not len(strays):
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
        return self._search[1] and not self._may_lie_beyond(self.searched)

    def beyond(self, mesh: Mesh) -> list[Array]:
        """For each infinite end of the support, points from the mesh's last node to the largest float."""
        sides = ((self.support.low, mesh.x[0, 0]), (self.support.high, mesh.x[-1, -1]))
        return [outward(float(last), self.layout.bulk) for end, last in sides if math.isinf(end)]

    def _may_lie_beyond(self, mesh: Mesh) -> bool:
        """Whether the missing mass could lie where the mesh has no nodes, though no draw has shown it."""
        missing = self._missing_mass(mesh)
        if not missing > 0:
            return False
        if self.support.discrete:
            # A sparse law may still have heavy terms where the sum stops taking every count.
            logs = mesh.log_density[mesh.weights == 1]
            with_mass = np.flatnonzero(logs > -np.inf)
            is_sparse = 1 < len(with_mass) < np.ptp(with_mass) / SPARSE_SUPPORT
            skips_counts = len(logs) <= self.support.high - self.support.low
            return bool(
                is_sparse and skips_counts and np.exp(logs[with_mass].min()) > missing / SPARSE_SUPPORT
            )
        for x in self.beyond(mesh):
            distance = np.abs(x - self.layout.bulk.centre)
            by_decade = trusted_logs(self.layout, self.method, x) + np.log(distance)
            least = np.fmax(by_decade[:1] + STRAY, math.log(self.precision.eps))
            if np.any((by_decade > least) & (by_decade < 0)):  # A decade cannot hold more than all the mass.
                return True
        return False

    def _integrate(self, cuts: Array, searching: bool = False) -> Mesh:
        layout = self.layout
        if self.support.discrete:
            return self._sum(cuts, self._most_terms(searching))
        # In a search, the implementation's own cdf shows which cells lack mass. A reference leaves no need.
        cdf = self._continuous_cdf if searching and layout.tail and not layout.exact else None
        refines_far_tails = self.least_tail < LEAST_BRIEF_TAIL
        least_tail = self.least_tail if refines_far_tails else NO_FAR_TAILS
        return integrated(self.continuous_part, cuts, layout.bulk, cdf, least_tail)

    def _continuous_cdf(self, x: Array) -> Array:
        return np.asarray(self.layout.cdf(x) - self.mass_of_atoms_up_to(x))

    def _most_terms(self, searching: bool) -> int:
        if searching:
            wanted: float = MOST_TERMS
        elif self.layout.bulk.width > MOST_TERMS:  # No sum could span the law, so thin terms do the work.
            wanted = USUAL_TERMS
        else:
            wanted = min(max(WIDTHS_SUMMED * self.layout.bulk.width, USUAL_TERMS), MOST_TERMS)
        return USUAL_TERMS if self.layout.exact else self._affordable(int(wanted), least=FEWEST_TERMS)

    def _sum(self, cuts: Array, most: int) -> Mesh:
        span = int(min(SPANS_SUMMED * np.ptp([*cuts, self.layout.bulk.centre]) + FEWEST_TERMS, most))
        return self.instance.remembered((self.method, "sum", span), partial(self._sum_over, span))

    def _sum_over(self, span: int) -> Mesh:
        """A sum of `span` terms around the centre, carried on thinly if a heavy tail lies beyond them."""
        support, bulk, exact = self.support, self.layout.bulk, self.layout.exact
        first = max(support.low, min(math.floor(bulk.centre - span // 2), support.high - span + 1))
        mesh = summed(self.log_density, first, min(support.high, first + span - 1), support)
        if exact or not self._can_afford(USUAL_TERMS // 2):
            return mesh
        # If the total and the fourth moment have converged, so have the moments between them.
        squares = ((mesh.x - bulk.centre) / bulk.width) ** 2
        if mesh.integral(squares * squares + 1).uncertainty < self.precision.sqrt_eps:
            return mesh
        farthest = min(FARTHEST_TERM, 0.25 / self.precision.eps)
        longer = extended(mesh, lambda x: self.log_density(x, "tail"), support, farthest)
        # The method may have given no values out there, as when it was too slow.
        has_a_far_end = np.count_nonzero(~np.isnan(longer.log_density)) > len(mesh.x)
        return longer if longer.total.uncertainty < math.inf and has_a_far_end else mesh

    def _affordable(self, wanted: int, least: int) -> int:
        """How many of the wanted points the density can answer in time, but no fewer than `least`."""
        seconds = self.instance.subject.pace.expected_seconds(self.method, wanted)
        return wanted if seconds < SCAN_SECONDS else max(int(wanted * SCAN_SECONDS / seconds), least)

    def _can_afford(self, points: int) -> bool:
        return self._affordable(points, least=0) >= points

    def _suspects(self, mesh: Mesh) -> Array:
        """Where a peak or a gap could hide: at the code's own numbers, at draws, and all along the line."""
        layout, bulk = self.layout, self.layout.bulk
        count = self._affordable(SCANS * MOST_SCANNED, least=SCANS * FEWEST_SCANNED) // SCANS
        numbers = layout.numbers()
        decades_apart = 1 if count == MOST_SCANNED else 4
        offsets = np.append(0, np.outer([-1, 1], 10.0 ** np.arange(-12, 1, decades_apart)))
        near_numbers = (numbers[:, None] + np.maximum(np.abs(numbers[:, None]), 1) * offsets).ravel()
        draws = np.append(layout.pilot(), self._unexpected_draws(mesh))

        # The scans are even in probability, in the log of the distance from the centre, and in x.
        shares = (np.arange(count) + 0.5) / count
        signed = 2 * shares - 1
        scale = max(np.abs(numbers[np.abs(numbers) < 1e12]).max(initial=1), abs(bulk.centre), bulk.width)
        by_mass = mesh.shares_of_mass(shares)
        by_magnitude = bulk.centre + bulk.width * np.sinh(signed * np.arcsinh(1e3 * scale / bulk.width))
        by_distance = np.clip(3 * scale * signed, self.support.low, self.support.high)
        return layout.inside(np.concatenate([near_numbers, draws, by_mass, by_magnitude, by_distance]))

    def _unexpected_draws(self, mesh: Mesh) -> Array:
        """Of enough draws for some to land in the missing mass, those at which the mesh has least density."""
        missing = self._missing_mass(mesh)
        is_reportable = missing > mesh.total.uncertainty + self.precision.error_tolerance
        if not (is_reportable and SURELY_SEEN / missing > PILOT and len(self.layout.pilot())):
            return np.zeros(0)
        sampler = Sampler(self.instance)
        count = sampler.affordable(min(2 * SURELY_SEEN / missing, self.instance.trial.profile.confirm))
        x = np.unique(np.concatenate([*sampler.sample(count)]))
        density = np.nan_to_num(np.exp(mesh.log_density.ravel()))
        expected = np.interp(x, mesh.x.ravel(), density, left=0, right=0)
        return x[np.argsort(expected, kind="stable")[:FEWEST_SCANNED]]

    def _strays(self, mesh: Mesh, x: Array) -> Array:
        """The points of x at which the density is far from its values at the nodes on either side."""
        nodes, logs = mesh.x.ravel(), np.nan_to_num(mesh.log_density.ravel(), nan=-np.inf, neginf=-np.inf)
        x = self.layout.without_atoms(np.setdiff1d(x, nodes))
        got, after = self.log_density(x, "tail"), np.searchsorted(nodes, x)
        padded = np.concatenate([[-np.inf], logs, [-np.inf]])
        sides, between = padded[[after, after + 1]], (after > 0) & (after < len(nodes))
        lower, higher = sides.min(axis=0), sides.max(axis=0)
        noise = math.log(self.precision.eps / self.layout.bulk.width)
        peaks = np.where((got > noise) & (between | self.support.discrete), got - higher, 0)
        gaps = np.where(lower > noise, lower - got, 0)
        stray = np.fmax(peaks, gaps) > STRAY
        # Points between the same two nodes show the same peak, so only the densest of them is kept.
        densest_first = np.flatnonzero(stray)[np.argsort(-np.fmax(got, lower)[stray])]
        firsts = np.sort(np.unique(after[densest_first], return_index=True)[1])
        return np.asarray(x[densest_first[firsts[:STRAYS_FOLLOWED]]])

    def _cuts_around(self, x: float) -> Array:
        """Cuts ever nearer to a point, so that some cell has the width of whatever lies there."""
        steps = max(abs(x), self.layout.bulk.width) * 0.1 ** np.arange(1, self.precision.digits - 2)
        return np.concatenate([[x], x - steps, x + steps])
