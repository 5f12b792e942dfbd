"""A part of the support on which a density is smooth, with a coordinate that suits it and a map of its mass.

On a `Stretch` the coordinate is the log of the distance from an end, or the log odds between two ends. A pole
and a power tail are then both an exponential decay. On `Counts` it is the count itself. The *weight* is the
density with respect to the coordinate.

A piece is scanned outward in growing steps, and more finely around each peak. That cuts it into *cells*, on
each of which the weight is taken to be largest at an end. The density is a ball with no limit on its
exponent, so a scan sees the slope toward a peak from any distance.
"""

import functools
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from flint import arb, arb_poly, ctx

from distcheck.catalog.balls import INF, NAN, is_infinite
from distcheck.catalog.integration.rule import Rule, degree, rule_for
from distcheck.catalog.special.accuracy import goal, whole, within

LogDensity = Callable[[arb], arb]
Coordinate = Any
"""A float on a stretch, and an int on counts."""

STEPS = (2, 4, 8, 16, 32, 64, 128, 256, 1024, 2**14, 2**20, 2**30, 2**40, 2**50, 2**62)
"""The steps of a scan. The last one shows the decay of a moment that is one ulp of a shape from diverging."""
ORIGINS = (0.0, -16.0, 16.0, -64.0, 64.0, -512.0, 512.0)
"""A scan starts at the first of these at which the formula can be evaluated."""
BOTTOMLESS = 1e13
"""A scan ends once the log weight falls by this much in one step."""
BOTTOMLESS_FOR_COUNTS = 1e7
"""The same for counts, whose steps are so much shorter that no power of the count falls by this much."""
SLOPE_STEP = 2.0**-30
PEAK_DROP = 4
"""A peak is resolved once the log weight at both neighbours is within this much of it."""
PANELS_KEPT = 30_000
"""That is the panels of about 1,000 laws, in 250 MB."""
LOG_OF_LARGEST_FLOAT = 709
FARTHEST_GUARDED = 1024
"""Up to this coordinate, a formula that cancels is given a working precision that makes up for it."""
FARTHEST_COUNT = 2**62
"""Beyond this count, a sum that still matters differs from the integral by less than floats show."""


class Node(NamedTuple):
    x: arb
    log_density: arb
    log_weight: arb


class Panel:
    """The weights at the nodes of one cell. With no rule, the nodes are all the counts in the cell."""

    def __init__(self, nodes: list[Node], rule: Rule | None, half_width: arb) -> None:
        self.x, self.log_densities = [node.x for node in nodes], [node.log_density for node in nodes]
        self.weights = [node.log_weight.exp() for node in nodes]
        self.rule, self._half_width = rule, half_width

    def estimate(self, values: list[arb]) -> tuple[arb, arb]:
        """The total over the cell and its error, from the values of an integrand at the nodes."""
        if not self.rule:
            return sum(values, arb(0)), arb(0)
        total, error = self.rule.estimate(values)
        return total * self._half_width, error * self._half_width

    @cached_property
    def mass(self) -> tuple[arb, arb]:
        return self.estimate(self.weights)

    @cached_property
    def _running_mass(self) -> arb_poly:
        assert self.rule
        # The powers of the polynomial cancel, which would magnify the radii of the weights.
        return self.rule.running_total([weight.mid() for weight in self.weights]) * self._half_width

    def mass_beside(self, offset: arb, upper: bool) -> tuple[arb, arb]:
        """The mass above, or up to, a point at this offset from the lower end of the cell, and its error."""
        if not self.rule:
            count = whole(offset)
            return self.estimate(self.weights[count:] if upper else self.weights[:count])
        running = self._running_mass
        at = running((offset / self._half_width - 1).mid())
        at += within(4 * self.mass[0].rad() + offset.rad() * max(self.weights, key=arb.mid))
        return running(arb(1)) - at if upper else at - running(arb(-1)), self.mass[1]


