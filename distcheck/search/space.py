"""A family's parameters as the search sees them: one number on one axis for each.

A `Point` has those numbers. They differ from the parameters where one is a vector, or is given relative to
another, such as an upper bound by its distance from the lower. `Space.exact` turns a point into parameters,
and `Space.coordinates` goes back.

Each axis has a typical range, within which parameters are in the "ordinary" region. Beyond it they are in the
"tail" or the "extreme" region.
"""

import functools
import itertools
import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from distcheck.domains import (
    Count,
    Covariance,
    Direction,
    Domain,
    Matrix,
    Params,
    Probability,
    Real,
    Relative,
    Scalar,
    Shaped,
    Simplex,
    Vector,
)
from distcheck.model.precision import Precision
from distcheck.model.words import assignments, short
from distcheck.results import REGIONS, Region
from distcheck.search import shaped, vectors

Number = Fraction | int | float
"""A Fraction reaches the target as a float, and an int as an int. Only infinities are floats here."""
Point = dict[str, Number]
"""One number for each parameter. With vectors, also their length "dim" and the "pattern" of their entries."""

MOST_DIMENSIONS = 6
PATTERNS = 8
"""The fixed sweep uses the patterns below this number, and random cases use more."""
LOCATIONS_KEPT = 2000
ROUNDING = 1e-6
"""Parameters this close to their typical range were only rounded out of it."""


@functools.lru_cache(maxsize=4096)
def number(value: float) -> Number:
    """A float as the exact decimal that it is written as, so that 0.1 becomes 1/10."""
    return Fraction(repr(float(value))) if math.isfinite(value) else value


def each(function: Callable[[Any], Any], value: Any) -> Any:
    """`function` of a number, or of every entry of nested lists."""
    return [each(function, entry) for entry in value] if isinstance(value, list) else function(value)


def dimension_of(params: Params) -> int:
    """The "dim" of the point that gave these parameters: the length of the first that is an array, or 0."""
    return next((len(value) for value in params.values() if isinstance(value, list)), 0)


def _axis(domain: Domain) -> Scalar:
    assert isinstance(domain, Scalar | Relative | Vector | Simplex | Covariance | Shaped)
    return domain if isinstance(domain, Scalar) else domain.by


@functools.cache
def _space(domains: tuple[tuple[str, Domain], ...], dtype: str) -> "Space":
    return Space(dict(domains), dtype)


class Location(NamedTuple):
    coordinates: dict[str, list[float]]
    region: Region
    position: list[float]
    """How many decades each parameter lies from its example value, with a sign."""


class _Stretch(NamedTuple):
    """Maps the positive numbers onto all real ones, and leaves those from `pivot` upward as they are."""

    pivot: Fraction
    rate: Fraction

    def applied(self, step: Number) -> Number:
        return step if step >= self.pivot else self.pivot - self.rate * (1 / Fraction(step) - 1 / self.pivot)

    def undone(self, step: float) -> float:
        return step if step >= self.pivot else self.rate / (self.pivot - step + self.rate / self.pivot)


