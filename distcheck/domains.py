"""Where a parameter may lie, and where it typically does.

A *domain* describes one parameter of a family. It has the values that are valid and, among them, an
*ordinary* range. The search for faults takes its cases from the domains, and a report says whether a fault
lies at ordinary parameters or only at extreme ones. The catalog's families declare the classes here, and
users call the functions at the end, such as `positive(1, 100)`. `Support` says where the values of a law lie.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from distcheck.errors import UsageError

DTYPES = ("float32", "float64")
MODEST_REAL, MODEST_SCALE, MODEST_SHAPE = (-2, 2), (0.5, 3), (0.5, 10)
MODEST_PROBABILITY, MODEST_COUNT = (0.05, 0.95), (1, 20)
"""The MODEST ranges serve where only a parameter's constraint is known, so that nothing more was promised."""
LEAST_RATIO = 100
"""A range from 0 is searched from a positive number that is at least this many times below its top."""
Params = dict[str, Any]
"""Parameters by name: ints, floats, and nested lists of floats for vectors and matrices."""


class Domain:
    """The base of all domains.

    A family declares a domain as a class attribute, and its instances hold the parameter's value under the
    same name. The `__get__` below only tells type checkers so.
    """

    if TYPE_CHECKING:

        def __get__(self, instance: object, owner: type) -> Any: ...


@dataclass(frozen=True)
class Scalar(Domain):
    """One number. Values in [low, high] and in `boundary` are ordinary; other valid ones are extreme."""

    low: float
    high: float
    example: float
    """Where the search starts and shrinks to. A value such as 0, 1 or 1/2 would hide mix-ups."""
    boundary: tuple[float, ...] = ()
    """Special values that are valid too, such as a rate of 0 or an infinite bound."""
    single: tuple[float, float] | None = None
    """The ordinary range in single precision, float32, if it is narrower there."""
    tail: float | None = None
    """A value outside the ordinary range is reported as in the tail, not as extreme, up to this magnitude."""

    def typical(self, dtype: str) -> tuple[float, float]:
        """The ordinary range in this dtype."""
        return self.single if dtype == "float32" and self.single else (self.low, self.high)

    def admits(self, value: float) -> bool:
        """Whether the value is valid, be it ordinary or extreme."""
        return value in self.boundary or self._interior(value)

    def _interior(self, value: float) -> bool:
        """Whether the value is valid without being listed in `boundary`."""
        return math.isfinite(value)


@dataclass(frozen=True)
class Real(Scalar):
    """A location."""

    low: float = -1e6
    high: float = 1e6
    example: float = 3
    single: tuple[float, float] | None = (-1e3, 1e3)


@dataclass(frozen=True)
class Positive(Scalar):
    """A number above zero. The default range is that of a shape."""

    low: float = 1e-2
    high: float = 1e5
    example: float = 2
    single: tuple[float, float] | None = (1e-2, 1e3)

    def _interior(self, value: float) -> bool:
        return 0 < value < math.inf


@dataclass(frozen=True)
class Scale(Positive):
    """A positive number that only stretches the law, so that it is ordinary over a wider range."""

    low: float = 1e-6
    high: float = 1e6
    example: float = 4
    single: tuple[float, float] | None = None


@dataclass(frozen=True)
class PositiveOrInfinite(Positive):
    """A shape at which the law has a limit. The search tries infinity only if `boundary` lists it."""

    def _interior(self, value: float) -> bool:
        return value > 0


@dataclass(frozen=True)
class Count(Scalar):
    """A whole number, from `least` up."""

    low: float = 1
    high: float = 1e5
    example: float = 10
    single: tuple[float, float] | None = (1, 1e3)
    least: float = 1

    def _interior(self, value: float) -> bool:
        return self.least <= value < 2**63 and value == int(value)


@dataclass(frozen=True)
class Probability(Scalar):
    low: float = 1e-5
    high: float = 1 - 1e-5
    example: float = 0.3
    boundary: tuple[float, ...] = (0, 1)
    single: tuple[float, float] | None = (1e-3, 1 - 1e-3)

    def _interior(self, value: float) -> bool:
        return 0 < value < 1


@dataclass(frozen=True)
class Unbounded:
    """Says that an upper bound may lie anywhere, even below its origin, if the lower bound is -inf."""

    lower: str
    """The name of the lower bound."""
    least: Mapping[str, float] = field(hash=False)
    """For each dtype, the least step that is then ordinary."""


@dataclass(frozen=True)
class Relative(Domain):
    """A parameter that depends on those declared before it, as an upper bound does on a lower one.

    Its value is origin + unit * step. The search chooses the step in the domain `by`, and the two functions
    get the earlier parameters by name. With `whole`, the value is rounded to a whole number.
    """

    by: Scalar
    origin: Callable[[Mapping[str, Any]], Any] = lambda earlier: 0
    unit: Callable[[Mapping[str, Any]], Any] = lambda earlier: 1
    whole: bool = False
    unbounded: Unbounded | None = None
    """For a positive step, the case in which it may be any real number instead."""