class Piece(ABC):
    """The values above `low` and up to `high`."""

    low: arb
    high: arb

    def __init__(self) -> None:
        self._nodes: dict[Coordinate, Node] = {}
        self.cuts: list[Coordinate] = []
        """The ends of the cells, in order. There are none if the formula cannot be evaluated."""
        self.peaks: list[Coordinate] = []
        self.is_resolved = True
        """False if a peak is narrower than the coordinate can show."""
        self.open_ends: tuple[int, ...] = ()
        """The indices, 0 or -1, of the cuts beyond which the piece goes on."""

    @abstractmethod
    def _evaluate(self, t: arb) -> Node: ...

    @abstractmethod
    def new_panel(self, a: Coordinate, b: Coordinate) -> Panel: ...

    @abstractmethod
    def coordinate(self, x: arb) -> arb: ...

    @abstractmethod
    def split(self, a: Coordinate, b: Coordinate) -> Coordinate | None:
        """Where to cut a cell in two, or None if it is too narrow."""

    @abstractmethod
    def mass_far_beyond(self, t: arb, upper: bool) -> arb:
        """The mass beyond a point that lies past the end of the scan."""

    def is_direct(self, a: Coordinate, b: Coordinate) -> bool:
        """Whether the cell's total is a plain sum, which has no error."""
        return False

    def has_rule(self, a: Coordinate, b: Coordinate) -> bool:
        return True

    def is_seen_to_the_end(self, end: int) -> bool:
        """Whether enough of this side was evaluated to tell that an integral over it diverges."""
        return True

    def node(self, t: Coordinate) -> Node:
        if t not in self._nodes:
            self._nodes[t] = self._evaluate(arb(t))
        return self._nodes[t]

    def panel(self, a: Coordinate, b: Coordinate) -> Panel:
        return _kept_panel(self, a, b)

    def _level(self, t: Coordinate) -> arb:
        return self.node(t).log_weight.mid()

    def _falls_by(self, drop: float, inner: Coordinate, outer: Coordinate) -> bool:
        return bool(self._level(outer).is_finite() and self._level(outer) < self._level(inner) - drop)

    def close_in(
        self, row: list[Coordinate], level: Callable[[Coordinate], Any], drop: float
    ) -> tuple[set[Coordinate], list[Coordinate]]:
        """Cut around the peak of three cuts until no point between them can be `drop` above the middle one.

        It returns the new cuts, and the last three. A cell is weighed by its ends, so one that hid a far
        higher point could be taken to be negligible.
        """
        added: set[Coordinate] = set()
        while True:
            left, peak, right = row
            sides = [(left, peak), (peak, right)]
            falls = [float(level(peak) - level(outer)) for outer in (left, right)]
            too_wide = [not fall < drop for fall in falls]
            if not any(too_wide):  # The rise toward the middle cut may go on into the cell beyond it.
                ratio = (right - peak) / (peak - left)
                too_wide = [falls[1] / ratio > 2 * drop, falls[0] * ratio > 2 * drop]
            cuts = (self.split(*side) for side in itertools.compress(sides, too_wide))
            fresh = {cut for cut in cuts if cut is not None}
            if not fresh:
                return added, row
            added |= fresh
            points = sorted({*row, *fresh})
            best = points.index(max(points[1:-1], key=level))
            row = points[best - 1 : best + 2]

    def _resolve_peaks(self, points: Iterable[Coordinate], drop: float) -> None:
        """Cut the cells beside each peak of a scan until the peak is resolved."""
        cuts = sorted({*points})
        added = {*cuts}
        for left, peak, right in zip(cuts, cuts[1:], cuts[2:], strict=False):
            # The first comparison is of balls, so that rounding on a level stretch makes no peak.
            if not self.node(left).log_weight < self._level(peak) >= self._level(right):
                continue
            fresh, (left, peak, right) = self.close_in([left, peak, right], self._level, drop)
            added |= fresh
            self.peaks.append(peak)
            if drop and max(self._level(left), self._level(right)) < self._level(peak) - drop:
                self.is_resolved = False
        self.cuts = sorted(added)


@functools.lru_cache(maxsize=PANELS_KEPT)
def _kept_panel(piece: Piece, a: Coordinate, b: Coordinate) -> Panel:
    return piece.new_panel(a, b)


class _Continuation(NamedTuple):
    """The straight line that stands for the log weight beyond the point up to which it can be evaluated."""

    start: float
    level: arb
    slope: arb
    is_only_a_bound: bool
    """True if the decay steepens, or if an infinite tail may yet take a turn within the range of floats."""