class Space:
    """The axes of one family's parameters, in one dtype. Use `Space.of` to get one."""

    def __init__(self, domains: Mapping[str, Domain], dtype: str) -> None:
        self.domains, self.precision = dict(domains), Precision.of(dtype)
        self.axes = {name: _axis(domain) for name, domain in domains.items()}
        self._located: dict[str, Location] = {}
        kinds = {kind for domain in domains.values() for kind in type(domain).__mro__}
        self.dimensions = range(0)
        """The lengths that vectors may have. It is empty if there are no vectors."""
        if kinds & {Vector, Simplex, Covariance}:
            self.dimensions = range(1 if Covariance in kinds else 2, MOST_DIMENSIONS + 1)
        elif Shaped in kinds:  # each has a shape of its own, so only the pattern varies
            self.dimensions = range(3, 4)

    @staticmethod
    def of(domains: Mapping[str, Domain], dtype: str) -> "Space":
        """One object for equal spaces, so that what is worked out for one can be kept."""
        return _space(tuple(domains.items()), dtype)

    def is_whole_array(self, name: str) -> bool:
        return isinstance(self.domains[name], Shaped | Vector) and isinstance(self.axes[name], Count)

    def is_on_sphere(self, name: str) -> bool:
        domain = self.domains[name]
        return isinstance(domain, Direction) or getattr(domain, "form", "") == "sphere"

    def is_whole(self, name: str) -> bool:
        """Whether a name is that of a parameter that only takes whole numbers."""
        domain = self.domains.get(name)
        return isinstance(domain, Count) or (isinstance(domain, Relative) and domain.whole)

    def typical(self, name: str) -> tuple[float, float]:
        """The ends of the ordinary range of one axis."""
        return self.axes[name].typical(self.precision.dtype)

    def told(self) -> str:
        """The ordinary ranges in words."""
        return ", ".join(map(self._told, self.axes))

    def _told(self, name: str) -> str:
        """The ordinary range of one parameter in words, such as "p from 0.001 to 0.999 or 0 or 1"."""
        domain, ends = self.domains[name], self.typical(name)
        values: Any = (*ends, *self.axes[name].boundary)
        label, given = name, ""
        if isinstance(domain, Relative):
            values = [
                self.rounded(self.exact(self.start() | {name: number(value)}))[name] for value in values
            ]
            earlier = dict(itertools.takewhile(lambda pair: pair[0] != name, self.example().items()))
            given = f" (at {assignments(earlier)})" if earlier else ""
        elif not isinstance(domain, Scalar):
            spreads = isinstance(domain, Covariance) or getattr(domain, "form", "") == "covariance"
            label = f"{'standard deviations' if spreads else 'entries'} of {name}"
        low, high = sorted(values[:2])
        others = [short(value) for value in dict.fromkeys(values[2:]) if not low <= value <= high]
        return " or ".join([f"{label} from {short(low, 9)} to {short(high, 9)}", *others]) + given

    def start(self) -> Point:
        """The point with every parameter at its example value, where the search starts and shrinks to."""
        point: Point = {name: number(axis.example) for name, axis in self.axes.items()}
        return point | ({"dim": 3, "pattern": 0} if self.dimensions else {})

    def example(self) -> Params:
        return self.rounded(self.exact(self.start()))

    def exact(self, point: Point) -> Params:
        """The parameters at a point, before any rounding."""
        values: Params = {"dim": point.get("dim")}
        for name, domain in self.domains.items():
            step: Any = point[name]
            if isinstance(domain, Relative):
                if stretch := self._stretch(name, domain, values):
                    step = stretch.applied(step)
                step = domain.origin(values) + domain.unit(values) * step
            elif isinstance(domain, Shaped):
                step = self._shaped(name, domain, float(step), int(point["pattern"]))
            elif isinstance(domain, Vector | Simplex | Covariance):
                low, high = map(number, self.typical(name))
                step = vectors.entries(
                    domain, Fraction(step), (low, high), int(point["pattern"]), int(point["dim"])
                )
            values[name] = round(step) if self.is_whole(name) and abs(step) != math.inf else step
        return {name: values[name] for name in self.domains}

    def _stretch(self, name: str, domain: Relative, earlier: Params) -> _Stretch | None:
        """How the axis is stretched if the earlier parameters set this one no lower bound, and else None."""
        if not domain.unbounded or earlier[domain.unbounded.lower] != -math.inf:
            return None
        ends = domain.by.example, self.typical(name)[0], domain.unbounded.least[self.precision.dtype]
        pivot, low, least = (Fraction(number(end)) for end in ends)
        return _Stretch(pivot, (pivot - least) / (1 / low - 1 / pivot))

    def _shaped(self, name: str, domain: Shaped, first: float, pattern: int) -> list[Any]:
        """The entries of a user's vector or matrix of fixed shape, given the first of them."""
        axis, (low, high) = domain.by, self.typical(name)
        start, end = to_scale(axis, low, low), to_scale(axis, high, low)
        first = first if first in axis.boundary else min(max(first, low), high)

        def along(part: float) -> float:
            value = from_scale(axis, start + part * (end - start), low)
            digits = 2 - math.floor(math.log10(min(abs(value) or 1, high - low or 1)))
            return min(max(round(value, 0 if isinstance(axis, Count) else digits), low), high)

        # In the sweep, the other entries stay while the first varies. Each random case has its own.
        key = f"{name} {pattern} {first if pattern >= PATTERNS else ''}"
        return shaped.entries(
            replace(domain, by=replace(axis, low=low, high=high)),
            first,
            None if pattern == shaped.EVEN else key,
            along,
        )

    def rounded(self, values: Params) -> Params:
        """Values as the dtype holds them, with NaN for those that overflow it."""

        def nearest(value: Any) -> float | int:
            try:
                snapped = self.precision.snap(float(value))
            except OverflowError:
                return math.nan
            if math.isinf(snapped):
                return snapped if value == snapped else math.nan
            return int(snapped) if isinstance(value, int) else snapped

        return {name: each(nearest, value) for name, value in values.items()}

    def coordinates(self, params: Params) -> dict[str, list[float]]:
        """What each parameter amounts to on its axis: one number, or one per entry."""
        earlier = params | {"dim": dimension_of(params)}
        found = {}
        for name, domain in self.domains.items():
            value = params[name]
            if isinstance(domain, Relative):
                value = self._step(name, domain, earlier)
            elif isinstance(domain, Covariance) or getattr(domain, "form", "") == "covariance":
                value = [math.sqrt(max(row[index], 0)) for index, row in enumerate(value)]
            elif isinstance(domain, Shaped) and domain.form in ("simplex", "sphere"):
                value = min(max(value[0], domain.by.low), domain.by.high)  # or rounding could take it out
            elif isinstance(domain, Shaped | Matrix):
                value = np.ravel(value).tolist()
            found[name] = value if isinstance(value, list) else [value]
        return found

    def _step(self, name: str, domain: Relative, params: Params) -> float:
        """The place on its axis of a parameter that is given relative to others."""
        value, unit = params[name], float(domain.unit(params))
        if not unit:
            return self.axes[name].example
        offset = value - float(domain.origin(params))
        step: float = offset / unit
        if offset and math.isfinite(value):  # Valid bounds may be too near or too far apart for the axis.
            most = math.nextafter(2**63, 0) if isinstance(domain.by, Count) else sys.float_info.max
            step = math.copysign(min(max(abs(step), math.ulp(0)), most), step)
        stretch = self._stretch(name, domain, params)
        return stretch.undone(step) if stretch else step

    def admits(self, params: Params) -> bool:
        if any(params[name] % 1 for name in self.axes if self.is_whole(name)):
            return False
        coordinates = self.coordinates(params)
        return all(self.axes[name].admits(value) for name in self.axes for value in coordinates[name])

    def locate(self, params: Params) -> Location:
        """Where parameters lie. Every check asks this of every case, so the answers are kept."""
        key = repr(params)
        if key not in self._located:
            if len(self._located) > LOCATIONS_KEPT:
                self._located.clear()
            at = self.coordinates(params)
            regions = (self._region(name, value) for name in self.axes for value in at[name])
            position = [
                max((decades(axis, v) for v in at[name]), key=abs) for name, axis in self.axes.items()
            ]
            self._located[key] = Location(at, max(regions, key=REGIONS.index, default="ordinary"), position)
        return self._located[key]

    def region(self, params: Params) -> Region:
        return self.locate(params).region

    def _region(self, name: str, value: float) -> Region:
        axis, (low, high) = self.axes[name], self.typical(name)
        if isinstance(axis, Probability):
            high += (1 - high) * 1e-3  # Near 1, the margin for rounding is a share of the complement.
        else:
            high += abs(high) * ROUNDING
        if low - abs(low) * ROUNDING <= value <= high or value in axis.boundary:
            return "ordinary"
        return "tail" if axis.tail and abs(value) <= axis.tail else "extreme"

    def position(self, params: Params) -> list[float]:
        return self.locate(params).position


def to_scale(axis: Scalar, value: float, least: float = 1) -> float:
    """A value on the scale by which its range is measured: its log, or the log of a probability's odds.

    If the `least` value of the range is not positive, the scale is asinh, which is linear near 0.
    """
    if isinstance(axis, Real) or least <= 0:
        return math.asinh(value)
    return math.log(value / (1 - value) if isinstance(axis, Probability) else value)


def from_scale(axis: Scalar, scaled: float, least: float = 1) -> float:
    """The inverse of `to_scale`."""
    if isinstance(axis, Real) or least <= 0:
        return math.sinh(scaled)
    return 1 / (1 + math.exp(-scaled)) if isinstance(axis, Probability) else math.exp(scaled)


def decades(axis: Scalar, value: float) -> float:
    """How many powers of ten a value lies from its axis's example, with a sign. A boundary counts as 1/2."""
    signed = isinstance(axis, Real) or axis.low < 0
    if value in axis.boundary or not axis.admits(value) or (value <= 0 and not signed):
        return 0.5 if value > axis.example else -0.5
    example = axis.example if signed else axis.example or 1
    least = -1 if signed else 1
    return (to_scale(axis, value, least) - to_scale(axis, example, least)) / math.log(10)