@dataclass(frozen=True)
class Vector(Domain):
    """A vector with entries in `by`. All vectors and matrices of a family share their dimension."""

    by: Scalar


@dataclass(frozen=True)
class Direction(Vector):
    """A vector of length 1. The search varies its first entry in `by`."""

    by: Scalar = Real(-1, 1, example=0.6, single=None)


@dataclass(frozen=True)
class Matrix(Vector):
    """A matrix with entries in `by`. It has a row for each dimension, and need not be square."""


@dataclass(frozen=True)
class Simplex(Domain):
    """Probabilities that total 1."""

    by: Scalar = Probability(example=0.25)


@dataclass(frozen=True)
class Covariance(Domain):
    """A symmetric positive definite matrix; `by` is the domain of its standard deviations."""

    by: Scalar = Scale(example=2)
    of_columns: bool = False
    """Whether it has a row for each column of the family's `Matrix`, and not for each dimension."""


@dataclass(frozen=True)
class Shaped(Domain):
    """A user's vector or matrix, whose shape is fixed."""

    form: Literal["vector", "ordered", "simplex", "sphere", "covariance"]
    by: Scalar
    """The domain of each entry, of the first one on a simplex or a sphere, or of each standard deviation."""
    shape: tuple[int, ...]


@dataclass(frozen=True)
class Support:
    """The closed range in which the values of a law lie, or all entries of its vectors."""

    low: float
    high: float
    discrete: bool
    open_ends: tuple[float, ...] = ()
    """The ends at which its methods need not answer."""
    atoms: tuple[float, ...] = ()
    """Values of a continuous law that have a probability, which its density gives there."""
    sides: tuple[tuple[float, float], ...] = ()
    """For vectors outside the catalog, the ends of each entry."""
    surface: Literal["simplex", "sphere"] | None = None
    """The surface on which the vectors lie, if they do not fill the box that `sides` gives."""

    @property
    def event(self) -> tuple[int, ...]:
        """The shape of one value."""
        return (len(self.sides),) if self.sides else ()


def _example_within(default: Scalar, low: float, high: float) -> float:
    """The default's example if it lies in the range, and otherwise a round number near the middle."""
    middle = math.sqrt(low * high) if low > 0 else (low + high) / 2
    if isinstance(default, Count):
        middle = round(middle)
    else:
        two_digits = float(f"{middle:.2g}")
        middle = min(max(two_digits, low), high)
    return default.example if low <= default.example <= high else middle


def _ranged(kind: type[Scalar], name: str, low: float | None, high: float | None, **more: Any) -> Scalar:
    """The domain `kind` with a user's ordinary range, which then holds for both dtypes.

    An end that is missing or infinite is taken from the default range. `name` is the function that the user
    called, for the message.
    """
    default = kind(**more)
    if low is None and high is None:
        return default
    if low is None or low == -math.inf:
        low = default.low
    if high is None or high == math.inf:
        high = default.high
    if kind is Positive and low == 0:
        low = min(default.low, high / LEAST_RATIO)
    if not (low <= high and default.admits(low) and default.admits(high)):
        raise UsageError(f"distcheck.{name}({low}, {high}) is not a range of {name} values from low to high")
    example = _example_within(default, low, high)
    boundary = tuple(value for value in default.boundary if low <= value <= high)
    if kind is Probability:  # 0 and 1 are in `boundary`, and the range itself stops short of them.
        inner_low = min(default.low, high / LEAST_RATIO) if low == 0 else low
        inner_high = max(default.high, low) if high == 1 else high
        low, high = inner_low, inner_high
    return kind(low=low, high=high, example=example, boundary=boundary, single=None, **more)


def real(low: float | None = None, high: float | None = None) -> Scalar:
    """Any finite number, ordinarily between `low` and `high`."""
    return _ranged(Real, "real", low, high)


def positive(low: float | None = None, high: float | None = None) -> Scalar:
    """A number above zero, ordinarily between `low` and `high`."""
    return _ranged(Positive, "positive", low, high)


def count(low: int | None = None, high: int | None = None) -> Scalar:
    """A whole number, ordinarily between `low` and `high`. It starts at 1 unless `low` is lower."""
    return _ranged(Count, "count", low, high, least=1 if low is None else min(low, 1))


def probability(low: float | None = None, high: float | None = None) -> Scalar:
    """A number from 0 to 1, both included unless `low` or `high` leaves them out."""
    if low is None and high is None:
        return Probability()
    return _ranged(Probability, "probability", low or 0, 1 if high is None else high)