class Stretch(Piece):
    """An interval of a continuous law, with at most one infinite end."""

    def __init__(self, logpdf: LogDensity, low: arb, high: arb) -> None:
        super().__init__()
        self._logpdf, self.low, self.high = logpdf, low, high
        self._width, self._log_width = high - low, (high - low).log()
        self._infinite_side = is_infinite(high) - is_infinite(low)
        self._continuations: dict[int, _Continuation] = {}
        self._guarded_from = {-1: math.inf, 1: math.inf}
        """For each side, the size of the coordinate beyond which the working precision is raised."""
        origin = next(filter(self._is_usable, ORIGINS), None)
        if origin is not None:
            self.open_ends = (0, -1)
            self._resolve_peaks([origin, *self._scan(origin, -1), *self._scan(origin, 1)], PEAK_DROP)

    def _point(self, t: arb) -> tuple[arb, arb]:
        """The value at a coordinate, and the log of its derivative by the coordinate."""
        if self._infinite_side:
            return (self.low + t.exp(), t) if self._infinite_side > 0 else (self.high - (-t).exp(), -t)
        log_odds = -abs(t)
        odds = log_odds.exp()
        distance = self._width * odds / (1 + odds)
        x = self.high - distance if t > 0 else self.low + distance
        return x, self._log_width + log_odds - 2 * odds.log1p()

    def coordinate(self, x: arb) -> arb:
        if self._infinite_side:
            return (x - self.low).log() if self._infinite_side > 0 else -(self.high - x).log()
        return ((x - self.low) / (self.high - x)).log()

    def _evaluate(self, t: arb) -> Node:
        for side, line in self._continuations.items():
            if (distance := side * (t - line.start)) > 0:
                x, log_slope = self._point(t)
                log_weight = line.level + line.slope * distance
                if line.is_only_a_bound:
                    log_weight += within(arb(1))
                return Node(x, log_weight - log_slope, log_weight)
        if self._guarded_from[1 if t > 0 else -1] < abs(t) <= FARTHEST_GUARDED:
            with ctx.workprec(ctx.prec + 64 * math.ceil(abs(float(t)) / math.log(2) / 64)):
                return self._by_the_formula(t.mid())
        return self._by_the_formula(t)

    def _by_the_formula(self, t: arb) -> Node:
        x, log_slope = self._point(t)
        log_density = self._logpdf(x) if self.low < x < self.high else NAN
        return Node(x, log_density, log_density + log_slope)

    def _is_usable(self, t: float) -> bool:
        """Whether the formula keeps its digits there. Very near an end or very far out, it may cancel."""
        level = self.node(t).log_weight
        return bool(level == -INF or (level.is_finite() and level.rel_one_accuracy_bits() >= goal() - 8))

    def _scan(self, origin: float, side: int) -> list[float]:
        points = [origin]
        for step in STEPS:
            t = origin + side * step
            if self._guarded_from[side] == math.inf and side * t > 0 and not self._is_usable(t):
                self._guarded_from[side] = max(side * points[-1], 0)
                del self._nodes[t]
            if side not in self._continuations and not self._is_usable(t):
                points.append(self._continue(side, points[-1], t))
            points.append(t)
            if self._falls_by(BOTTOMLESS, points[-2], t):
                break
        return points

    def _continue(self, side: int, usable: float, unusable: float) -> float:
        """Find how far the formula is usable, and return that point. Beyond it, go on in a straight line.

        The ball of the slope allows for its change over the last steps. So the line leads to a certain result
        only if the density is a pure power by then, or if what is left is negligible.
        """
        for _ in range(4 if abs(usable) < FARTHEST_GUARDED else 0):
            middle = (usable + unusable) / 2
            usable, unusable = (middle, unusable) if self._is_usable(middle) else (usable, middle)
        step = max(abs(usable) / 64, 1)
        last, before, earlier = (self.node(usable - side * step * back).log_weight for back in range(3))
        slope, previous = (last - before) / step, (before - earlier) / step
        is_only_a_bound = side == self._infinite_side and side * usable < LOG_OF_LARGEST_FLOAT
        if last == -INF:
            slope = arb(0)
        elif slope < 1.1 * previous < 0:  # A decay that steepens lies below the line of its earlier slope.
            slope, is_only_a_bound = previous, True
        else:
            slope = previous.union(2 * slope - previous)
        self._continuations[side] = _Continuation(usable, last, slope, is_only_a_bound)
        self._nodes = {t: node for t, node in self._nodes.items() if side * t <= side * usable}
        return usable

    def is_seen_to_the_end(self, end: int) -> bool:
        line = self._continuations.get(1 if end else -1)
        return not (line and line.is_only_a_bound)

    def mass_far_beyond(self, t: arb, upper: bool) -> arb:
        """The weight falls so steeply there that its integral is its value over the slope of its log."""
        before, at, after = (self._evaluate(t + k * SLOPE_STEP).log_weight for k in (-1, 0, 1))
        slope = (before - after if upper else after - before) / (2 * SLOPE_STEP)
        bend = (before - 2 * at + after) / SLOPE_STEP**2
        error = 4 * abs(bend) / (slope * slope) + SLOPE_STEP
        return (at - slope.log() + within(error)).exp() if error < 0.1 else NAN

    def split(self, a: float, b: float) -> float | None:
        near, far = sorted((abs(a), abs(b)))
        is_long = a * b > 0 and near >= 16 and far > 4 * near
        middle = math.copysign(2.0 ** round(math.log2(near * far) / 2), a) if is_long else (a + b) / 2
        return middle if a < middle < b else None

    def new_panel(self, a: float, b: float) -> Panel:
        rule, middle, half_width = rule_for(None), (arb(a) + b) / 2, (arb(b) - a) / 2
        inner = [self._evaluate(middle + half_width * u) for u in rule.nodes[1:-1]]
        return Panel([self.node(a), *inner, self.node(b)], rule, half_width)


