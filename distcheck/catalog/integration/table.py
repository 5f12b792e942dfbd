"""The total, the tails and the expectations of one density, from values that they all share.

Each is an adaptive sum over the cells of the pieces. The heaviest cell comes first, and a cell is halved
until its error is negligible beside the sum so far. A tail is therefore as accurate, relative to its own
size, far out as in the body.
"""

import heapq
import itertools
import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from flint import arb, ctx

from distcheck.catalog.balls import INF, NAN, NoLaw, Unanswerable, Undefined, is_infinite
from distcheck.catalog.integration.pieces import PEAK_DROP, Coordinate, LogDensity, Panel, counts, stretches
from distcheck.catalog.integration.rule import degree
from distcheck.catalog.special.accuracy import goal, within

Integrand = Callable[[arb, arb], arb]
"""A function of a point and of the log density there."""

MOST_PRECISION = 1000
"""At a higher working precision a table would take seconds, and what failed below it seldom settles."""
MOST_PANELS = 300
"""An integral that needs more cells is given up. A jump that no landmark announced takes about 100."""
MOST_CELLS = 3000
"""The same limit, for cells that are halved with no look inside."""
STEEP_PER_DEGREE = 0.5
"""A polynomial fits an exponential to the usual bits if its log falls by at most this for each degree."""
MARGIN = 4
"""A cell is left out if the log of its part is this much below that of the error that a sum may have."""
VANISHED = 1e6
"""An integrand whose log is this far below that of the largest weight is 0, whatever else it sums to."""
SPARE_BITS = 16
"""The error of each cell is this many bits above the goal, which leaves a sum about 14 digits."""
SETTLED_BITS = 32
"""A statistic may be this many bits short of the goal, which leaves it 11 digits by a cautious estimate."""


def settled(value: arb, scale: arb | int) -> arb:
    """The midpoint of a statistic whose error is negligible beside it or beside `scale`, or else its ball.

    A statistic that passes through 0, such as a skewness, may have no certain digit however far an integral
    is taken. Its error is judged against such a scale too.
    """
    if not value.rad() * 2 ** (goal() - SETTLED_BITS) < value.abs_lower().max(scale):
        return value
    return arb(0) if value.contains(0) else value.mid()


class _Cell(NamedTuple):
    priority: float
    """Minus the log of a rough bound on the cell's part in the sum, so that the heaviest sorts first."""
    piece: int
    a: Coordinate
    b: Coordinate


class _Cut(NamedTuple):
    """Limits a sum to one side of a point."""

    t: arb
    near: Coordinate
    """The coordinate as the ends of cells have it."""
    upper: bool


