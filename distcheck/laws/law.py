"""The one interface of every law: bounds on the value that a method should have.

A law is whatever can say what a method should return: the exact reference, or the implementation's other
methods. Checks compare what it returned with the law's `Bounds`. A "tail" is a cdf, an sf or the log of one.
"""

import math
import struct
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from distcheck.domains import Support
from distcheck.laws.bulk import Bulk
from distcheck.model.calls import Call
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import Method, tail_method
from distcheck.model.numbers import VACUOUS
from distcheck.model.precision import DRAW_ULPS, Array, Precision
from distcheck.results import Region

FARTHEST_COUNT = 1e4
"""A count that is more widths than this from the centre is in the tail, however much mass lies there."""
LARGEST_ORDINAL = 0x7FF0000000000000
"""Floats are ordered like their bits, and these are the bits of infinity."""


@dataclass(frozen=True)
class Points:
    """Where a method is called: at points of the variable, at levels of a quantile or at a moment's order."""

    x: Array
    region: Region
    depth: Array
    """Minus the log of the tail probability at each point."""
    refusable: bool = False
    """Whether a method may raise there."""


def split_by_depth(x: Array, depth: Array, bulk: Bulk) -> tuple[Points, Points]:
    """Split points of the support into those in the body and those in the tails, each from the centre out."""
    precision, order = bulk.precision, np.argsort(depth, kind="stable")
    x, depth = x[order], depth[order]
    body = (depth < -math.log(precision.sqrt_eps)) & ~precision.cannot_be_squared(x)
    if bulk.support.discrete:
        body &= np.abs(x - bulk.centre) < FARTHEST_COUNT * bulk.width
    return Points(x[body], "ordinary", depth[body]), Points(x[~body], "tail", depth[~body])


@dataclass(frozen=True)
class Derivation:
    """How a reproducer works out an expected value from the implementation's other calls."""

    expression: str
    """NumPy source over the answers to `calls`, the `constants` and the `steps`."""
    calls: Mapping[str, Call]
    slack: float = 0.0
    """How far the true value may lie from that of the expression."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    steps: Mapping[str, str] = field(default_factory=dict)
    """Source for named values that are worked out, in order, before the expression."""
    plain: bool = False
    """Whether it gives the probability or the density itself, even for a method that gives the log."""


@dataclass(slots=True)
class Bounds:
    """Where each value of a call should lie, as flat arrays. They are NaN where the law cannot tell."""

    low: Array
    high: Array
    """For exact values it is the very same array as `low`, which spares comparing the two."""
    floor: Any = 0.0
    """An error is measured against the expected value, or against this if it is larger."""
    source: str = "the exact value is"
    """Words that lead up to the expected value in a message."""
    stated_by: tuple[str, ...] = ()
    """The implementation's own methods that gave the bounds, and that may be the ones at fault."""
    second_look: Callable[[int, float], tuple[float, float] | None] | None = None
    """Costlier bounds for one value that seems off, given its index and the value itself.

    They allow for rounding the inputs, or come from a harder search. None accepts the value as right.
    """
    derivation: Callable[[int, float], Derivation] | None = None
    """How a reproducer gets a value, given its index and the absolute error that the derivation may add."""
    hard_limit: str = ""
    """The words for a limit that gets no tolerance, such as that a spread is never negative."""
    relative: bool = False
    """Whether a value that is off only relative to its own size, and not to the floor, has lost digits."""
    cancellation: float = 0.0
    """The error that textbook code makes here by subtracting raw moments. It counts as a loss of digits."""
    resolved: bool = True
    """False where the whole law lies within a few ulps, so that agreement would be no evidence."""
    must_answer: bool = True
    """False where the value may not exist, so that the method is free to raise."""

    @property
    def middle(self) -> Array:
        return self.low if self.low is self.high else _middle(self.low, self.high)

    @property
    def narrow(self) -> Array:
        """Where a value that lies within the bounds is thereby shown to be about right."""
        size = np.maximum(np.minimum(np.abs(self.low), np.abs(self.high)), self.floor)
        with np.errstate(invalid="ignore"):  # Bounds that are both infinite have no difference.
            return np.asarray((self.low == self.high) | (self.high - self.low <= 2 * VACUOUS * size))


def floor_of(method: Method) -> float:
    """The `Bounds.floor` of a density or a tail. A log passes through 0, so its floor is 1."""
    return 1.0 if method.log else 0.0


def _middle(low: Array, high: Array) -> Array:
    """Halfway between two bounds, or the finite one if the other is infinite."""
    return np.where(np.isinf(low), high, np.where(np.isinf(high), low, low / 2 + high / 2))


@dataclass(frozen=True)
class Divergent:
    """In place of bounds, for a moment that does not exist."""

    value: float | None
    """The infinity that it goes to, NaN if it has none, or None if the law does not tell which."""
    stated_by: tuple[str, ...] = ()
    at_least: float = math.inf
    """If the integral is on the brink, or its tail cannot be followed, the moment may only be this large."""