class Counts(Piece):
    """The whole numbers from `first` to `last`. A cell has those above its lower end."""

    def __init__(self, logpdf: LogDensity, first: int, last: int, landmarks: Sequence[int]) -> None:
        super().__init__()
        self._logpdf, self._origin = logpdf, min(max(0, first), last)
        points = [*self._scan(-1, first, landmarks), *self._scan(1, last, landmarks)]
        first, last = min(points), max(points)
        self.low, self.high = arb(first - 1), arb(last)
        self._nodes[first - 1] = self._nodes[last + 1] = Node(arb(first), -INF, -INF)
        near_landmarks = (count + step for count in landmarks for step in (-1, 0, 1))
        points += [count for count in near_landmarks if first < count < last]
        self._resolve_peaks([first - 1, *points, last + 1], drop=0)
        self.cuts.pop()  # The count after the last served only to let the last be a peak.

    def _scan(self, side: int, end: int, landmarks: Sequence[int]) -> list[int]:
        """Counts from the origin to an end, or to where the mass is so small that the piece can end there."""
        points, power = [self._origin], 0
        while side * (count := self._origin + side * 2**power) < side * end:
            points.append(count)
            is_past_all = all(side * (count - landmark) > 0 for landmark in landmarks)
            if is_past_all and self._falls_by(BOTTOMLESS_FOR_COUNTS, points[-2], count):
                return points
            power += 1 if power < 24 else 4
        return [*points, end]

    def _evaluate(self, t: arb) -> Node:
        log_mass = self._logpdf(t)
        return Node(t, log_mass, log_mass)

    def coordinate(self, x: arb) -> arb:
        return x

    def mass_far_beyond(self, t: arb, upper: bool) -> arb:
        """Only a bound is known, which is enough to tell that it underflows."""
        return within(self.node(self.cuts[-1 if upper else 1]).log_weight.exp() * FARTHEST_COUNT)

    def is_direct(self, a: int, b: int) -> bool:
        return b - a <= 2 * degree()

    def has_rule(self, a: int, b: int) -> bool:
        """Each size of a cell needs a rule of its own, so only powers of two get one."""
        return self.is_direct(a, b) or (b - a).bit_count() == 1

    def split(self, a: int, b: int) -> int | None:
        """The roundest number in binary between the ends, which leads to sizes that are powers of two."""
        if b - a < 2:
            return None
        a, b = a - self._origin, b - self._origin - 1
        if a < 0 <= b:
            return self._origin
        bits = (a ^ b).bit_length() - 1
        return self._origin + (b >> bits << bits)

    def new_panel(self, a: int, b: int) -> Panel:
        rule = None if self.is_direct(a, b) else rule_for(b - a)
        offsets = rule.offsets if rule else range(1, b - a + 1)
        return Panel([self._evaluate(arb(a + offset)) for offset in offsets], rule, arb(b - a) / 2)


def stretches(logpdf: LogDensity, low: arb, high: arb, landmarks: Iterable[arb]) -> list[Piece]:
    """The pieces of a continuous law. They are cut at 0, so that none is infinite both ways."""
    ends = [low]
    for point in sorted(filter(arb.is_finite, [arb(0), *landmarks]), key=arb.mid):
        if ends[-1] < point < high:
            ends.append(point)
    return [Stretch(logpdf, a, b) for a, b in itertools.pairwise([*ends, high])]


def counts(logpdf: LogDensity, low: arb, high: arb, landmarks: Iterable[arb]) -> list[Piece]:
    """The pieces of a discrete law: its counts, and a stretch for each infinite tail beyond the farthest."""

    def at_nearest_count(x: arb) -> arb:
        return logpdf(x.mid().floor().mid())

    last = whole(low.max(0)) + FARTHEST_COUNT if is_infinite(high) else whole(high)
    first = whole(high.min(0)) - FARTHEST_COUNT if is_infinite(low) else whole(low)
    near = Counts(logpdf, first, last, [whole(point) for point in landmarks if first < point < last])
    pieces: list[Piece] = [near]
    if is_infinite(low) and near.low < first:
        pieces.insert(0, Stretch(at_nearest_count, low, near.low))
    if is_infinite(high) and near.high == last:
        pieces.append(Stretch(at_nearest_count, near.high, high))
    return pieces