class Table:
    """The integrals of a density between two ends, at the present working precision. None is normalized.

    `landmarks` are the points at which the density may have a kink, a jump, a pole or a narrow peak.
    """

    def __init__(self, logpdf: LogDensity, low: arb, high: arb, landmarks: Sequence[arb], discrete: bool):
        if ctx.prec > MOST_PRECISION:
            raise Unanswerable
        self.discrete = discrete
        self.pieces = (counts if discrete else stretches)(logpdf, low, high, landmarks)
        self._is_known = all(piece.cuts and piece.is_resolved for piece in self.pieces)
        peaks = [piece.node(t) for piece in self.pieces for t in piece.peaks or piece.cuts]
        peaks = [node for node in peaks if not node.log_weight.is_nan()]
        self._peak = max(peaks, key=lambda node: node.log_weight.mid(), default=None)
        self._top = self._peak.log_weight.mid() if self._peak else NAN
        self._heights: dict[tuple[int, Coordinate], float] = {}
        self._beyond: dict[tuple[int, int, bool], arb] = {}

    @property
    def centre(self) -> arb:
        """The point at which the weight is largest."""
        return self._peak.x.mid() if self._peak else NAN

    @property
    def log_density_at_centre(self) -> arb:
        return self._peak.log_density if self._peak else NAN

    def _height(self, piece: int, t: Coordinate, function: Integrand | None = None) -> float:
        """The log of a bound on the integrand at a point, relative to the largest weight."""
        if (piece, t) not in self._heights:
            log_weight = self.pieces[piece].node(t).log_weight
            self._heights[piece, t] = float(log_weight.mid() - self._top + log_weight.rad())
        height = self._heights[piece, t]
        if function is None or height == -math.inf:
            return height
        x, log_density, log_weight = self.pieces[piece].node(t)
        size = abs(function(x, log_density))
        if size.is_zero():
            return -math.inf
        # Far out these two logs are huge and nearly cancel, so they are added as balls.
        log_size = size.log() if size.rel_accuracy_bits() > 0 else size.abs_upper().log()
        return float((log_size + log_weight - self._top).upper())

    def _cell(self, piece: int, a: Coordinate, b: Coordinate, function: Integrand | None) -> _Cell:
        heights = self._height(piece, a, function), self._height(piece, b, function)
        is_unknown = math.isnan(heights[0]) or math.isnan(heights[1])
        return _Cell(-math.inf if is_unknown else -max(heights) - math.log(b - a), piece, a, b)

    def _cells(self, piece: int, cuts: Sequence[Coordinate], function: Integrand | None) -> list[_Cell]:
        """The cells between some cuts, and between further ones around each peak of the integrand."""
        if function is not None:  # The scan has resolved only the peaks of the weight itself.
            height = partial(self._height, piece, function=function)
            heights = [*map(height, cuts)]
            tops = [i for i in range(1, len(cuts) - 1) if heights[i - 1] < heights[i] >= heights[i + 1]]
            around = [self.pieces[piece].close_in([*cuts[i - 1 : i + 2]], height, PEAK_DROP)[0] for i in tops]
            cuts = sorted({*cuts, *itertools.chain(*around)})
        return [self._cell(piece, a, b, function) for a, b in itertools.pairwise(cuts)]

    def _is_steep(self, cell: _Cell, function: Integrand | None, share_of_bits: float) -> bool:
        """Whether the integrand spans too large a factor for a fit to this share of the usual bits.

        A zero of the function alone does not count.
        """
        _, piece, a, b = cell
        most = STEEP_PER_DEGREE * degree() / share_of_bits**2
        falls = (
            abs(self._height(piece, a, each) - self._height(piece, b, each)) for each in (None, function)
        )
        return all(most < fall < math.inf for fall in falls) and not self.pieces[piece].is_direct(a, b)

    def _sum(
        self,
        cells: Iterable[_Cell],
        function: Integrand | None = None,
        cut: _Cut | None = None,
        start: arb | int = 0,
        used: list[Panel] | None = None,
        bits: int = 0,
    ) -> arb:
        """`start` plus the integral over the cells. The panels that it rests on are added to `used`."""
        waiting, total, panels = sorted(cells), arb(start), 0
        bits = bits or goal() - SPARE_BITS
        size, tolerance = total.abs_upper(), arb(2) ** -bits
        negligible = self._negligible_beside(size * tolerance)
        for _ in range(MOST_CELLS):
            if not waiting or waiting[0].priority >= negligible:
                return total + within(size * tolerance)
            cell = heapq.heappop(waiting)
            _, index, a, b = cell
            piece = self.pieces[index]
            if cut and (b <= cut.near if cut.upper else a >= cut.near):
                continue
            share_of_bits = min((negligible - cell.priority) / (bits * math.log(2) + MARGIN), 1)
            if piece.has_rule(a, b) and not self._is_steep(cell, function, share_of_bits):
                panel, panels = piece.panel(a, b), panels + 1
                if cut and a <= cut.near <= b:
                    value, error = panel.mass_beside(cut.t - a, cut.upper)
                else:
                    value, error = panel.estimate(_weighted(panel, function)) if function else panel.mass
                if not value.is_finite():
                    return NAN
                if not error > (size + value.abs_upper()) * tolerance:
                    total, size = total + value + within(error), size + value.abs_lower()
                    negligible = self._negligible_beside(size * tolerance)
                    if used is not None:
                        used.append(panel)
                    continue
            middle = piece.split(a, b)
            if middle is None or panels > MOST_PANELS:
                break
            heapq.heappush(waiting, self._cell(index, a, middle, function))
            heapq.heappush(waiting, self._cell(index, middle, b, function))
        raise Unanswerable

    def _negligible_beside(self, error: arb) -> float:
        """The priority from which a cell adds much less than this error to a sum."""
        return MARGIN - float(error.mid().log() - self._top) if error > 0 else math.inf

    def _divergence(self, function: Integrand | None) -> arb:
        """0 if the integral exists, else the infinity that it goes to, or NaN if that cannot be told.

        It diverges at an end if the last two steps of the scan, which are far beyond the floats, show no
        fall.
        """
        signs = set()
        for index, piece in enumerate(self.pieces):
            for end in piece.open_ends:
                outer, inner = (piece.cuts[-1], piece.cuts[-2]) if end else (piece.cuts[0], piece.cuts[1])
                last, before = (
                    self._height(index, t, function) + math.log(abs(t) + 1) for t in (outer, inner)
                )
                if last < -VANISHED:
                    continue
                if last < before - 1:
                    if not last < max(self._height(index, t, function) for t in piece.cuts) - goal():
                        raise Unanswerable  # It falls, but too slowly to be followed.
                    continue
                x, log_density, log_weight = piece.node(outer)
                is_certain = log_weight.rad() < 1 or log_weight > piece.node(inner).log_weight
                if not (is_certain and piece.is_seen_to_the_end(end)):
                    return NAN
                signs.add(function(x, log_density) > 0 if function else True)
        if len(signs) > 1:
            raise Undefined
        return arb(0) if not signs else INF if True in signs else -INF

    def integral(
        self,
        function: Integrand | None = None,
        used: list[Panel] | None = None,
        bits: int = 0,
        floor: arb | int = 0,
    ) -> arb:
        """The integral of the density times a function. It raises Undefined if that diverges both ways.

        Its error is small beside the integral of the integrand's size, or beside `floor` if that is larger.
        """
        if self._top == -INF:
            return arb(0)
        if not (self._is_known and self._top.is_finite()):
            return NAN
        divergence = self._divergence(function)
        if not divergence.is_zero():
            return divergence
        cells = (self._cells(index, piece.cuts, function) for index, piece in enumerate(self.pieces))
        return self._sum(itertools.chain(*cells), function, start=floor, used=used, bits=bits) - floor

    def for_a_statistic(self, function: Integrand | None, floor: arb | int) -> arb:
        """An integral to fewer bits, which are enough for `settled`."""
        value = self.integral(function, bits=goal() - SETTLED_BITS + 14, floor=floor)
        # If the density itself shows no fall, its mass lies beyond the scan, and nothing is known to diverge.
        return NAN if is_infinite(value) and not self._divergence(None).is_zero() else value

    @cached_property
    def log_total(self) -> arb:
        """The log of the constant that normalizes the density. Raises NoLaw if there is none."""
        if self.discrete and self._top.is_finite():
            # If one count has nearly all the mass, the rest must keep its digits for the log of that mass.
            centre, log_mass = self.centre, self.log_density_at_centre
            total = _as_a_constant(self.integral(lambda x, _: arb(x != centre))) / log_mass.exp()
            log_total = log_mass + total.log1p()
        else:
            total = _as_a_constant(self.integral())
            log_total = total.log()
            if total.is_zero():
                raise NoLaw("the density is 0 wherever it was tried")
        if is_infinite(total):
            raise NoLaw("the density has no finite total")
        return log_total

    def mass_beside(self, x: arb, upper: bool) -> arb:
        """The mass above a point of the support, or up to it."""
        if not (self._is_known and self._top.is_finite()):
            return NAN
        for index, piece in enumerate(self.pieces):
            if x == piece.high:
                return self._mass_beyond(index, len(piece.cuts) - 1, upper)
            if piece.low < x < piece.high:
                t = piece.coordinate(x)
                near = int(t.unique_fmpz()) if isinstance(piece.cuts[0], int) else float(t)
                above = (bisect_right if upper else bisect_left)(piece.cuts, near)
                if not 0 < above < len(piece.cuts):  # The point is beyond the end of the scan.
                    rest = self._mass_beyond(index, max(above - 1, 0), upper)
                    return rest + piece.mass_far_beyond(t, upper) if upper == bool(above) else rest
                beyond = self._mass_beyond(index, above if upper else above - 1, upper)
                cell = self._cell(index, piece.cuts[above - 1], piece.cuts[above], None)
                return self._sum([cell], cut=_Cut(t, near, upper), start=beyond)
        # The point is within the ball of a landmark, or beyond the counts that are summed.
        piece = self.pieces[-1 if upper else 0]
        if x > piece.high if upper else x <= piece.low:
            return piece.mass_far_beyond(x, upper)
        return NAN

    def _mass_beyond(self, piece: int, position: int, upper: bool) -> arb:
        """The mass of all cells on one side of a cut."""
        if (piece, position, upper) not in self._beyond:
            cuts = self.pieces[piece].cuts
            cells = self._cells(piece, cuts[position:] if upper else cuts[: position + 1], None)
            for other in range(piece + 1, len(self.pieces)) if upper else range(piece):
                cells += self._cells(other, self.pieces[other].cuts, None)
            self._beyond[piece, position, upper] = self._sum(cells)
        return self._beyond[piece, position, upper]


def _as_a_constant(total: arb) -> arb:
    """A total without its radius, if that is negligible. An error in a common factor is never magnified."""
    return total.mid() if total.rel_accuracy_bits() >= goal() - SPARE_BITS - 4 else total


def _weighted(panel: Panel, function: Integrand) -> list[arb]:
    rows = zip(panel.x, panel.log_densities, panel.weights, strict=True)
    return [weight if weight.is_zero() else weight * function(x, log) for x, log, weight in rows]