class Law(ABC):
    """A source of expected values. Where it can tell nothing at all about a method, it raises NoVerdict."""

    precision: Precision

    @abstractmethod
    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        """Bounds on a density or a tail at some points."""

    def statistic(self, method: str, order: int = 0) -> Bounds | Divergent:
        """Bounds on a method that takes no point, or on the raw moment of some order."""
        raise NoVerdict("unopposed", f"nothing here implies a value for {method}")

    def enclose(self, method: str, points: Points | None = None) -> Bounds | Divergent:
        """Bounds on any method but a quantile, which is judged by the tail probability at its value."""
        if points is None or method == "moment":
            return self.statistic(method, int(points.x[0]) if points else 0)
        return self.at(method, points.x, points.region)


class WholeLaw(Law):
    """A law that also knows where its mass lies, so that points can be placed and draws be held to it."""

    @property
    @abstractmethod
    def stated_by(self) -> tuple[str, ...]:
        """The implementation's methods that state its cdf. None do for the exact reference."""

    @property
    @abstractmethod
    def support(self) -> Support: ...

    @property
    @abstractmethod
    def bulk(self) -> Bulk: ...

    @abstractmethod
    def sorted_by_depth(self, x: Array) -> tuple[Points, Points]:
        """Split points of the support into those in the body and those in the tails."""

    @abstractmethod
    def log_density(self, x: Array) -> Array: ...

    @abstractmethod
    def cdf(self, x: Array) -> Array: ...

    @abstractmethod
    def cuts(self, count: int) -> Array:
        """The edges of the cells in which this many draws are counted."""

    @abstractmethod
    def draw_bounds(self, x: Array, sensitivity: float = 0.0) -> tuple[Array, Array]:
        """The least and the most probability that a correct draw, once rounded, is at most x.

        `sensitivity` bounds how much further rounding moves a statistic of the draws, in units of eps.
        """

    @property
    def is_resolved(self) -> bool:
        """False if the whole law lies within a few ulps, so that floats cannot show its shape."""
        return True

    def draw_reach(self, x: Array, sensitivity: float = 0.0) -> Array:
        """How far from x a draw that belongs there may land."""
        reach = DRAW_ULPS * self.precision.eps * (np.abs(x) + sensitivity) + self.precision.tiny
        return np.asarray(np.floor(reach) if self.support.discrete else reach)

    def quantile(self, level: float, upper: bool, near: float = math.nan) -> float:
        """The least float at which the cdf reaches, or the upper tail falls to, a level.

        The search starts from `near`, and is quick if that is close.
        """
        if level in (0, 1):
            level_at_top = 0 if upper else 1
            return self.support.high if level == level_at_top else self.support.low

        def is_reached(x: float) -> bool:
            point = np.floor([x]) if self.support.discrete else np.array([x])
            tail = float(self.at(tail_method(upper), point, "tail").middle[0])
            if math.isnan(tail):  # The point is too far out for the law to tell.
                return x > self.bulk.centre
            return tail <= level if upper else tail >= level

        return first_float(is_reached, near if math.isfinite(near) else self.bulk.centre)


def first_float(is_reached: Callable[[float], bool], near: float) -> float:
    """The least float at which a condition holds, if it holds from there on. The search starts at `near`."""
    low, high = _bracket(lambda ordinal: is_reached(_float_at(ordinal)), _ordinal_of(near))
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if is_reached(_float_at(middle)) else (middle, high)
    return _float_at(high)


def _float_at(ordinal: int) -> float:
    return math.copysign(struct.unpack("d", struct.pack("q", abs(ordinal)))[0], ordinal)


def _ordinal_of(x: float) -> int:
    """The place of x among all floats, counted from 0, so that a bisection ends within 64 steps."""
    return int(struct.unpack("q", struct.pack("d", abs(x)))[0]) * (-1 if x < 0 else 1)


def _bracket(is_reached: Callable[[int], bool], start: int) -> tuple[int, int]:
    """Ordinals on either side of where a condition turns true, found in growing steps from `start`."""
    reached = is_reached(start)
    inner, step = start, -1 if reached else 1
    while abs(start + step) < LARGEST_ORDINAL and is_reached(start + step) == reached:
        inner, step = start + step, 16 * step
    outer = min(max(start + step, -LARGEST_ORDINAL), LARGEST_ORDINAL)
    return min(inner, outer), max(inner, outer)


def as_probabilities(low: Array, high: Array) -> tuple[Array, Array]:
    """Clip bounds on a probability to [0, 1]. A bound that is NaN becomes the widest one."""
    return np.clip(np.nan_to_num(low, nan=0), 0, 1), np.clip(np.nan_to_num(high, nan=1), 0, 1)
